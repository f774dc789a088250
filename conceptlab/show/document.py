"""The blocks that every explanation is made of. All their text is plain, never markup."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from conceptlab.core.budget import Bounds

_INVISIBLE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_DIRECTION_OVERRIDES = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"
_LONGEST_WHOLE_NUMBER = 10**30


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Grid:
    rows: Sequence[Sequence[str]]
    header: Sequence[str] = ()


@dataclass(frozen=True)
class Formula:
    """`latex` and `mathml` are the only markup; whoever writes them escapes users' text."""

    text: str
    latex: str
    mathml: str = ""
    note: str = ""  # set beside the formula, as a book sets an equation's number


class Math(str):
    """Text for a grid's cell that can also be typeset."""

    latex: Callable[[], str]

    def __new__(cls, text: str, latex: Callable[[], str]) -> "Math":
        made = super().__new__(cls, text)
        made.latex = latex
        return made


Block = Heading | Paragraph | Bullets | Grid | Formula


def abridged(grid: Grid, total: int) -> Iterator[Block]:
    """A grid of the first rows, and a line that counts any left out."""
    yield grid
    if total > len(grid.rows):
        yield Paragraph(f"... and {total - len(grid.rows):,} more rows")


def titled(blocks: Iterable[Block]) -> tuple[str, list[Block]]:
    """A document's opening heading, and the rest."""
    match list(blocks):
        case [Heading(text), *rest]:
            return text, rest
        case every:
            return "conceptlab", every


def visible(text: str) -> str:
    r"""Spell out the characters that would act on a terminal or break a line.

    >>> print(visible("red\x1b[0m"))
    red\x1b[0m
    """
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1]
        if unicodedata.category(char) in _INVISIBLE_CATEGORIES or char in _DIRECTION_OVERRIDES
        else char
        for char in text
    )


def count_text(count: int | Bounds) -> str:
    """Write a count, or what is known of it.

    >>> count_text(3**30), count_text(2**200), count_text(Bounds(5, 9))
    ('205,891,132,094,649', 'about 1.60694e+60', 'between 5 and 9')
    """
    if isinstance(count, int):
        return f"{count:,}" if count < _LONGEST_WHOLE_NUMBER else f"about {Decimal(count):.5e}"
    if count.exact is not None:
        return count_text(count.exact)
    low, high = count_text(count.low), count_text(count.high)
    return low if low == high else f"between {low} and {high}".replace("about ", "")
