"""Turning raw cells into a column of numbers or of categories."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from conceptlab.core.errors import TableError
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.identifiers import MANY_ROWS
from conceptlab.core.reading.matching import Domain
from conceptlab.core.reading.numerals import (
    evident_mark,
    is_digit_code,
    is_not_available,
    is_number,
    parse_number,
)
from conceptlab.core.reading.sheet import Cells, Sheet, Words, as_words
from conceptlab.core.spelling import MISSING, folded, same_value_keys, spell
from conceptlab.core.table import ABSENT, Categorical, Column, Numeric, recode

_LARGEST_CODE = 10
_MANY_WORDS = 10


def checked_domain(name: str, domain: Iterable[object]) -> tuple[str, ...]:
    if isinstance(domain, str) or not isinstance(domain, Iterable):
        raise TableError(f"The domain of {name} must be a list of values, not {domain!r}.")
    values = tuple(map(spell, sorted(domain, key=str) if isinstance(domain, set) else domain))
    if not values or len(set(values)) < len(values) or MISSING & set(values):
        raise TableError(
            f"The domain of {name} must list each value once, and none may be empty or ?: "
            f"{listed(values)}."
        )
    return values


def _pooled(name: str, words: Words, pool: np.ndarray) -> Numeric:
    found = ~np.isnan(pool)
    picks = recode(words.codes, np.where(found, found.cumsum() - 1, ABSENT))
    return Numeric(name, pool[found], picks)


class ColumnReader:
    """Types the columns of one sheet, and notes each decision that was not plain."""

    def __init__(
        self,
        sheet: Sheet,
        decimal: str | None = None,
        keep_case: bool = False,
        usual_mark: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise TableError(f"--decimal takes a point or a comma, not {decimal!r}.")
        self.sheet, self.decimal, self.keep_case = sheet, decimal, keep_case
        self.usual_mark = usual_mark
        self.notes: list[str] = []
        self._columns_with: dict[str, list[str]] = {}

    def gap_notes(self) -> list[str]:
        """Name the values that may have been meant as gaps."""
        return [
            f"{mark} is a value in {listed(names, 4)} (--na {mark} makes it a gap)"
            for mark, names in self._columns_with.items()
        ]

    def inferred(self, name: str, cells: Cells) -> Column:
        """Numbers if the cells are numbers, and otherwise categories."""
        if not isinstance(cells, Words):
            return Numeric(name, cells)
        numbers = None if cells.are_categories else self.numbers(name, cells)
        return self.categories(name, cells) if numbers is None else numbers

    def numbers(self, name: str, words: Words) -> Numeric | None:
        texts = [spell(text) for text in words.spellings]
        mark = self._decimal_mark(name, texts)
        parsed = [parse_number(text, mark) for text in texts]
        pool = np.array(parsed, dtype=float)
        found = ~np.isnan(pool)
        if not found.any():
            return None
        is_word = ~found & [not is_not_available(text) for text in texts]
        if is_word.any():
            self._check_mixture(name, words, pool, is_word)
            return None
        numerals = [text for text, number in zip(texts, parsed, strict=True) if number is not None]
        if any(map(is_digit_code, numerals)) and all(map(str.isdecimal, numerals)):
            code = next(filter(is_digit_code, numerals))
            self.notes.append(f"{name} holds codes such as {code}: categories")
            return None
        self._note_twins(name, numerals, pool[found])
        return _pooled(name, words, pool)

    def known_numbers(self, name: str, cells: Cells) -> Numeric:
        """A column that must hold numbers, since it did in training."""
        if not isinstance(cells, Words):
            return Numeric(name, cells)
        texts = [spell(text) for text in cells.spellings]
        mark = self._decimal_mark(name, texts)
        pool = np.array([parse_number(text, mark) for text in texts], dtype=float)
        found = ~np.isnan(pool)
        is_word = ~found & np.array([not is_not_available(text) for text in texts], bool)
        if (strangers := cells.rows_with(is_word)).any():
            row = int(strangers.argmax())
            raise TableError(
                f"{name} must be a number, but {self.sheet.where(row)} has "
                f"{shortened(cells.text(row))!r}. Correct that cell, or write ? if it is missing."
            )
        return _pooled(name, cells, pool)

    def _note_twins(self, name: str, texts: list[str], numbers: np.ndarray) -> None:
        """3.1 and 3.10 are one number, but may be two versions."""
        order = numbers.argsort(kind="stable")
        for place in np.flatnonzero(np.diff(numbers[order]) == 0)[:1]:
            a, b = texts[order[place]], texts[order[place + 1]]
            if a != b:
                self.notes.append(
                    f"in {name}, {a} and {b} are one number (--categorical parts them)"
                )

    def _check_mixture(
        self, name: str, words: Words, pool: np.ndarray, is_word: np.ndarray
    ) -> None:
        """Tell a slip among numbers, which is an error, from categories such as 2, 4, more."""
        counts, found = words.counts(), ~np.isnan(pool)
        texts = [spell(words.spellings[code]) for code in np.flatnonzero(is_word)]
        share = counts[is_word].sum() / counts[is_word | found].sum()
        if all(number.is_integer() and abs(number) <= _LARGEST_CODE for number in pool[found]):
            rare = share < 0.05 or (share <= 0.2 and counts[is_word].max() == 1)
            is_slip = rare and {folded(text) for text in texts} != {"none"}
        else:
            is_slip = share <= 0.5 and (len(texts) <= _MANY_WORDS or share < 0.1)
        if is_slip:
            row = int(words.rows_with(is_word).argmax())
            raise TableError(
                f"{name} holds numbers, but {self.sheet.where(row)} has "
                f"{shortened(words.text(row))!r}. Correct that cell, write ? if it is missing, "
                f"or read the column as categories with --categorical {name}."
            )
        self.notes.append(f"{name} mixes numbers and words ({listed(texts, 2)}): categories")

    def _decimal_mark(self, name: str, texts: list[str]) -> str:
        if mark := self.decimal or evident_mark(texts):
            return mark
        doubtful = next((t for t in texts if ("," in t or "." in t) and is_number(t)), None)
        if doubtful is None:
            return "."
        sign, other = ",." if "," in doubtful else ".,"
        is_plain = sign == "." or self.sheet.separator == ";"
        # A file that seems to be written otherwise than the training file was is in doubt too.
        if self.table_mark or (self.usual_mark in (None, sign) if is_plain else self.usual_mark):
            return self.table_mark or self.usual_mark or sign
        raise TableError(
            f"In {name}, the {'comma' if sign == ',' else 'point'} in {doubtful} could mark "
            f"decimals or thousands. Give --decimal {sign} for the first or --decimal {other} "
            "for the second."
        )

    @cached_property
    def table_mark(self) -> str | None:
        """The decimal mark that was given, or else the one that the columns agree on."""
        marks = {
            evident_mark([text.strip() for text in cells.spellings[:1000]])
            if isinstance(cells, Words)
            else "." * bool((cells[:1000] % 1 > 0).any()) or None
            for cells in self.sheet.columns
        } - {None}
        return self.decimal or (marks.pop() if len(marks) == 1 else None)

    def categories(self, name: str, cells: Cells) -> Categorical:
        """One value for each word, under its commonest spelling."""
        words = as_words(cells)
        texts = [spell(text) for text in words.spellings]
        distinct = [text for text in dict.fromkeys(texts) if text not in MISSING]
        keys = distinct if self.keep_case else same_value_keys(distinct)
        key_of = dict(zip(distinct, keys, strict=True))
        value_of = dict(zip(keys, distinct, strict=True))
        if len(value_of) < len(distinct):
            value_of = self._commonest(name, key_of, zip(texts, words.counts(), strict=True))
        if len(words) >= MANY_ROWS and 0.95 * len(words) < len(value_of) < len(words):
            self.notes.append(f"{name} differs in nearly every row (--ignore leaves it out)")
        for mark in filter(is_not_available, value_of.values()):
            self._columns_with.setdefault(mark, []).append(name)
        code_of = {key: code for code, key in enumerate(value_of)}
        codes = [code_of[key_of[text]] if text in key_of else ABSENT for text in texts]
        return Categorical(name, tuple(value_of.values()), recode(words.codes, codes))

    def _commonest(
        self, name: str, key_of: dict[str, str], counts: Iterable[tuple[str, int]]
    ) -> dict[str, str]:
        uses: Counter[str] = Counter()
        for text, count in counts:
            uses[text] += count
        value_of: dict[str, str] = {}
        for text, key in key_of.items():
            if key not in value_of or uses[text] > uses[value_of[key]]:
                value_of[key] = text
        merged = [f"{t} as {value_of[key]}" for t, key in key_of.items() if value_of[key] != t]
        self.notes.append(f"in {name}, read {listed(merged, 3)}")
        return value_of

    def within(self, name: str, cells: Cells, values: tuple[str, ...], advice: str) -> Categorical:
        """Categories from a given domain, in its order."""
        words = as_words(cells)
        codes = self.codes_in(values, words)
        if None in codes and (strangers := words.rows_with([code is None for code in codes])).any():
            row = int(strangers.argmax())
            raise TableError(
                f"{name} is {shortened(words.text(row))!r} in {self.sheet.where(row)}, outside "
                f"its domain ({listed(values)}). {advice}."
            )
        known = [ABSENT if code is None else code for code in codes]
        return Categorical(name, values, recode(words.codes, known), declared=True)

    def codes_in(self, values: tuple[str, ...], words: Words) -> list[int | None]:
        """Each spelling's place among known values: ABSENT if missing, None if it is new."""
        domain = Domain(values)
        if domain.holds_all(words.spellings):
            return [domain.code(text) for text in words.spellings]
        texts = [spell(text) for text in words.spellings]
        mark = self.decimal or evident_mark(texts) or self.table_mark or self.usual_mark or "."
        return [domain.code(text, mark) for text in texts]
