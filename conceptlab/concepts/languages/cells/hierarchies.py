"""Reading value hierarchies: for some columns, a tree of named groups over their values."""

import csv
import json
import re
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from conceptlab.concepts.bits import union
from conceptlab.concepts.languages.cells.scales import Hierarchy
from conceptlab.core.errors import OptionError
from conceptlab.core.files import decode, detect_encoding, naming_errors, read_bytes
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.matching import Domain
from conceptlab.core.spelling import MISSING, spell

Tree = dict[str, "Tree"]
_DEEPEST = 100
_COMMENT = re.compile(r'("[^"]*")|^\s*#.*|\s#.*')
_SEPARATOR = re.compile(r'("[^"]*")|[，、;；]')
_LINE = re.compile(r'(\s*)(?:[-*•] +)?("(?:[^"]|"")*"|.*?)(?:\s*(?::(?!\S)|：)(.*))?')


def read_hierarchy(source: Any) -> Tree:
    """A file of indented names or of JSON, or dicts and lists. The top names are columns.

    >>> read_hierarchy({"shape": {"round": ["circle", "oval"]}})
    {'shape': {'round': {'circle': {}, 'oval': {}}}}
    """
    if isinstance(source, Mapping):
        return _tree(source)
    if not isinstance(source, str | PathLike):
        raise OptionError(f"A hierarchy is a path or a dict, not {shortened(repr(source))}.")
    with naming_errors(str(source)):
        data = read_bytes(source)
        text = decode(data, detect_encoding(data)) if data else ""
        if not text.lstrip().startswith("{"):
            return _outline(text)
        try:
            return _tree(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise OptionError(f"This is not a hierarchy in JSON: {error}") from None


def _tree(given: Any, depth: int = 0) -> Tree:
    if depth > _DEEPEST:
        raise OptionError(f"A hierarchy may be {_DEEPEST} levels deep at most.")
    if isinstance(given, Mapping):
        pairs = [(spell(name), _tree(below, depth + 1)) for name, below in given.items()]
    elif isinstance(given, list | tuple | set | frozenset):
        items = sorted(given, key=spell) if isinstance(given, set | frozenset) else given
        pairs = [pair for item in items for pair in _tree(item, depth + 1).items()]
    else:
        pairs = [] if given is None else [(spell(given), {})]
    if len(dict(pairs)) < len(pairs):
        raise OptionError(f"A name comes twice among {listed([name for name, _ in pairs])}.")
    return dict(pairs)


def _outline(text: str) -> Tree:
    """Each line is `name`, or `name: a, b`, and belongs to the last line that is indented less."""
    top: Tree = {}
    path = [(-1, top)]
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub(r"\1", line)
        match = _LINE.fullmatch(line.rstrip().expandtabs(4))
        if not match or not spell(line):
            continue
        path = [level for level in path if level[0] < len(match[1])]
        names, children = _names(match[2]), _names((match[3] or "").strip().strip("[]"))
        if not names or (len(names) > 1 and (children or len(path) == 1)) or len(path) > _DEEPEST:
            raise OptionError(
                f"Cannot read line {number}. Write a column's name, and indent under it lines "
                "such as `round: circle, oval`."
            )
        for name in names:
            below = path[-1][1].setdefault(name, {})
        below.update({child: below.get(child, {}) for child in children})
        path.append((len(match[1]), below))
    if not top:
        raise OptionError("The hierarchy is empty. Write a column's name, and groups under it.")
    return top


def _names(text: str) -> list[str]:
    text = _SEPARATOR.sub(lambda match: match[1] or ",", text[:100_000])
    cells = next(csv.reader([text], skipinitialspace=True), [])
    return [name for name in map(spell, cells) if name]


def _nodes(tree: Tree) -> Iterator[tuple[str, Tree]]:
    for name, below in tree.items():
        yield name, below
        yield from _nodes(below)


def hierarchy_of(
    column: str, values: tuple[str, ...], tree: Tree, declared: bool
) -> tuple[Hierarchy, list[str]]:
    """The scale, and remarks on it. Leaves that no row shows join an undeclared domain."""
    known, nodes = Domain(values), list(_nodes(tree))
    names = [name if (code := known.code(name)) is None else values[code] for name, _ in nodes]
    if not nodes or not MISSING.isdisjoint(name for name, _ in nodes):
        raise OptionError(f"The hierarchy of {column} is empty, or has a blank name.")
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise OptionError(f"{listed(repeated)} comes twice under {column}. A hierarchy is a tree.")
    leaves = [name for name, (_, below) in zip(names, nodes, strict=True) if not below]
    if inner := [name for name in values if name in names and name not in leaves]:
        raise OptionError(f"{listed(inner)} is both a value of {column} and a group. Rename one.")
    new = [name for name in leaves if name not in values]
    if new and (declared or (len(new) == len(leaves) and values)):
        raise OptionError(f"{column} has no value {listed(new)}. Its values: {listed(values)}.")
    domain = Domain((*values, *new))
    groups = {
        name: union(1 << (domain.code(leaf) or 0) for leaf, under in _nodes(below) if not under)
        for name, below in nodes
        if below
    }
    loose = [name for name in values if name not in leaves]
    odd = {f"in no row of {column}, but in its hierarchy": new, f"in no group of {column}": loose}
    notes = [f"{how}: {listed(names, 5)}" for how, names in odd.items() if names]
    return Hierarchy(column, domain.values, groups), notes
