"""What a version space offers, whatever its language."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, Unpack

from conceptlab.concepts.asking import Query
from conceptlab.concepts.attributes import Attributes
from conceptlab.concepts.conflict import Conflict
from conceptlab.concepts.data import Data, boundary_data, examples_data
from conceptlab.concepts.hypothesis import Instance
from conceptlab.concepts.listing import Listing
from conceptlab.concepts.training import Examples
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import JSON_MEMBERS, LISTED_MEMBERS
from conceptlab.core.budget import Bounds
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table
from conceptlab.show.document import Block
from conceptlab.show.result import Result

if TYPE_CHECKING:  # loaded on demand, so that plain conjunctions start quickly
    from conceptlab.concepts.languages.answers.best import Best
    from conceptlab.concepts.languages.answers.problem import Problem
    from conceptlab.concepts.languages.answers.repair import Repair

_LARGEST_BOUND = 10**4000


class Side(Protocol):
    """S or G."""

    def listing(self, number: int) -> Listing: ...


class Space(Result):
    """An immutable set of hypotheses. `budget` is the seconds allowed for each hard question."""

    examples: Examples
    language: str
    tolerate: int
    budget: float

    @property
    @abstractmethod
    def problem(self) -> Problem: ...

    @property
    @abstractmethod
    def specific(self) -> Side: ...

    @property
    @abstractmethod
    def general(self) -> Side: ...

    @property
    @abstractmethod
    def size_bounds(self) -> Bounds | None: ...

    @property
    @abstractmethod
    def converged(self) -> bool: ...

    @property
    @abstractmethod
    def is_empty(self) -> bool | None: ...

    @property
    @abstractmethod
    def witness(self) -> Any: ...

    @property
    @abstractmethod
    def conflict(self) -> Conflict | None: ...

    @property
    @abstractmethod
    def best(self) -> Best: ...

    @property
    @abstractmethod
    def repair(self) -> Repair | None: ...

    @property
    @abstractmethod
    def is_settled(self) -> bool:
        """Whether every part of the answer was found within the budget."""

    @abstractmethod
    def first(self, number: int) -> list[Any]: ...

    @abstractmethod
    def sample(self, number: int = 1, seed: int | None = None) -> list[Any]: ...

    @abstractmethod
    def instances(self, rows: Any, **options: Unpack[TableOptions]) -> Table:
        """Read rows that have this space's attributes, matching columns by name."""

    @abstractmethod
    def classify(self, rows: Any, **options: Unpack[TableOptions]) -> Sequence[Vote | Verdict]:
        """A vote on each row of a table, or just a verdict where members cannot be counted."""

    @abstractmethod
    def ask(self) -> Query | None:
        """The instance that splits the members most evenly, or None if none splits them."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What the language makes of the table."""

    @abstractmethod
    def answer(self, limit: int = LISTED_MEMBERS) -> Iterator[Block]: ...

    @abstractmethod
    def _over(self, examples: Examples) -> Self:
        """The same question, put to other examples."""

    @abstractmethod
    def _own_data(self, steps: bool, limit: int) -> Data: ...

    @property
    def attributes(self) -> Attributes:
        return self.examples.attributes

    @property
    def exact_size(self) -> int | None:
        return None if self.size_bounds is None else self.size_bounds.exact

    @property
    def _shown_repair(self) -> Repair | None:
        return self.repair

    def add(self, instance: Instance, positive: object) -> Self:
        """The space left after one more example, labelled True, False or as in the table."""
        return self._over(self.examples.with_example(instance, positive))

    def search(self, covering: Iterable[Instance] = (), excluding: Iterable[Instance] = ()) -> Self:
        """The space left when some instances are added as positive, and others as negative."""
        examples = self.examples
        for positive, instances in ((True, covering), (False, excluding)):
            for instance in instances:
                examples = examples.with_example(instance, positive)
        return self._over(examples)

    def to_json(self, steps: bool = False, limit: int = JSON_MEMBERS) -> Data:
        data, size, conflict = examples_data(self.examples), self.size_bounds, self.conflict
        if self.tolerate:
            data |= dict.fromkeys(("specific", "specific_count", "general", "general_count"))
        else:
            data |= boundary_data("specific", self.specific.listing(limit))
            data |= boundary_data("general", self.general.listing(limit))
        data |= {
            "size": self.exact_size,
            "converged": self.converged,
            "language": self.language,
            "tolerate": self.tolerate,
            "consistent": None if self.is_empty is None else not self.is_empty,
            "witness": None if self.witness is None else str(self.witness),
            "complete": self.is_settled,
            "emptied_at": conflict and conflict.emptied_at,
            "conflict": conflict and list(conflict.rows),
        }
        if size is not None and size.exact is None:
            data["size_bounds"] = [size.low, size.high if size.high < _LARGEST_BOUND else None]
        if self._shown_repair is not None:
            data |= self._shown_repair.data()
        return data | self._own_data(steps, limit)
