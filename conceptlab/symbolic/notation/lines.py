"""Tokens grouped into statements, with LaTeX's runs of letters, such as `wx`, taken apart."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from conceptlab.symbolic.errors import NotationError, Place
from conceptlab.symbolic.notation import words
from conceptlab.symbolic.notation.tokens import Token
from conceptlab.symbolic.tree import SIGNS

CLOSERS = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "⟨": "⟩"}
_JOINERS = {*SIGNS, ":=", "+", "*", "·", "/"}
_KEPT_WHOLE = {*words.GREEK, *words.FUNCTION_SPELLINGS, *words.CONNECTIVES, *words.OPENERS}
Line = list[Token]


def statements(stream: list[Token]) -> list[Line]:
    """Join each line to the one before if a bracket, an operator or a relation leads on to it."""
    found: list[Line] = []
    depth = 0
    for is_break, group in groupby(stream, lambda t: (t.kind, t.text) == ("sign", "break")):
        line = list(group)
        kept = [token for token in line if token.text != "&"]
        if is_break or not kept:
            continue
        if found and not opens_statement(kept) and (depth > 0 or _continues(found[-1], line)):
            found[-1] = _without_punctuation(found[-1], depth)
            found[-1] += kept
        else:
            found.append(kept)
            depth = 0
        depth += sum((t.text in CLOSERS) - (t.text in CLOSERS.values()) for t in kept)
    parts = (part for line in found for part in _split_at_constraints(line))
    return [_as_let(line) for part in parts if (line := _without_punctuation(part))]


def _as_let(line: Line) -> Line:
    """`L := ...` is a definition."""
    signs = [token.text for token in line if token.text in (":=", *SIGNS)]
    opening = [replace(line[0], kind="name", text="let")] * (
        signs[:1] == [":="] and line[0].text != "let"
    )
    return [*opening, *(replace(t, text="=") if t.text == ":=" else t for t in line)]


def opens_statement(line: Line) -> bool:
    """Whether a line starts with a keyword, and not with a variable of that name."""
    first, second = line[0], line[min(1, len(line) - 1)]
    if not first.is_name or first.text.lower() not in words.OPENERS or len(line) == 1:
        return first.text == "s.t."
    if first.text in ("min", "max"):
        return second.text == "_" or (
            second.spaced and (second.text != "(" or any(t.text == "over" for t in line))
        )
    return first.text.lower() in words.SENSES or second.text not in {*_JOINERS, "^", "_", "["}


def _continues(before: Line, line: Line) -> bool:
    first = next(token for token in line if token.text != "&")
    last = before[-1].text if len(before) < 2 or before[-2].text != "^" else ""
    if first.text in {*_JOINERS, "by", "for", "over"} or last in {*_JOINERS, "-", "s.t.", ":"}:
        return True
    if first.text != "-":
        return False
    indented = first.at.line > before[-1].at.line and first.at.column > before[0].at.column
    has_relation = [any(token.text in SIGNS for token in part) for part in (before, line)]
    return not all(has_relation) or (indented and not first.latex)


def _split_at_constraints(line: Line) -> Iterator[Line]:
    starts = [n for n, token in enumerate(line) if token.text == "s.t." and n]
    return (line[start:end] for start, end in pairwise([0, *starts, len(line)]))


def _without_punctuation(line: Line, depth: int = 0) -> Line:
    return line[:-1] if depth <= 0 and line[-1].text in (",", ".") else line


def split_letters(lines: list[Line], declared: Collection[str]) -> list[Line]:
    """In LaTeX `ab` is a product, unless it is declared. In plain text it is one name."""
    any_latex = any(map(_is_latex, lines))
    declared = {*declared, *(t.text for line in lines for t in line if t.kind == "name")}
    alone = {token.text for line in lines for token in line if token.is_name} | {*declared}
    split = []
    for line in lines:
        latex = _is_latex(line) or (any_latex and not any(t.text in ("*", "[") for t in line))
        cited = next((n for n, token in enumerate(line) if token.text == "by"), len(line))
        pieces = (_pieces(line, n, latex and n <= cited, declared, alone) for n in range(len(line)))
        split.append([replace(token, latex=latex) for piece in pieces for token in piece])
    return split


def _is_latex(line: Line) -> bool:
    typed_scripts = (a.text in "^_" and b.text == "{" and a.at != b.at for a, b in pairwise(line))
    return any(token.latex for token in line) or any(typed_scripts)


def _pieces(
    line: Line, n: int, latex: bool, declared: Collection[str], alone: set[str]
) -> list[Token]:
    token, text = line[n], line[n].text
    before = "".join(t.text for t in line[max(0, n - 2) : n])
    if token.kind != "word" or len(text) == 1 or text in declared:
        return [token]
    if text in _KEPT_WHOLE or text in words.LABELS or (n == 0 and opens_statement(line)):
        return [token]
    if text in words.PROSE and before[-1:] not in ("^", "_"):  # f_if_j has no word in it
        return [token]
    if not latex:
        return _cut(token, ["T", text[1:]]) if before.endswith("^") and text[0] == "T" else [token]
    if before == "_{" or before.endswith("in"):
        return [token]
    letters = text[1:] if before[-1:] in ("^", "_") or text[0] == "d" else text
    if (len(letters) > 2 or (len(letters) > 1 and letters.isupper())) and set(letters) - alone:
        raise NotationError(
            f"`{text}` may be one name or a product. For a name, declare it (`scalar {text}`) or "
            f"write \\mathrm{{{text}}}; for a product, put spaces between the letters.",
            token.at,
        )
    return _cut(token, list(text))


def _cut(token: Token, parts: list[str]) -> list[Token]:
    return [
        replace(
            token,
            kind="number" if part.isdigit() else "word",
            text=part,
            at=Place(token.at.line, token.at.column + n),
            spaced=token.spaced and not n,
        )
        for n, part in enumerate(parts)
    ]
