"""A version space in any language, with or without tolerance of errors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Unpack

from conceptlab.concepts.hypothesis import Instance
from conceptlab.concepts.languages import report
from conceptlab.concepts.languages.census import gathered
from conceptlab.concepts.languages.locating import one_row, read_rows
from conceptlab.concepts.languages.pictures import space_picture
from conceptlab.concepts.languages.solutions import Solutions
from conceptlab.concepts.languages.steps import Step, steps_of
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import JSON_MEMBERS, LISTED_MEMBERS, WORKED_ROWS
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table
from conceptlab.show.document import Block
from conceptlab.show.result import Picture, Result


class LanguageSpace(Solutions, Result):
    """An immutable set of hypotheses: those of a language with at most `tolerate` errors."""

    @property
    def language(self) -> str:
        return self.problem.choice.name

    def add(self, instance: Instance, positive: object) -> "LanguageSpace":
        """The space left after one more example, labelled True, False or as in the table."""
        examples = self.problem.examples.with_example(instance, positive)
        return LanguageSpace(replace(self.problem, examples=examples), self.tolerate, self.budget)

    def instances(self, rows: Any, **options: Unpack[TableOptions]) -> Table:
        """Read rows that have this space's attributes, matching columns by name."""
        return read_rows(self.universe, rows, self.problem.examples.table, **options)

    def classify(self, rows: Any, **options: Unpack[TableOptions]) -> list[Vote | Verdict]:
        """A vote on each row of a table, or just a verdict where members cannot be counted."""
        return self.votes(self.engine.locate(self.instances(rows, **options)))

    def vote(self, instance: Instance) -> Vote | Verdict:
        return self.votes(self.engine.locate(one_row(self.universe, instance)))[0]

    def steps(self) -> Iterator[Step]:
        """Candidate elimination's S and G after each row, lazily, within one budget."""
        return islice(steps_of(self), 1, None)

    @cached_property
    def _shown_steps(self) -> list[Step]:
        return gathered(islice(steps_of(self), WORKED_ROWS + 1))[0]

    @property
    def is_settled(self) -> bool:
        """Whether every part of the answer was found within the budget."""
        return report.is_settled(self)

    def answer(self, limit: int = LISTED_MEMBERS) -> Iterator[Block]:
        return report.answer_blocks(self, limit)

    def working(self) -> Iterator[Block]:
        return report.working_blocks(self, self._shown_steps)

    def picture(self) -> Picture:
        return space_picture(self)

    def to_json(self, steps: bool = False, limit: int = JSON_MEMBERS) -> dict[str, Any]:
        result = report.space_data(self, limit)
        if steps:
            result["steps"] = [report.step_data(step, limit) for step in self._shown_steps[1:]]
            result["steps_truncated"] = report.is_cut_short(self, self._shown_steps)
        return result

    def __repr__(self) -> str:
        return f"<{report.title(self)}: {report.size_phrase(self)}>"
