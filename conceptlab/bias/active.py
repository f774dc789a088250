"""Active learning: ask the best question until one hypothesis is left (Mitchell, 2.6.2)."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from conceptlab.bias.finding import DONE, MOST_LINES, UNDECIDED, Finding, cells, described
from conceptlab.bias.setting import problem_of, target_of
from conceptlab.concepts.data import Data
from conceptlab.concepts.languages.problem import Problem
from conceptlab.concepts.languages.space import LanguageSpace
from conceptlab.concepts.space import VersionSpace, space_of
from conceptlab.concepts.wording import label_word, written
from conceptlab.core.budget import DEFAULT_BUDGET
from conceptlab.core.errors import BudgetError, LimitError
from conceptlab.core.phrases import counted
from conceptlab.learning.options import given, whole
from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged, count_text

Space = VersionSpace | LanguageSpace
Oracle = Callable[[dict[str, Any]], object]
MOST_QUESTIONS = 200


@dataclass(frozen=True)
class Question:
    """`left` counts the hypotheses after the answer, if they could be counted."""

    instance: dict[str, Any]
    positive: bool
    left: int | None


@dataclass(frozen=True, eq=False, repr=False)
class Interview(Finding):
    """`space` is what the table and the answers leave."""

    questions: tuple[Question, ...]
    space: Space

    @property
    def hypothesis(self) -> Any:
        """The one that is left, or None."""
        return self.space.first(1)[0] if self.space.converged else None

    @property
    def _is_empty(self) -> bool:
        return _size(self.space) == 0

    @property
    def status(self) -> int:
        return DONE if self.space.converged or self._is_empty else UNDECIDED

    def answer(self) -> Iterator[Block]:
        lines = [
            [
                *cells(q.instance),
                label_word(q.positive),
                "-" if q.left is None else count_text(q.left),
            ]
            for q in self.questions[:MOST_LINES]
        ]
        yield Heading(
            f"Active learning in {self.space.language}: {counted(len(self.questions), 'question')}"
        )
        if lines:
            header = [*self.problem.universe.names, "answer", "left"]
            yield from abridged(Grid(lines, header), len(self.questions))
        if self.space.converged:
            yield Paragraph(f"Converged on {written(self.hypothesis)}")
        elif self._is_empty:
            yield Paragraph("No hypothesis fits the rows. `conceptlab space` says what to do.")
        else:
            yield Paragraph("Stopped before one hypothesis was left.")

    def data(self) -> Data:
        questions = list(map(vars, self.questions))
        return {
            "questions": questions,
            "converged": self.space.converged,
            "learnt": described(self.hypothesis),
        }


def _size(space: Space) -> int | None:
    return None if space.size_bounds is None else space.size_bounds.exact


def _interview(
    space: Space, problem: Problem, oracle: Oracle, most: int
) -> Iterator[tuple[Question, Space]]:
    for _ in range(most):
        query = None
        with suppress(BudgetError):
            query = space.ask()
        if query is None or (answer := oracle(query.instance)) is None:
            return
        positive = problem.examples.is_positive(answer)
        space = space.add(query.instance, positive)
        yield Question(query.instance, positive, _size(space)), space


def active_learning(
    table: Any,
    oracle: Any,
    *,
    most: int = MOST_QUESTIONS,
    budget: float = DEFAULT_BUDGET,
    **options: Any,
) -> Interview:
    """Start from a table's rows, or from a dict of domains.

    The oracle is a formula, or a function from an instance to its label, or to None to stop.

    >>> active_learning("enjoysport", "Sky = Sunny").hypothesis
    <Sunny, ?, ?, ?, ?, ?>
    """
    problem, questions = problem_of(table, options), []
    given({"most": most}, {"most": whole(0)})
    if not problem.universe.is_finite:
        raise LimitError("Intervals of real numbers never converge. Give each column a --domain.")
    if not callable(oracle) or type(oracle).__module__.startswith("sympy"):
        oracle = target_of(problem, oracle)[1].covers
    space = space_of(problem.examples, problem.choice, 0, budget)
    if 1 in problem.universe.sizes:  # the books' notation would keep ? and the lone value apart
        space = LanguageSpace(problem, 0, budget)
    for question, later in _interview(space, problem, oracle, most):
        questions.append(question)
        space = later
    return Interview(problem, tuple(questions), space)
