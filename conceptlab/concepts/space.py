"""The version space: every conjunction that is consistent with the examples (Mitchell, 2.5)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, Unpack, overload

from conceptlab.concepts import data, report
from conceptlab.concepts.asking import Query, best_query
from conceptlab.concepts.attributes import Attributes
from conceptlab.concepts.conflict import Conflict, find_conflict
from conceptlab.concepts.constraints import Constraints
from conceptlab.concepts.elimination import Step, eliminate_candidates
from conceptlab.concepts.hypothesis import Instance
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.lattice import space_picture
from conceptlab.concepts.members import Consistent
from conceptlab.concepts.training import Examples
from conceptlab.concepts.voting import Vote, votes_on
from conceptlab.concepts.wording import JSON_MEMBERS, LISTED_MEMBERS, WORKED_ROWS
from conceptlab.core.budget import DEFAULT_BUDGET, Deadline
from conceptlab.core.reading.instances import read_instances
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table
from conceptlab.show.document import Block
from conceptlab.show.dot import Graph
from conceptlab.show.result import Result

if TYPE_CHECKING:  # loaded on demand, so that plain conjunctions start quickly
    from conceptlab.concepts.languages.repair import Repair
    from conceptlab.concepts.languages.space import LanguageSpace


class VersionSpace(Consistent, Result):
    """An immutable set of hypotheses. `budget` is the seconds allowed for each hard question."""

    language, tolerate = "conjunctions", 0

    def __init__(self, examples: Examples, budget: float = DEFAULT_BUDGET) -> None:
        super().__init__(Constraints(examples), budget)
        self.examples = examples

    @property
    def attributes(self) -> Attributes:
        return self.examples.attributes

    @cached_property
    def conflict(self) -> Conflict | None:
        """Why the space is empty, or None if it is not."""
        return None if self else find_conflict(self.examples)

    @cached_property
    def repair(self) -> Repair | None:
        """How to revive an empty space; None if it is not empty, or a column is past the limit."""
        if self:
            return None
        from conceptlab.concepts.languages.problem import MOST_PLAIN_VALUES, Problem
        from conceptlab.concepts.languages.repair import Repair

        is_past_limit = max(map(len, self.attributes.values)) > MOST_PLAIN_VALUES
        return None if is_past_limit else Repair(Problem(self.examples, Choice()), self.budget)

    def add(self, instance: Instance, positive: object) -> VersionSpace:
        """The space left after one more example, labelled True, False or as in the table."""
        return VersionSpace(self.examples.with_example(instance, positive), self.budget)

    def search(
        self, covering: Iterable[Instance] = (), excluding: Iterable[Instance] = ()
    ) -> VersionSpace:
        """The members that cover some instances and exclude others."""
        examples = self.examples
        for positive, instances in ((True, covering), (False, excluding)):
            for instance in instances:
                examples = examples.with_example(instance, positive)
        return VersionSpace(examples, self.budget)

    def vote(self, instance: Instance) -> Vote:
        """How the members classify an instance; a value never seen is covered only by ?."""
        columns = self.attributes.columns_of(instance, self.attributes.values)
        return votes_on(self, self.attributes.stacked([column.codes for column in columns]))[0]

    def instances(self, rows: Any, **options: Unpack[TableOptions]) -> Table:
        """Read rows that have this space's attributes, matching columns by name."""
        return read_instances(rows, self.attributes.domains, self.examples.table, **options)

    def classify(self, rows: Any, **options: Unpack[TableOptions]) -> list[Vote]:
        """A vote on each row of a table."""
        columns = self.instances(rows, **options).attributes
        return votes_on(self, self.attributes.stacked([c.categorical().codes for c in columns]))

    def ask(self) -> Query | None:
        """The instance that splits the members most evenly, or None if none splits them."""
        return best_query(self)

    def steps(self) -> Iterator[Step]:
        """Candidate elimination's step for each row, lazily, until the space is empty.

        Each step is built from the rows so far, so all of them take quadratic time.
        """
        return eliminate_candidates(self.examples, self.budget)

    @cached_property
    def _shown_steps(self) -> list[Step]:
        """The steps that a reader could use and that one budget affords."""
        deadline, shown = Deadline(self.budget), []
        for step in islice(eliminate_candidates(self.examples, self.budget / 3), WORKED_ROWS):
            shown.append(step)
            settled = step.after.size_bounds.exact, step.after.general.size_bounds.exact
            _ = step.changes  # worked out now, so that it counts against the budget
            if deadline.passed or None in settled:
                break
        return shown

    @property
    def _step_count(self) -> int:
        return self.conflict.emptied_at if self.conflict else len(self.examples)

    @property
    def is_settled(self) -> bool:
        """Whether the size and G's size were both found within the budget."""
        return None not in (self.size_bounds.exact, self.general.size_bounds.exact)

    def answer(self, limit: int = LISTED_MEMBERS) -> Iterator[Block]:
        yield from report.answer_blocks(self, self.conflict, limit)
        if self.repair is not None:
            yield from self.repair.blocks()

    def working(self) -> Iterator[Block]:
        start = VersionSpace(self.examples.take(slice(0)), self.budget)
        return report.working_blocks(self._shown_steps, start, self._step_count)

    def picture(self) -> Graph:
        return space_picture(self, self.conflict)

    def to_json(self, steps: bool = False, limit: int = JSON_MEMBERS) -> dict[str, Any]:
        result = data.examples_data(self.examples) | data.space_data(self, limit)
        result["hypothesis_count"] = self.attributes.hypothesis_count
        result["complete"] = self.is_settled
        result["emptied_at"] = self.conflict and self.conflict.emptied_at
        result["conflict"] = self.conflict and list(self.conflict.rows)
        result |= {"language": self.language, "tolerate": 0, "consistent": bool(self)}
        result |= {} if self.repair is None else self.repair.data()
        if steps:
            result["steps"] = [data.step_data(step, limit) for step in self._shown_steps]
            result["steps_truncated"] = len(self._shown_steps) < self._step_count
        return result


def space_of(
    examples: Examples, choice: Choice, tolerate: int | None, budget: float
) -> VersionSpace | LanguageSpace:
    """Consistent conjunctions have searches of their own, which are faster."""
    if choice.is_plain and tolerate in (None, 0):
        return VersionSpace(examples, budget)
    from conceptlab.concepts.languages.problem import Problem
    from conceptlab.concepts.languages.space import LanguageSpace

    return LanguageSpace(Problem(examples, choice), 0 if tolerate is None else tolerate, budget)


@overload
def version_space(
    table: Any, *, budget: float = ..., **options: Unpack[TableOptions]
) -> VersionSpace: ...


@overload
def version_space(
    table: Any,
    *,
    language: Any = ...,
    tolerate: int = ...,
    hierarchy: Any = ...,
    budget: float = ...,
    **options: Unpack[TableOptions],
) -> VersionSpace | LanguageSpace: ...


def version_space(
    table: Any,
    *,
    language: Any = None,
    tolerate: int = 0,
    hierarchy: Any = None,
    budget: float = DEFAULT_BUDGET,
    **options: Unpack[TableOptions],
) -> VersionSpace | LanguageSpace:
    """Run candidate elimination on a table, or on anything that read_table takes.

    `language` is a name, a dict of names by column, a list of these, or a `Language`.

    >>> space = version_space("enjoysport")
    >>> space.specific, space.size
    ({<Sunny, Warm, ?, Strong, ?, ?>}, 6)
    >>> version_space("enjoysport", language="value-sets").general
    {Sky != Rainy; AirTemp = Warm}
    """
    choice = Choice.of(language, hierarchy)
    return space_of(Examples.read(table, **options), choice, tolerate, budget)


Domains = Mapping[str, Iterable[object]] | Table | str


@overload
def hypothesis_space(domains: Domains, *, budget: float = ...) -> VersionSpace: ...


@overload
def hypothesis_space(
    domains: Domains,
    *,
    language: Any = ...,
    tolerate: int = ...,
    hierarchy: Any = ...,
    budget: float = ...,
) -> VersionSpace | LanguageSpace: ...


def hypothesis_space(
    domains: Domains,
    *,
    language: Any = None,
    tolerate: int = 0,
    hierarchy: Any = None,
    budget: float = DEFAULT_BUDGET,
) -> VersionSpace | LanguageSpace:
    """Every hypothesis over some domains, or over a table's: the space before any example.

    >>> hypothesis_space({"Sky": ["Sunny", "Rainy"], "Wind": ["Strong", "Weak"]}).size
    10
    """
    return space_of(Examples.none_over(domains), Choice.of(language, hierarchy), tolerate, budget)
