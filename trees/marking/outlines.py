"""Reading a student's tree: indented in any style, nested in braces, or as a rule for each leaf.

Each form becomes a path of words to every leaf, and the paths are then merged.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from conceptlab.core.labels import NEGATIVE, POSITIVE
from conceptlab.core.phrases import listed
from conceptlab.marking.answers import Line
from trees.marking.conditions import Condition, Vocabulary

FORM = (
    "Write a line for each branch, such as Sky = Sunny, and indent the branches below it. "
    "End a leaf with its class, as in Sky = Sunny: Yes."
)
_INDENT = re.compile(r"(?:[\s|\\`├└─━┃┣┗╰•]|[-+*]+>?(?=\s)|\+?--+>?|-(?=[^\W\d]))*")
_BETWEEN = re.compile(
    r":|,(?=[^,{}]*[=<>])(?![^{]*\})|-+>|=>(?!\s*[\d.]+\s*:)|[∧&]+|(?<!\S)(?:and|then|if)(?!\S)|则|且",
    re.I,
)
_COUNTS = re.compile(r"\s*(\([\d\s./,:+-]*\)|\[[\d\s./,:+-]*\])$")
_HEADING = re.compile(r"\S+ (?:un)?(?:pruned )?tree( for |$)|Rules? (for|of) ", re.I)
_BRACE = re.compile(r"((?:\bin|[∈∉=])\s*\{[^{}:]*\})|([{}]|,(?!\d+\s*[:{]))", re.I)
_LEAF_WORDS = ("class", "leaf", "predict", "every row", "类别")


@dataclass
class Outline:
    """A leaf has a `label`, and a test has `branches`. An unfinished node has neither."""

    line: Line
    label: int | None = None
    branches: dict[Condition, "Outline"] = field(default_factory=dict)


def outline_of(lines: Sequence[Line], words: Vocabulary) -> Outline | None:
    ends = (n for n, line in enumerate(lines) if re.match("Summary$|Number of Leaves", line.text))
    lines = [line for line in lines[: next(ends, None)] if not _HEADING.match(line.text)]
    lines = words.everything.shielded(lines)
    is_nested = any(found[2] == "{" for line in lines for found in _BRACE.finditer(line.text))
    root = Outline(lines[0]) if lines else None
    items = list(_nested(lines) if is_nested else _indented(lines))
    for path in _paths(items, words):
        assert root is not None
        _graft(root, path, words)
    return root


def _indented(lines: Sequence[Line]) -> Iterator[tuple[int, Line]]:
    for number, text in lines:
        text = text.expandtabs(4)
        depth = len(text) - len(_INDENT.sub("", text, count=1))
        yield depth, Line(number, text[depth:])


def _nested(lines: Sequence[Line]) -> Iterator[tuple[int, Line]]:
    depth = 0
    for number, text in lines:
        start = 0
        for found in filter(lambda found: found[2], _BRACE.finditer(text + ",")):
            yield depth, Line(number, text[start : found.start()])
            depth, start = depth + (found[2] == "{") - (found[2] == "}"), found.end()
    if depth:
        raise lines[-1].error("The braces do not pair up.")


def _paths(items: Sequence[tuple[int, Line]], words: Vocabulary) -> Iterator[list[Line]]:
    """The words on the way to each item that has none below it."""
    above: list[tuple[float, list[Line]]] = []
    for depth, line in items:
        pieces = (piece.strip(" ,;") for piece in _BETWEEN.split(line.text))
        if not (own := [Line(line.number, piece) for piece in pieces if piece]):
            continue
        # An attribute alone on its line may have its values level with it.
        is_name = len(own) == 1 and words.names.find(own[0].text) is not None
        level = depth - 0.5 * (is_name and words.classes.find(own[0].text) is None)
        if above and level <= above[-1][0]:
            yield [word for _, each in above for word in each]
        while above and level <= above[-1][0]:
            above.pop()
        above.append((level, own))
    if above:
        yield [word for _, each in above for word in each]


def _graft(root: Outline, path: Sequence[Line], words: Vocabulary) -> None:
    node, named = root, None
    conditions: list[tuple[Condition, Line]] = []
    label = _label(path[-1].text, words)
    for word in path[:-1] if label is not None else path:
        text, key = _COUNTS.sub("", word.text), word.text.strip("\"' ").lower()
        if named is None and (column := words.names.find(text.strip("[]()"))) is not None:
            named = column
        elif named is None and conditions and key in POSITIVE | NEGATIVE:  # x <= 3? no: ...
            asked = conditions.pop()[0]
            conditions.append((asked if key in POSITIVE else asked.opposite(words.columns), word))
        elif named is None and (key in (*_LEAF_WORDS, "root") or words.target.find(key) == 0):
            continue
        elif condition := words.condition(text, word, named):
            conditions.append((condition, word))
            named = None
        else:
            raise word.error(
                f"This is no condition, attribute or class ({listed(words.classes.words)}). {FORM}"
            )
    if named is not None and label is not None:
        raise path[-1].error(f"Which value of {words.names.words[named]} leads here? {FORM}")
    for condition, word in conditions:
        if node.label is not None:
            raise word.error("This comes below a leaf. Check the indentation.")
        if (other := next(iter(node.branches), condition)).column != condition.column:
            raise word.error(
                f"This is level with a branch of {words.names.words[other.column]}, but one node "
                "tests one attribute. Indent it under the branch that it belongs to."
            )
        node = node.branches.setdefault(condition, Outline(word))
    if label is not None and (node.branches or node.label not in (None, label)):
        raise path[-1].error("This place already has a class or a test. Check the indentation.")
    if label is not None:
        node.label, node.line = label, path[-1]


def _label(text: str, words: Vocabulary) -> int | None:
    """The class that a leaf names, as in `Yes`, `Yes (4/1)`, `[Yes]` or `Play = Yes`."""
    name, equals, value = text.partition("=")
    if equals and (name.strip().lower() in _LEAF_WORDS or words.target.find(name) == 0):
        text = value
    forms = (text, _COUNTS.sub("", text), _COUNTS.sub("", text).strip("[]()*. "))
    return next((code for form in forms if (code := words.classes.find(form)) is not None), None)
