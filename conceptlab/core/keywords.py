"""Advice in the reader's own terms: --max-iter at the command line, and max_iter= in Python.

Messages are written once, with flags.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCHES = ("characters", "dual", "exact", "header", "plain", "scale")
_RENAMED = {
    "domain": "domains=",
    "draw": "draw()",
    "express": "expresses()",
    "json": "to_json()",
    "save": "save()",
    "steps": "explain()",
}
# The words that follow a flag as its value, and not as the rest of the sentence.
_WORDS = (
    "5x2cv|bdeu|chow-liu|classify|equal|gibbs|gradient|intervals|iti|laplace|likelihood-weighting"
    "|mdl|mode,median|newton|optimal|regress"
)
_FLAG = re.compile(
    r"(?<![^\s(])(?:--(?P<no>no-)?(?P<long>[a-z]+(?:-[a-z]+)*)|-(?P<short>[Ck]))(?![\w='-])"
    rf"(?: (?:(?P<word>{_WORDS})|(?P<number>\d+(?:\.\d+)?|N|inf))\b)?"
)
_command_lines = 0


@contextmanager
def at_command_line() -> Iterator[None]:
    global _command_lines
    _command_lines += 1
    try:
        yield
    finally:
        _command_lines -= 1


def for_reader(message: str) -> str:
    """The message as it is at the command line, and elsewhere with keywords for its flags.

    >>> for_reader("Give --task regress, --ridge 1, --no-scale or a larger --max-iter.")
    'Give task="regress", ridge=1, scale=False or a larger max_iter=.'
    """
    if _command_lines:
        return message
    return re.sub(r"\b(\w+=) \(\1\)", r"\1", _FLAG.sub(_keyword, message))  # some give both


def _keyword(found: re.Match[str]) -> str:
    name = (found["long"] or found["short"]).replace("-", "_")
    if found["word"] or found["number"]:
        return f'{name}="{found["word"]}"' if found["word"] else f"{name}={found['number']}"
    if found["no"] or name in _SWITCHES:
        return f"{name}={not found['no']}"
    return _RENAMED.get(name, f"{name}=")
