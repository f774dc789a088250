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
# After one of these flags, a word is its value unless it goes on with the sentence.
_CHOICES = (
    "algorithm",
    "language",
    "method",
    "missing",
    "priors",
    "prune",
    "score",
    "smoothing",
    "task",
    "test",
)
_AFTER_A_CHOICE = "|".join(f"(?<=--{name} )" for name in (*_CHOICES, "decimal"))
_WORD = rf"(?:{_AFTER_A_CHOICE})(?!(?:and|cannot|is|must|or|takes)\b)(?:[\w-]+(?:,\w+)?|[.,])"
_FLAG = re.compile(
    r"(?<![^\s(])(?:--(?P<no>no-)?(?P<long>[a-z]+(?:-[a-z]+)*)|-(?P<short>[Ck]))(?![\w='-])"
    rf"(?: (?:(?P<word>{_WORD})|(?P<number>\d+(?:\.\d+)?|N|inf)(?!\.?\w)))?"
)
_FILE_NAME = re.compile(r"^(?:(?!\. ).)*?\.\w+: |^")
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
    >>> for_reader("a -k 2.csv: --prune mdl is for classes. Give --decimal . or --method.")
    'a -k 2.csv: prune="mdl" is for classes. Give decimal="." or method=.'
    """
    if _command_lines:
        return message
    name: str = _FILE_NAME.findall(message)[0]
    respelt = _FLAG.sub(_keyword, message.removeprefix(name))
    return name + re.sub(r"\b(\w+=) \(\1\)", r"\1", respelt)  # some give both


def _keyword(found: re.Match[str]) -> str:
    name = (found["long"] or found["short"]).replace("-", "_")
    if found["word"] or found["number"]:
        return f'{name}="{found["word"]}"' if found["word"] else f"{name}={found['number']}"
    if found["no"] or name in _SWITCHES:
        return f"{name}={not found['no']}"
    return _RENAMED.get(name, f"{name}=")
