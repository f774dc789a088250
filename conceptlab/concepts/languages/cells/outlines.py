"""Reading value hierarchies: for some columns, a tree of named groups over their values."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from typing import Any

from conceptlab.core.errors import OptionError
from conceptlab.core.files import naming_errors, read_text
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.spelling import spell

Tree = dict[str, "Tree"]
_DEEPEST = 100
_QUOTED = r""""(?:[^"]|"")*+"|“[^“”]*+”|‘[^‘’]*+’|'[^']*+'"""
_NAME = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,，、;；]*+))(?:[,，、;；]|\Z)")
_COMMENT = re.compile(r'("[^"]*+"|“[^“”]*+”)|(?<!\S)#.*|^---\s*$')
_LINE = re.compile(rf"(\s*+)([-–—*•◦▪·]\s++)?((?:{_QUOTED})?.*?)(?:(?::(?!\S)|：)(.*))?")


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
        text = read_text(source)
        if not text.lstrip().startswith("{"):
            return _outline(text)
        try:
            return _tree(json.loads(text, object_pairs_hook=_once_each))
        except (ValueError, RecursionError) as error:
            raise OptionError(f"This is not a hierarchy in JSON: {error}") from None


def _tree(given: Any, depth: int = 0) -> Tree:
    if depth > _DEEPEST:
        raise OptionError(f"A hierarchy may be {_DEEPEST} levels deep at most.")
    if isinstance(given, Mapping):
        return _once_each([(spell(name), _tree(below, depth + 1)) for name, below in given.items()])
    if isinstance(given, list | tuple | set | frozenset):
        items = sorted(given, key=spell) if isinstance(given, set | frozenset) else given
        return _once_each([pair for item in items for pair in _tree(item, depth + 1).items()])
    return {} if given is None else {spell(given): {}}


def _once_each(pairs: list[tuple[str, Any]]) -> Tree:
    if len(dict(pairs)) < len(pairs):
        raise OptionError(f"A name comes twice among {listed([name for name, _ in pairs])}.")
    return dict(pairs)


def _outline(text: str) -> Tree:
    """Each line is `name`, or `name: a, b`, and belongs to the last line that is indented less.

    As in YAML and Markdown, a bullet is indentation enough under a line that lists nothing itself.
    """
    top: Tree = {}
    path = [((-1, False), top)]
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub(r"\1", line)
        match = _LINE.fullmatch(line.rstrip().expandtabs(4))
        if not match or not spell(line):
            continue
        indent, has_bullet = len(match[1]), bool(match[2])
        path = [level for level in path if level[0] < (indent, has_bullet)]
        names, children = split_names(match[3]), split_names((match[4] or "").strip().strip("[]"))
        if not names or (len(names) > 1 and (children or len(path) == 1)) or len(path) > _DEEPEST:
            raise OptionError(
                f"Cannot read line {number}. Write a column's name, and indent under it lines "
                "such as `round: circle, oval`."
            )
        for name in names:
            below = path[-1][1].setdefault(name, {})
        below.update({child: below.get(child, {}) for child in children})
        path.append(((indent, has_bullet or bool(children)), below))
    if not top:
        raise OptionError("The hierarchy is empty. Write a column's name, and groups under it.")
    return top


def split_names(text: str) -> list[str]:
    """Part names at commas and semicolons, except inside quotes of any kind.

    >>> split_names('red; “green, dark”, "6"" nail"')
    ['red', 'green, dark', '6" nail']
    """
    cells = (quoted[1:-1].replace('""', '"') or bare for quoted, bare in _NAME.findall(text))
    return [name for name in map(spell, cells) if name]
