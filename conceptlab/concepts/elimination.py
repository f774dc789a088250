"""Candidate elimination, one row at a time (Mitchell, table 2.5).

Each step's S and G come from the same code as the final answer. The changes are read off by
asking the new boundaries about the old members, so the reasons cannot drift from the result.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import chain, islice, product

from conceptlab.concepts.constraints import Constraints
from conceptlab.concepts.hypothesis import Hypothesis, Values
from conceptlab.concepts.members import Consistent
from conceptlab.concepts.sets import HypothesisSet
from conceptlab.concepts.training import Examples
from conceptlab.concepts.wording import LISTED_MEMBERS, hypotheses, row_title
from conceptlab.show.document import Grid, Heading
from conceptlab.show.html import for_notebook

EXPLAINED_MEMBERS = 50
_EXPLAINED_SPECIALISATIONS = 200


class Reason(StrEnum):
    MISSES_POSITIVE = "does not cover this positive"
    COVERS_NEGATIVE = "covers this negative"
    NOT_ABOVE_S = "not more general than any member of S"
    NOT_BELOW_G = "not more specific than any member of G"
    WITHIN_G = "more specific than another member of G"
    BEYOND_S = "more general than another member of S"


@dataclass(frozen=True)
class Change:
    """A member leaves S or G. Of the candidates to replace it, some are kept and some dropped."""

    boundary: str
    hypothesis: Hypothesis
    reason: Reason
    kept: tuple[Hypothesis, ...] = ()
    dropped: tuple[tuple[Hypothesis, Reason], ...] = ()
    is_complete: bool = True


@dataclass(frozen=True, eq=False)
class Step:
    """One row, counted from 1, with the version spaces before and after it."""

    row: int
    instance: Values
    positive: bool | None
    before: Consistent
    after: Consistent

    @property
    def specific(self) -> HypothesisSet:
        return self.after.specific

    @property
    def general(self) -> HypothesisSet:
        return self.after.general

    @property
    def size(self) -> int | None:
        """None if the budget did not allow a count."""
        return self.after.size_bounds.exact

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """What became of each old member, among the first EXPLAINED_MEMBERS of S and of G."""
        s_leaving = self._leaving(self.before.specific)
        g_leaving = self._leaving(self.before.general)
        if self.positive:
            removed = [Change("G", g, Reason.MISSES_POSITIVE) for g in g_leaving]
            return (*removed, *map(self._generalised, s_leaving))
        removed = [Change("S", s, Reason.COVERS_NEGATIVE) for s in s_leaving]
        return (*removed, *map(self._specialised, g_leaving))

    def _repr_html_(self) -> str:
        sides = (
            side.listing(LISTED_MEMBERS).rows(side.title) for side in (self.specific, self.general)
        )
        grid = Grid([*chain(*sides), ["Left", hypotheses(self.after.size_bounds)]])
        return for_notebook([Heading(row_title(self.row, self.instance, self.positive)), grid])

    def _leaving(self, boundary: HypothesisSet) -> list[Hypothesis]:
        return [h for h in boundary.first(EXPLAINED_MEMBERS) if h not in self.after]

    def _generalised(self, s: Hypothesis) -> Change:
        domains = self.after.constraints.examples.attributes.domains
        candidates = [s.generalised_to(self.instance)]
        if s.values is None:
            candidates = list(islice(_fillings(candidates[0], domains), EXPLAINED_MEMBERS + 1))
        return self._change("S", s, candidates, EXPLAINED_MEMBERS)

    def _specialised(self, g: Hypothesis) -> Change:
        domains = self.after.constraints.examples.attributes.domains
        narrower = g.specialisations(domains, excluding=self.instance)
        candidates = list(islice(narrower, _EXPLAINED_SPECIALISATIONS + 1))
        return self._change("G", g, candidates, _EXPLAINED_SPECIALISATIONS)

    def _change(
        self, name: str, old: Hypothesis, candidates: Sequence[Hypothesis], most: int
    ) -> Change:
        boundary, reason, inconsistent, redundant = (
            (self.after.specific, Reason.MISSES_POSITIVE, Reason.NOT_BELOW_G, Reason.BEYOND_S)
            if name == "S"
            else (self.after.general, Reason.COVERS_NEGATIVE, Reason.NOT_ABOVE_S, Reason.WITHIN_G)
        )
        kept = tuple(h for h in candidates[:most] if h in boundary)
        dropped = tuple(
            (h, redundant if h in self.after else inconsistent)
            for h in candidates[:most]
            if h not in kept
        )
        return Change(name, old, reason, kept, dropped, len(candidates) <= most)


def _fillings(h: Hypothesis, domains: Mapping[str, Sequence[str]]) -> Iterator[Hypothesis]:
    pairs = zip(h.values or (), domains.values(), strict=True)
    choices = [(value,) if value or not domain else domain for value, domain in pairs]
    return (Hypothesis(h.attributes, values) for values in product(*choices))


def eliminate_candidates(examples: Examples, budget: float) -> Iterator[Step]:
    """Yield a step for each row, until the rows or the hypotheses run out."""
    before = Consistent(Constraints(examples.take(slice(0))), budget)
    for row in range(len(examples)):
        after = Consistent(Constraints(examples.take(slice(row + 1))), budget)
        yield Step(row + 1, examples.instance(row), examples.label(row), before, after)
        if not after:
            return
        before = after
