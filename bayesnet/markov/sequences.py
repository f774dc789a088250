"""Sequences of symbols: from lists, arrays, text or a file with one on each line."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from bayesnet.entries import Array
from conceptlab.core.errors import TableError
from conceptlab.core.files import decode, detect_encoding, naming_errors, read_bytes
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.columns import ColumnReader
from conceptlab.core.reading.frames import is_row
from conceptlab.core.reading.matching import Domain
from conceptlab.core.reading.sheet import Sheet, Words
from conceptlab.core.spelling import spell
from conceptlab.core.table import ABSENT

_SYMBOL = re.compile(r'"([^"]*)"|([^\s,;，；、|"]+)')
_EMPTY_CELL = re.compile(r"(?:^|(?<=[,;，；\t]))(?= *[,;，；\t])")
_SMALL_INTEGERS = 2**16


@dataclass(frozen=True, eq=False)
class Sequences:
    """All the symbols' codes end to end, and where each sequence ends. A gap is len(symbols)."""

    symbols: tuple[str, ...]
    codes: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.ends)

    def part(self, first: int, last: int) -> "Sequences":
        start, end = np.append(0, self.ends)[[first, last]]
        return Sequences(self.symbols, self.codes[start:end], self.ends[first:last] - start)

    def cuts(self, parts: int) -> list[int]:
        """Where to cut the sequences into parts of about one length; some may be empty."""
        shares = len(self.codes) * np.arange(parts + 1) / parts
        return list(self.ends.searchsorted(shares, "right").tolist())


def read_sequences(
    source: Any,
    symbols: Sequence[str] | None = None,
    characters: bool = False,
    encoding: str | None = None,
) -> Sequences:
    """Read a path, or a list of sequences, or one list of symbols. Text is split at separators.

    >>> read_sequences(["a b a", "b, ?"]).codes.tolist()
    [0, 1, 0, 1, 2]
    """
    if isinstance(source, str | os.PathLike):
        with naming_errors(os.fspath(source)):
            data = read_bytes(source)
            text = decode(data, encoding or detect_encoding(data)) if data.strip() else ""
            lines = [line for line in text.splitlines() if not line.lstrip().startswith("# ")]
            rows = [row for line in lines if (row := split(line, symbols, characters))]
            return _encoded(rows, symbols)
    if hasattr(type(source), "columns"):
        source = source.to_numpy()
    if not is_row(source) or (hasattr(source, "keys") and not hasattr(source, "ndim")):
        raise TableError("Give a file's path, a list of sequences, or a list of symbols.")
    items = source if isinstance(source, np.ndarray) else list(source)
    if isinstance(items, np.ndarray) and items.ndim == 2 and items.shape[1] == 1:
        items = items[:, 0]  # one sequence as a column, as hmmlearn takes it
    if getattr(items, "dtype", np.dtype(object)).kind in "biuf" and np.ndim(items) == 1:
        return _encoded([items], symbols)
    if not any(_is_sequence(item, symbols, characters) for item in items):
        return _encoded([items], symbols)
    rows = [split(item, symbols, characters) if isinstance(item, str) else item for item in items]
    for number, row in enumerate(rows, 1):
        if not is_row(row) or not hasattr(row, "__len__") or not len(row):
            raise TableError(f"Sequence {number} must be a list of one or more symbols.")
    return _encoded(rows, symbols)


def _is_sequence(item: object, symbols: Sequence[str] | None, characters: bool) -> bool:
    return len(split(item, symbols, characters)) > 1 if isinstance(item, str) else is_row(item)


def split(text: str, symbols: Sequence[str] | None, characters: bool = False) -> list[str]:
    """A word that is no known symbol, but is spelt with them, is a run of symbols.

    >>> split("red, white,, red,", None), split("HHT", ["H", "T"])
    (['red', 'white', '?', 'red'], ['H', 'H', 'T'])
    """
    if symbols is not None and text in symbols:
        return [text]
    marked = _EMPTY_CELL.sub("?", text.strip(" ").rstrip(" ,;，；\t"))
    words = [quoted or bare for quoted, bare in _SYMBOL.findall(marked)]
    if symbols is not None and not characters and not set(words) <= {*symbols, "?"}:
        characters = set("".join(words)) <= {*symbols, "?"} and all(len(s) == 1 for s in symbols)
        characters &= len(words) == 1 or not any(word in symbols for word in words)
    return list("".join(words)) if characters else words


def _words(rows: Sequence[Any]) -> Words:
    if all(isinstance(row, np.ndarray) and row.dtype.kind in "iu" for row in rows):
        numbers = np.concatenate(rows, axis=None)
        if (
            len(numbers) == sum(map(len, rows))
            and 0 <= numbers.min() <= numbers.max() < _SMALL_INTEGERS
        ):
            seen = np.bincount(numbers) > 0
            return Words(list(map(str, np.flatnonzero(seen))), (seen.cumsum() - 1).take(numbers))
    cells: Iterable[Any] = chain.from_iterable(
        row.tolist() if hasattr(row, "tolist") else row for row in rows
    )
    return Words.of(cells)


def _encoded(rows: Sequence[Any], symbols: Sequence[str] | None) -> Sequences:
    ends = np.cumsum([len(row) for row in rows], dtype=np.int64)
    if not len(ends) or not ends[-1]:
        raise TableError("There is no symbol. Write a sequence on each line, as in: red white red")
    words = _words(rows)
    if symbols is None:
        column = ColumnReader(Sheet(None, [words])).categories("the symbols", words)
        if not column.values:
            raise TableError("Every symbol is missing, so there is nothing to learn from.")
        symbols, codes = column.values, column.codes
    else:
        domain = Domain(symbols)
        known = [domain.code(spell(text)) for text in words.spellings]
        if None in known:
            place = int(words.rows_with([code is None for code in known]).argmax())
            sequence = int(ends.searchsorted(place, "right"))
            raise TableError(
                f"Sequence {sequence + 1} has {shortened(words.text(place))!r} at step "
                f"{place - np.append(0, ends)[sequence] + 1}, which is not among the symbols: "
                f"{listed(symbols)}. Correct it, or write ? if it is missing."
            )
        codes = np.array(known).take(words.codes)
    return Sequences(
        tuple(symbols),
        np.where(codes == ABSENT, len(symbols), codes.astype(np.int32)).astype(np.uint32),
        ends,
    )
