"""Making the standard streams fit to print anything, whatever their encoding and their fate."""

import atexit
import codecs
import io
import os
import sys
import unicodedata
from pathlib import Path

_STAND_INS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "−": "-", "×": "*", "·": "*"},
    **{"←": "<-", "→": "->", "↔": "<->", "∧": "&", "∨": "|", "¬": "~", "∈": "in", "∅": "{}"},
    **{"⟨": "<", "⟩": ">", "‖": "||", "√": "sqrt", "∂": "d", "∇": "grad", "∞": "inf", "⊤": "T"},
    **{"Σ": "sum", "∑": "sum", "∏": "prod", "λ": "lambda", "…": "...", "′": "'", "■": "#"},
}


def stand_in(character: str) -> str:
    r"""ASCII for a sign that a terminal lacks; any other character is given by its number.

    >>> print(*map(stand_in, "α≤Δ²₁瓜"))
    alpha <= Delta ^2 1 \u74dc
    """
    if character in _STAND_INS:
        return _STAND_INS[character]
    name = unicodedata.name(character, "").split()
    if name[:1] == ["GREEK"] and len(name) == 4:
        return name[3].title() if character.isupper() else name[3].lower()
    if (plain := unicodedata.normalize("NFKC", character)).isascii():
        return "^" * unicodedata.decomposition(character).startswith("<super>") + plain
    return character.encode("ascii", "backslashreplace").decode()


def _standing_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(stand_in, error.object[error.start : error.end])), error.end


def prepare_streams() -> None:
    """For a program's `main` alone."""
    codecs.register_error("conceptlab", _standing_in)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:  # it was closed, or there is no console
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="conceptlab")
    atexit.register(_drop_unwritten)


def _drop_unwritten() -> None:
    """A failure to write has been told already, and Python would tell it again as it ends."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            silence(stream.fileno())


def silence(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
