"""From text, or a file, to a document."""

import os
import re

from conceptlab.core.decoding import decode, detect_encoding
from conceptlab.core.errors import FileError, LimitError
from conceptlab.core.files import PathLike, read_bytes
from conceptlab.symbolic.examples import EXAMPLES
from conceptlab.symbolic.limits import MOST_CHARACTERS
from conceptlab.symbolic.notation.document import Document
from conceptlab.symbolic.notation.lines import split_letters, statements
from conceptlab.symbolic.notation.names import resolve_names
from conceptlab.symbolic.notation.parser import Parser
from conceptlab.symbolic.notation.ranges import fill_ranges
from conceptlab.symbolic.notation.statements import gather_clues, read_statement
from conceptlab.symbolic.notation.tokens import is_known_sign, tokens


def read_text(source: PathLike) -> str:
    """The text of a file, of standard input (`-`) or of a built-in example."""
    found = EXAMPLES.instead_of(source)
    data = read_bytes(source if found is None else found.path)
    _check_length(len(data) // 4)
    encoding = detect_encoding(data)
    text = decode(data, encoding)
    return text if encoding.lower().startswith("utf") or not _signs(text) else _by_signs(data, text)


def _signs(text: str) -> str:
    return re.sub(r"[#%].*|[\0-\x7f]", "", text)


def _by_signs(data: bytes, guess: str) -> str:
    """A few signs are too little for guessing an encoding: × would come out as some letter."""
    by_windows = [data.decode(encoding, "replace") for encoding in ("gbk", "cp1252")]
    sensible = [text for text in (*by_windows, guess) if all(map(is_known_sign, {*_signs(text)}))]
    if len({*map(_signs, sensible)}) != 1 or sensible[0] not in by_windows:
        raise FileError("The encoding of its signs cannot be told. Save the file as UTF-8.")
    return sensible[0]


def text_of(source: PathLike) -> str:
    """Text stands for itself, unless it can only name a file or an example."""
    if not isinstance(source, str) or os.path.isfile(source):  # noqa: PTH113  (never raises)
        return read_text(source)
    has_relation = not source.strip() or re.search("[=<>≤≥≠\n{]", source)
    is_name = not re.search(r"[ \\(]", source) or re.search(r"\S\.[a-z]{2,}$", source)
    return read_text(source) if is_name and not has_relation else source


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise LimitError(f"The text has over {MOST_CHARACTERS:,} characters. Split it up.")


def parse(text: str) -> Document:
    _check_length(len(text))
    lines = statements(tokens(text))
    clues, document = gather_clues(lines), Document()
    for line in split_letters(lines, clues.declared):
        read_statement(Parser(line, clues), document)
    resolve_names(document, clues)
    fill_ranges(document)
    return document
