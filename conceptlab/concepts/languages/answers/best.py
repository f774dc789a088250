"""The hypothesis with the fewest errors, counted as prediction would make them."""

from dataclasses import dataclass
from typing import Any

from conceptlab.concepts.data import Data, hypothesis_data
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.search.census import gathered
from conceptlab.core.budget import Deadline


@dataclass(frozen=True)
class Best:
    """The hypothesis with the fewest errors; without its wrong `rows` the space is not empty.

    `is_proved` is False if the budget ended before a better one was ruled out.
    """

    hypothesis: Any
    rows: tuple[int, ...]
    is_proved: bool

    @classmethod
    def of(cls, h: Any, problem: Problem, is_proved: bool) -> "Best":
        wrong = problem.engine.wrong(h, problem.scored_rows)
        return cls(h, tuple(problem.rows.numbers[wrong].tolist()), is_proved or not wrong.any())

    @property
    def title(self) -> str:
        return "Best" if self.is_proved else "Best found"

    @property
    def errors(self) -> int:
        return len(self.rows)

    def data(self) -> Data:
        return {
            "hypothesis": hypothesis_data(self.hypothesis),
            "text": str(self.hypothesis),
            "errors": self.errors,
            "rows": list(self.rows),
            "proved": self.is_proved,
        }


def best_of(problem: Problem, seconds: float) -> Best:
    engine, rows = problem.engine, problem.scored_rows
    found, is_proved = gathered(engine.improvements(rows, len(rows), Deadline(seconds)))
    return Best.of(found[-1] if found else next(iter(engine.most_general())), problem, is_proved)
