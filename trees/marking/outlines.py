"""Reading a student's tree: indented in any style, nested in braces, or as a rule for each leaf.

Each form becomes a path of words to every leaf, and the paths are then merged.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from conceptlab.core.labels import NEGATIVE, POSITIVE
from conceptlab.core.phrases import listed
from conceptlab.marking.answers import Line
from trees.marking.conditions import Condition, Vocabulary
from trees.nodes import NONE
from trees.tree import Tree
from trees.views.branches import Wording

FORM = (
    "Write a line for each branch, such as Sky = Sunny, and indent the branches below it. "
    "End a leaf with its class, as in Sky = Sunny: Yes."
)
_INDENT = re.compile(r"(?:[\s|\\`├└─━┃┣┗╰•]|[-+*]+>?(?=\s)|\+?--+>?|-(?=[^\W\d]))*")
_BETWEEN = re.compile(
    r":|,(?=[^,{}]*[=<>])(?![^{]*\})|-+>|=>(?!\s*[\d.]+\s*:)|[∧&]+|(?<!\S)(?:and|then|if)(?!\S)"
    r"|^如果|^若|那么|则|[并而]?且",
    re.I,
)
_COUNTS = re.compile(r"\s*(\([\d\s./,:+-]*\)|\[[\d\s./,:+-]*\])$")
_HEADING = re.compile(r"\S+ (?:un)?(?:pruned )?tree( for |$)|Rules? (for|of) ", re.I)
_BRACE = re.compile(r"((?:\bin|[∈∉=])\s*\{[^{}:]*\})|([{}]|,(?!\d+\s*[:{]))", re.I)
_PRINTED_END = r"Summary\n\s*Size |Number of Leaves"  # ours, and Weka's
_DEEPEST_RULE = 100
_LEAF_WORDS = ("class", "leaf", "predict", "every row", "类别")


@dataclass
class Outline:
    """A leaf has a `label`, and a test has `branches`. An unfinished node has neither."""

    line: Line
    label: int | None = None
    branches: dict[Condition, "Outline"] = field(default_factory=dict)


class Route(NamedTuple):
    """The way to a leaf. If it is a rule, its conditions may come in any order."""

    conditions: list[tuple[Condition, Line]]
    label: int | None
    end: Line
    is_rule: bool


Choice = Callable[[Sequence[Condition], set[int]], int]  # the best of some columns, below a path


def grown_outline(tree: Tree, node: int = 0) -> Outline:
    nodes, outline = tree.structure, Outline(Line(0, ""))
    if nodes.column[node] == NONE:
        outline.label = int(nodes.answers[node])
        return outline
    for branch in Wording(nodes, tree.wide_schema).branches(node):
        sign = "" if len(branch.values) else "<=" if branch.above is None else ">"
        cut = float(nodes.threshold[node]) if sign else 0
        condition = Condition(branch.column, tuple(branch.values), sign, cut)
        if branch.child != NONE:
            outline.branches[condition] = grown_outline(tree, branch.child)
        elif not branch.is_other:
            outline.branches[condition] = Outline(outline.line, int(nodes.answers[node]))
    return outline


def outline_of(lines: Sequence[Line], words: Vocabulary, choose: Choice) -> Outline | None:
    pairs = (f"{line.text}\n{after.text}" for line, after in pairwise([*lines, Line(0, "")]))
    ends = (n for n, text in enumerate(pairs) if re.match(_PRINTED_END, text))
    lines = [line for line in lines[: next(ends, None)] if not _HEADING.match(line.text)]
    lines = words.everything.shielded(lines)
    is_nested = any(found[2] == "{" for line in lines for found in _BRACE.finditer(line.text))
    items = list(_nested(lines) if is_nested else _indented(lines))
    if not (routes := [_route(path, words) for path in _paths(items, words)]):
        return None
    if all(route.is_rule for route in routes):
        _put_in_order(routes, [], choose)
    root = Outline(lines[0])
    for route in routes:
        _graft(root, route, words)
    return root


def _put_in_order(rules: Sequence[Route], path: list[Condition], choose: Choice) -> None:
    """Where rules start with different columns, bring forward one that they all test."""
    depth = len(path)
    rests = [[condition.column for condition, _ in rule.conditions[depth:]] for rule in rules]
    if not (shared := set(rests[0]).intersection(*rests)) or len(rules) == 1:
        return
    column = rests[0][0] if len({rest[0] for rest in rests}) == 1 else choose(path, shared)
    below: dict[Condition, list[Route]] = {}
    for rule, rest in zip(rules, rests, strict=True):
        rule.conditions.insert(depth, rule.conditions.pop(depth + rest.index(column)))
        below.setdefault(rule.conditions[depth][0], []).append(rule)
    for condition, group in below.items() if depth < _DEEPEST_RULE else ():
        _put_in_order(group, [*path, condition], choose)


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


def _paths(items: Sequence[tuple[int, Line]], words: Vocabulary) -> Iterator[list[list[Line]]]:
    """The words of each item on the way to one that has none below it."""
    above: list[tuple[float, list[Line]]] = []
    for depth, line in items:
        pieces = (piece.strip(" ,;") for piece in _BETWEEN.split(line.text))
        if not (own := [Line(line.number, piece) for piece in pieces if piece]):
            continue
        # An attribute alone on its line may have its values level with it.
        is_name = len(own) == 1 and words.names.find(own[0].text) is not None
        level = depth - 0.5 * (is_name and words.classes.find(own[0].text) is None)
        if above and level <= above[-1][0]:
            yield [each for _, each in above]
        while above and level <= above[-1][0]:
            above.pop()
        above.append((level, own))
    if above:
        yield [each for _, each in above]


def _route(items: Sequence[Sequence[Line]], words: Vocabulary) -> Route:
    path, named = [word for item in items for word in item], None
    conditions: list[tuple[Condition, Line]] = []
    label = _label(path[-1].text, words)
    for word in path[:-1] if label is not None else path:
        text, key = _COUNTS.sub("", word.text), word.text.strip("\"' ").lower()
        if named is None and (column := words.names.find(text.strip("[]()"))) is not None:
            named = column
        elif named is None and conditions and key in POSITIVE | NEGATIVE and word is not path[-1]:
            asked = conditions.pop()[0]  # as in `x <= 3? no: ...`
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
    return Route(conditions, label, path[-1], len(items) == 1 and label is not None)


def _graft(root: Outline, route: Route, words: Vocabulary) -> None:
    node, label = root, route.label
    for condition, word in route.conditions:
        if node.label is not None:
            raise word.error("This comes below a leaf. Check the indentation.")
        if (other := next(iter(node.branches), condition)).column != condition.column:
            raise word.error(
                f"This is level with a branch of {words.names.words[other.column]}, but one node "
                "tests one attribute. Indent it under the branch that it belongs to, or give each "
                "rule every test on its path."
            )
        node = node.branches.setdefault(condition, Outline(word))
    if label is not None and (node.branches or node.label not in (None, label)):
        raise route.end.error("This place already has a class or a test. Check the indentation.")
    if label is not None:
        node.label, node.line = label, route.end


def _label(text: str, words: Vocabulary) -> int | None:
    """The class that a leaf names, as in `Yes`, `Yes (4/1)`, `[Yes]` or `Play = Yes`."""
    name, equals, value = text.partition("=")
    if equals and (name.strip().lower() in _LEAF_WORDS or words.target.find(name) == 0):
        text = value
    forms = (text, _COUNTS.sub("", text), _COUNTS.sub("", text).strip("[]()*. "))
    return next((code for form in forms if (code := words.label(form)) is not None), None)
