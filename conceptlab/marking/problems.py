"""What each kind of problem supplies. Packages add kinds as `conceptlab.problems` entry points."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from inspect import signature
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Self, TypeVar

from conceptlab.core.errors import ConceptLabError, OptionError
from conceptlab.core.files import PathLike
from conceptlab.core.spelling import find_name, spell
from conceptlab.core.table import Table
from conceptlab.core.writing import write_csv
from conceptlab.marking.answers import AnswerError, Line, lines_of, text_of
from conceptlab.marking.marks import Finding, Mark, Marks
from conceptlab.show.document import Block, Grid, Heading
from conceptlab.show.result import Result

Item = TypeVar("Item")
_MOST_TITLES = 8


class Dice:
    """Draws from `random()` alone, the one method whose stream Python promises never to change."""

    def __init__(self, seed: str) -> None:
        self._next = Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._next() * (high - low + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def some(self, items: Iterable[Item], count: int) -> list[Item]:
        return sorted(items, key=lambda _: self._next())[:count]


class Problem(ABC):
    """A question with one right answer, or several. Making one solves it, once for all answers."""

    variants: ClassVar[tuple[str, ...]]  # of exercises; the first is the default
    title: str
    parts: Sequence[str]  # of a whole answer, as findings name them

    @abstractmethod
    def findings(self, lines: Sequence[Line]) -> Iterable[Finding]:
        """Judge each part that is given, in the order of the working."""

    @abstractmethod
    def solution(self) -> Result: ...

    @classmethod
    @abstractmethod
    def drawn(cls, dice: Dice, variant: str) -> Self | None:
        """One try at a fresh problem; None if it came out dull or untidy."""

    @abstractmethod
    def question(self) -> Iterable[Block]: ...

    @abstractmethod
    def form(self) -> str:
        """How to write the answer, in a sentence."""

    @abstractmethod
    def key(self) -> str:
        """A right answer, as a student would type it."""

    @abstractmethod
    def save_data(self, path: PathLike) -> None: ...

    def worked(self) -> Iterable[Block]:
        return self.solution().blocks(steps=True)

    def missing(self, findings: Sequence[Finding]) -> list[str]:
        given = {finding.part for finding in findings}
        return [part for part in self.parts if part not in given]

    def check(self, answer: Any, complete: bool = False) -> Mark:
        """Mark text, a dict of parts, or the file at a `Path`. If `complete`, no part may lack."""
        lines, notes = lines_of(text_of(answer)), list[str]()
        first_error = None
        while True:
            try:
                findings = list(self.findings(lines)) if lines else []
                break
            except AnswerError as error:
                if error.line != lines[0].number or not lines[0].is_title:
                    raise
                first_error = first_error or error
                if len(notes) == _MOST_TITLES:
                    raise first_error from None
                notes.append(f"Line {lines.pop(0).number} was taken for a title, and not marked.")
        if not findings:
            raise first_error or AnswerError(f"There is nothing to mark. {self.form()}")
        return Mark(self.title, self.solution, findings, self.missing(findings), complete, notes)

    def check_all(
        self, answers: Iterable[PathLike] | Mapping[str, Any], complete: bool = False
    ) -> Marks:
        """Mark files, or answers by name. One that cannot be read does not stop the others."""
        if isinstance(answers, str | os.PathLike):
            answers = [answers]
        named = answers if isinstance(answers, Mapping) else dict(answer_files(answers))
        marks = {}
        for name, answer in named.items():
            try:
                marks[str(name)] = self.check(answer, complete)
            except ConceptLabError as error:
                marks[str(name)] = Mark(self.title, self.solution, (), self.parts, error=str(error))
        return Marks(self.title, self.solution, marks)

    def __repr__(self) -> str:
        return f"<Problem: {self.title}>"


class TableProblem(Problem):
    table: Table

    def rows(self) -> Grid:
        lines = [[str(n), *map(spell, row.values())] for n, row in enumerate(self.table, 1)]
        return Grid(lines, ["row", *(column.name for column in self.table.columns)])

    def save_data(self, path: PathLike) -> None:
        write_csv(self.table, path)


def answer_files(paths: Iterable[PathLike]) -> Iterator[tuple[str, Path]]:
    """Each file with its name. A folder stands for the files in it, less hidden ones."""
    for path in map(Path, paths):
        if not os.path.isdir(path):  # noqa: PTH112  (never raises)
            yield str(path), path
        elif files := sorted(f for f in path.iterdir() if f.is_file() and f.name[0] != "."):
            yield from ((str(file), file) for file in files)
        else:
            raise AnswerError(f"The folder {path} holds no answers.")


def without(blocks: Iterable[Block], *headings: str) -> Iterator[Block]:
    """Leave out the sections whose headings start so."""
    is_wanted = True
    for block in blocks:
        if isinstance(block, Heading):
            is_wanted = not block.text.startswith(headings)
        if is_wanted:
            yield block


def kinds() -> dict[str, Any]:
    from importlib.metadata import entry_points

    points = entry_points(group="conceptlab.problems")
    return {name: points[name] for name in sorted(points.names)}


def kind_named(name: str) -> tuple[str, type[Problem]]:
    known = kinds()
    name = list(known)[find_name(name, list(known), "kind of problem")]
    return name, known[name].load()


def problem(kind: str, source: Any, **options: Any) -> Problem:
    """A problem on a table or a network: `space`, `gains`, `tree`, `posterior` or `svm`."""
    kind, maker = kind_named(kind)
    try:
        signature(maker).bind(source, **options)
    except TypeError as error:
        raise OptionError(f"The options do not suit a {kind} problem: {error}.") from None
    return maker(source, **options)  # type: ignore[call-arg]


def check(kind: str, source: Any, answer: Any, complete: bool = False, **options: Any) -> Mark:
    """Say whether an answer is right, and if not where it first goes wrong.

    >>> check("space", "enjoysport", "G = <?, ?, ?, Strong, ?, ?>").mistake.fault
    'This member of G covers negative row 3: <?, ?, ?, Strong, ?, ?>.'
    """
    return problem(kind, source, **options).check(answer, complete)
