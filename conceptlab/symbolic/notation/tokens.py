"""Text to tokens that remember their line and column. Plain and LaTeX share one set of tokens."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from conceptlab.symbolic.errors import NotationError, Place
from conceptlab.symbolic.limits import LONGEST_NAME
from conceptlab.symbolic.notation import words

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴺᵀ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
_FRACTIONS = "½¼¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_LETTER = rf"[^\W\d_{_SUPERSCRIPTS}{_SUBSCRIPTS}{_FRACTIONS}\u0370-\u03ffℓℝ\U0001d400-\U0001d7ff]"
# Words set apart at the end of a line, as in `&& \text{expand}`, unless they set a condition.
_REMARK = (
    r"(?:\\q?quad|&)(?:\s*(?:&|\\q?quad)){0,9}\s*\(?\\(?:text|textrm|textit|mbox)"
    r"\{(?![\s(]*(?:(?:by|for|if|when|where|subject|such)\b|assum|s\.t))[^{}]*\}[\s).,]*(?=\\\\|\\end|\\\]|\$|$)"
)
_PIECE = re.compile(
    rf"""(?P<skip>\s+|\#.*|(?<![0-9])%.*|^```\w*|\\(?:label|tag|hspace|vspace)\*?\{{[^{{}}]*\}}
        |\\(?:left|right)\.|{_REMARK})
    |(?P<environment>\\(?:begin|end)\{{\w+\*?\}}|\$\$?|\\[][()])
    |(?P<such_that>(?i:s\.\s?t\.|subject\s+to\b|such\s+that\b))
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>{_LETTER}(?:{_LETTER}|[0-9])*)
    |(?P<script>[{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+)
    |(?P<sign>\\\\(?:\[\d+\w\w\])?|\\[a-zA-Z]+|\\.|\.\.\.?|\*\*|[<>=!:]=|.)""",
    re.VERBOSE,
)
_WRAPPERS = {*words.ACCENTS, *words.BOLD, *words.UPRIGHT, *words.FONTS, "\\underset"}


@dataclass(frozen=True)
class Token:
    """A `word` may yet prove to be a run of letters; a `name` is certainly one name."""

    kind: str  # number, word, name or sign
    text: str
    at: Place
    spaced: bool = False
    latex: bool = False
    bold: bool = False

    def __str__(self) -> str:
        return "the end of the line" if self.text == "break" else f"`{self.text}`"

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "name")


def tokens(text: str) -> list[Token]:
    return list(_unwrapped(list(_scan(text))))


def _scan(text: str) -> Iterator[Token]:
    displays, inline = 0, False  # within displayed LaTeX, only \\ ends a line
    for number, line in enumerate(text.splitlines() or [""], 1):
        spaced, sized = True, False
        line = line if line.isascii() else "".join(map(_usual_form, line))
        for match in _PIECE.finditer(line):
            kind, piece, at = match.lastgroup or "", match[0], Place(number, match.start() + 1)
            if kind == "environment":
                displays, inline = _enter(piece, at, displays, inline)
                if piece.startswith("\\end") or piece in ("$$", "\\]"):
                    yield Token("sign", "break", at)
            elif kind == "skip" or piece in words.SPACING or piece in words.SIZERS:
                spaced, sized = True, sized or piece in words.SIZERS
            else:
                for token in _meaning(kind, piece, at):
                    latex = token.latex or sized or inline or displays > 0
                    yield replace(token, spaced=spaced, latex=latex)
                spaced = sized = False
        if not displays:
            inline = False
            yield Token("sign", "break", Place(number, len(line) + 1))
    yield Token("sign", "break", Place(number, len(line) + 1))


def _usual_form(char: str) -> str:
    """Chinese keyboards give full-width signs; copied formulas have italics and invisible marks."""
    if unicodedata.category(char) == "Cf":
        return "" if char == "\N{SOFT HYPHEN}" else " "
    is_styled = "\U0001d400" <= char <= "\U0001d7ff" and not _is_bold(char)
    is_wide = "\uff01" <= char <= "\uff5e" or "\ufe50" <= char <= "\ufe6b"
    is_variant = char in "µϵϕℎ\N{OHM SIGN}\u2329\u232a″‴"
    return unicodedata.normalize("NFKC", char) if is_styled or is_wide or is_variant else char


def _is_bold(char: str) -> bool:
    return bool(re.match("MATHEMATICAL.* BOLD (?!SCRIPT|FRAKTUR)", unicodedata.name(char, "")))


def _enter(piece: str, at: Place, displays: int, inline: bool) -> tuple[int, bool]:
    if piece in ("$", "\\(", "\\)"):
        return displays, not inline
    if "{" in piece and piece.partition("{")[2].rstrip("*}") not in words.ENVIRONMENTS:
        raise NotationError(f"`{piece}` is not supported. Use align or equation.", at)
    opens = not displays if piece == "$$" else piece == "\\[" or piece.startswith("\\begin")
    return max(0, displays + (1 if opens else -1)), False


def _meaning(kind: str, piece: str, at: Place) -> list[Token]:
    latex = piece.startswith("\\")
    if kind == "word":
        return _word(piece, at)
    if kind == "number":
        return [Token(kind, piece, at)]
    if kind == "such_that":
        return [Token("sign", "s.t.", at)]
    if _is_bold(piece[0]):
        return [replace(token, bold=True) for token in _unstyled(piece, at)]
    if kind == "script" or piece in _FRACTIONS:
        inner = _unstyled(piece, at)
        mark = "^" if piece[0] in _SUPERSCRIPTS else "_" if kind == "script" else ""
        return [*(Token("sign", s, at) for s in f"{mark}{{"), *inner, Token("sign", "}", at)]
    piece = "\\\\" if piece.startswith("\\\\") else piece
    if piece in words.SYMBOLS or piece in _WRAPPERS or piece in words.COMBINING:
        return [Token("sign", words.SYMBOLS.get(piece, piece), at, latex=latex)]
    word = words.WORD_SIGNS.get(piece) or (piece[1:] if latex else _greek_name(piece))
    if piece in words.WORD_SIGNS or word in words.GREEK or word in words.FUNCTION_SPELLINGS:
        return [Token("name", word, at, latex=latex)]
    advice = words.ADVICE.get(piece, "Remove it, or write it in the plain notation.")
    raise NotationError(f"`{piece}` is not part of the notation. {advice}", at)


def _word(text: str, at: Place) -> list[Token]:
    """An editor may store the two parts of ŷ as one character."""
    if len(text) > LONGEST_NAME:
        raise NotationError(f"A name may have up to {LONGEST_NAME} characters.", at)
    parts = unicodedata.normalize("NFD", text)
    if parts[1:] in words.COMBINING:
        return [Token("word", parts[0], at), Token("sign", parts[1], at)]
    return [Token("word", text, at)]


def _unstyled(piece: str, at: Place) -> list[Token]:
    plain = unicodedata.normalize("NFKC", piece)
    return [replace(token, at=at) for token in _scan(plain) if token.text != "break"]


def is_known_sign(char: str) -> bool:
    """Whether a character outside ASCII means something here, other than a letter of a name."""
    with suppress(NotationError):
        return all(token.kind != "word" for token in _scan(char))
    return False


def _greek_name(char: str) -> str:
    found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(char[0], ""))
    letter = found[2].lower().replace("lamda", "lambda") if found else ""
    return letter.title() if found and found[1] == "CAPITAL" else letter


def _unwrapped(stream: list[Token]) -> Iterator[Token]:
    r"""Fold \hat{y}, \mathbf{w} and \text{net} into single names."""
    done: list[Token] = []
    while stream:  # from the right, so that an argument is unwrapped before its command
        token = stream.pop()
        if token.text in words.COMBINING and stream and stream[-1].is_name:
            letter = stream.pop()
            token = replace(letter, text=f"{letter.text}_{words.COMBINING[token.text]}")
            token = replace(token, kind="name")
        if token.text == "\\underset":  # \underset{w}{\min} is \min_{w}
            below, above = _argument(token, done), _argument(token, done)
            marks = [replace(token, text=text) for text in "_{}"]
            done += reversed([*above, *marks[:2], *below, marks[2]])
        elif token.text in _WRAPPERS:
            done += reversed(_wrap(token, _argument(token, done)))
        else:
            done.append(token)
    return reversed(done)


def _argument(command: Token, following: list[Token]) -> list[Token]:
    if not following:
        raise NotationError(f"{command} lacks its argument. Add one in braces.", command.at)
    first = following.pop()
    if first.text != "{":
        if first.kind == "word" and len(first.text) > 1:
            following.append(replace(first, text=first.text[1:], spaced=False))
            return [replace(first, text=first.text[0])]
        return [first]
    inside, depth = list[Token](), 1
    while following:
        token = following.pop()
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            return inside
        inside.append(token)
    raise NotationError(f"The brace after {command} is never closed. Add `}}`.", command.at)


def _wrap(command: Token, inside: list[Token]) -> list[Token]:
    texts = [token.text for token in inside]
    if command.text in words.UPRIGHT and {"s.t.", *words.CONNECTIVES} & set(texts[:2]):
        return [replace(t, kind="name") if t.is_name else t for t in inside if t.text not in "()"]
    if command.text in words.BOLD and texts == ["0"]:
        return inside
    if command.text in words.FONTS and texts == ["1"]:
        inside = [replace(inside[0], kind="name", text="I")]
    is_prose = command.text.startswith(("\\text", "\\mbox")) and bool(inside) and inside[0].spaced
    if is_prose and texts[0] not in words.PROSE:
        raise NotationError(f"`{texts[0]}` is a word here. Put remarks after `%`.", command.at)
    if not inside or not inside[0].is_name or texts[1:2] not in ([], ["_"], ["^"]):
        raise NotationError(f"{command} takes one name here. Put remarks after `%`.", command.at)
    first = replace(inside[0], kind="name", latex=True, at=command.at, spaced=command.spaced)
    if command.text in words.BOLD:
        first = replace(first, bold=True, kind=inside[0].kind)
    elif mark := words.ACCENTS.get(command.text) or words.FONTS.get(command.text):
        special = {"E_bb": "expect", "I_bb": "indicator", "R_bb": "R"}
        first = replace(first, text=special.get(f"{first.text}_{mark}", f"{first.text}_{mark}"))
    return [first, *inside[1:]]
