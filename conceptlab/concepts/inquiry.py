"""A version space together with the further questions that were put to it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from conceptlab.concepts import data, report
from conceptlab.concepts.any_space import Space
from conceptlab.concepts.asking import Query
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import written
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import Table
from conceptlab.show.document import Block, Bullets, Heading, Paragraph
from conceptlab.show.pictures import Picture
from conceptlab.show.result import Result
from conceptlab.show.stage import Stage


@dataclass(frozen=True, eq=False)
class Inquiry(Result):
    """List up to `limit` members, vote on `instances`, ask, and draw `samples` members."""

    space: Space
    limit: int
    instances: Table | None = None
    asks: bool = False
    samples: int = 0
    seed: int = 0

    @cached_property
    def votes(self) -> Sequence[Vote | Verdict]:
        return [] if self.instances is None else self.space.classify(self.instances)

    @cached_property
    def _queries(self) -> list[Query | None]:
        """Empty if the budget ended before any instance was found to divide the members."""
        with suppress(BudgetError):
            return [self.space.ask() if self.asks else None]
        return []

    @property
    def query(self) -> Query | None:
        return next(iter(self._queries), None)

    @cached_property
    def sample(self) -> list[Any] | None:
        """None if a uniform draw would need a count that the budget did not allow."""
        with suppress(BudgetError):
            return self.space.sample(self.samples, self.seed) if self.space and self.samples else []
        return None

    @property
    def is_settled(self) -> bool:
        """Whether every question got its exact answer within the budget."""
        is_best = any(query is None or query.is_best for query in self._queries)
        exact_votes = all(vote.is_exact for vote in self.votes)
        return self.space.is_settled and exact_votes and is_best and self.sample is not None

    def answer(self) -> Iterator[Block]:
        yield from self.space.answer(self.limit)
        if self.instances is not None:
            yield from report.vote_blocks(self.instances, self.votes)
        if self.asks and self._queries:
            yield from report.query_blocks(self.query, bool(self.space.tolerate))
        elif self.asks:
            yield Heading("No instance to ask about was found within the budget.")
        if self.samples:
            yield Heading("A uniform sample")
            yield Bullets([written(h) for h in self.sample or ()])
            if not self.sample:
                yield Paragraph(
                    "(none)" if self.sample == [] else "Incomplete: the budget ended first."
                )

    def working(self) -> Iterable[Block]:
        return self.space.working()

    def picture(self) -> Picture:
        return self.space.picture()

    def stage(self) -> Stage | None:
        return self.space.stage()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        result = self.space.to_json(steps, self.limit) | {"complete": self.is_settled}
        if self.instances is not None:
            result["votes"] = [data.vote_data(vote) for vote in self.votes]
        if self.asks:
            result["ask"] = data.query_data(self.query)
        if self.samples:
            result["sample"] = self.sample and data.hypotheses_data(self.sample)
        return result
