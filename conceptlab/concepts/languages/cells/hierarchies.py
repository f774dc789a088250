"""Fitting a tree of named groups to the values of a column."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from conceptlab.concepts.bits import union
from conceptlab.concepts.languages.cells.outlines import Tree
from conceptlab.concepts.languages.cells.scales import Hierarchy
from conceptlab.core.errors import LimitError, OptionError
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.matching import Domain
from conceptlab.core.spelling import MISSING

MOST_NAMES = 50_000
_MOST_COMPARED, _LIKENESS = 100, 0.85


def _nodes(tree: Tree) -> Iterator[tuple[str, Tree]]:
    for name, below in tree.items():
        yield name, below
        yield from _nodes(below)


def hierarchy_of(
    column: str, values: tuple[str, ...], tree: Tree, declared: bool, was_typed: bool
) -> tuple[Hierarchy, list[str]]:
    """The scale, and remarks on it. Leaves that no row shows join an undeclared domain."""
    known, shown, nodes = Domain(values), set(values), list(_nodes(tree))
    if len(nodes) > MOST_NAMES:
        raise LimitError(f"The hierarchy of {column} has over {MOST_NAMES:,} names. Trim it.")
    if not nodes or not MISSING.isdisjoint(name for name, _ in nodes):
        raise OptionError(f"The hierarchy of {column} is empty, or has a blank name.")
    codes = ((name, known.code(name)) for name, _ in nodes)
    names = [name if code is None or code < 0 else values[code] for name, code in codes]
    if repeated := sorted(name for name, times in Counter(names).items() if times > 1):
        raise OptionError(f"{listed(repeated)} comes twice under {column}. A hierarchy is a tree.")
    leaves = {name: None for name, (_, below) in zip(names, nodes, strict=True) if not below}
    if inner := [name for name in names if name in shown and name not in leaves]:
        raise OptionError(f"{listed(inner)} is both a value of {column} and a group. Rename one.")
    new, loose = [n for n in leaves if n not in shown], [n for n in values if n not in leaves]
    if new and (declared or (len(new) == len(leaves) and values)):
        raise OptionError(f"{column} has no value {listed(new)}. Its values: {listed(values)}.")
    if was_typed:
        _check_slips(column, new[:_MOST_COMPARED], loose)
    domain = Domain((*values, *new))
    groups = {
        name: union(1 << (domain.code(leaf) or 0) for leaf, under in _nodes(below) if not under)
        for name, below in nodes
        if below
    }
    odd = {f"in no row of {column}, but in its hierarchy": new, f"in no group of {column}": loose}
    notes = [f"{how}: {listed(names, 5)}" for how, names in odd.items() if names]
    return Hierarchy(column, domain.values, groups), notes


def _check_slips(column: str, new: Sequence[str], loose: Sequence[str]) -> None:
    """A misspelt or misread leaf would join the domain, and leave its value out of its group."""
    by_digits: dict[str, dict[str, str]] = {}
    for value in loose:
        by_digits.setdefault(_digits(value), {})[_letters(value)] = value
    for leaf in new:
        for part in re.split("[:=]", leaf)[-2:]:
            alike, letters = by_digits.get(_digits(part), {}), _letters(part)
            if len(letters) > 2 and (close := get_close_matches(letters, alike, 1, _LIKENESS)):
                raise OptionError(
                    f"The hierarchy has {shortened(leaf)!r}, which no row of {column} shows, but "
                    f"not {shortened(alike[close[0]])!r}. Write `group: a, b` with the table's "
                    "spelling; if they do differ, list both."
                )


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _letters(text: str) -> str:
    """Those that a wrong encoding leaves as they are."""
    return re.sub("[^a-z]", "", text[:100].lower())
