"""A version space in any language, with or without tolerance of errors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Self, Unpack

from conceptlab.concepts import slides
from conceptlab.concepts.any_space import Space
from conceptlab.concepts.asking import Query
from conceptlab.concepts.hypothesis import Instance
from conceptlab.concepts.languages.answers.best import Best
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.answers.questions import query_of
from conceptlab.concepts.languages.answers.solutions import Solutions
from conceptlab.concepts.languages.answers.steps import Step, steps_of
from conceptlab.concepts.languages.cells.locating import one_row, read_rows
from conceptlab.concepts.languages.search.census import gathered
from conceptlab.concepts.languages.views import report
from conceptlab.concepts.languages.views.pictures import space_picture
from conceptlab.concepts.languages.views.slides import step_images
from conceptlab.concepts.training import Examples
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import LISTED_MEMBERS, WORKED_ROWS
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table
from conceptlab.show.document import Block
from conceptlab.show.pictures import Picture
from conceptlab.show.stage import Stage


class LanguageSpace(Solutions, Space):
    """The hypotheses of a language that make at most `tolerate` errors."""

    def __init__(
        self, problem: Problem, tolerate: int, budget: float, best: Best | None = None
    ) -> None:
        super().__init__(problem, tolerate, budget, best)
        self.examples, self.language = problem.examples, problem.choice.name

    def _over(self, examples: Examples) -> Self:
        return type(self)(replace(self.problem, examples=examples), self.tolerate, self.budget)

    def notes(self) -> list[str]:
        return self.problem.notes()

    def instances(self, rows: Any, **options: Unpack[TableOptions]) -> Table:
        return read_rows(self.universe, rows, self.examples.table, **options)

    def classify(self, rows: Any, **options: Unpack[TableOptions]) -> list[Vote | Verdict]:
        space, codes = self.located(self.instances(rows, **options))
        return space.votes(codes)

    def vote(self, instance: Instance) -> Vote | Verdict:
        space, codes = self.located(one_row(self.universe, instance))
        return space.votes(codes)[0]

    def ask(self) -> Query | None:
        return query_of(self)

    def steps(self) -> Iterator[Step]:
        """Candidate elimination's S and G after each row, lazily, within one budget."""
        return islice(steps_of(self), 1, None)

    @cached_property
    def _shown_steps(self) -> list[Step]:
        return gathered(islice(steps_of(self), WORKED_ROWS + 1))[0]

    @property
    def is_settled(self) -> bool:
        return report.is_settled(self)

    def answer(self, limit: int = LISTED_MEMBERS) -> Iterator[Block]:
        return report.answer_blocks(self, limit)

    def working(self) -> Iterator[Block]:
        return report.working_blocks(self, self._shown_steps)

    def picture(self) -> Picture:
        return space_picture(self)

    def stage(self) -> Stage | None:
        steps = self._shown_steps[: slides.MOST_ROWS + 1]
        if self.tolerate or len(steps) < 2:
            return None
        rows, images = [step.row for step in steps[1:]], step_images(self, steps)
        return slides.space_stage(self.examples, rows, self.working(), self.answer(), images)

    def _own_data(self, steps: bool, limit: int) -> dict[str, Any]:
        result = report.members_data(self, limit)
        if steps:
            result["steps"] = [report.step_data(step, limit) for step in self._shown_steps[1:]]
            result["steps_truncated"] = report.is_cut_short(self, self._shown_steps)
        return result

    def __repr__(self) -> str:
        return f"<{report.title(self)}: {report.size_phrase(self)}>"
