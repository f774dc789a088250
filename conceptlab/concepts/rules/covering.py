"""Sequential covering: learn one rule, remove what it covers, and repeat (Mitchell, table 10.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from conceptlab.concepts.bits import irredundant, mask_of
from conceptlab.concepts.rules.conditions import Condition, Places, meeting
from conceptlab.concepts.rules.offers import Offer, Tallier
from conceptlab.core.table import Flags

Conditions = tuple[Condition, ...]
_FAILURES_ALLOWED, _GROWING_SHARE = 5, 2 / 3


@dataclass(frozen=True)
class Round:
    """How one rule was found: the rows left before it, how it grew, and what of it was kept."""

    positives: int
    negatives: int
    grown: tuple[Offer, ...]
    conditions: Conditions


@dataclass(frozen=True, eq=False)
class Covering:
    """Rules for the rows that `labels` marks, against the others among `rows`."""

    counter: Tallier
    labels: Flags
    rows: Places

    def covered(self, conditions: Sequence[Condition], rows: Places) -> Places:
        return meeting(conditions, self.counter.columns, rows)

    def _tally(self, rows: Places) -> tuple[int, int]:
        positives = int(np.count_nonzero(self.labels[rows]))
        return positives, len(rows) - positives

    def _without(self, rows: Places, conditions: Conditions) -> Places:
        """Covered negatives stay, so that later rules gain nothing by covering them again."""
        is_done = np.zeros_like(self.labels)
        is_done[self.covered(conditions, rows)] = True
        return rows[~(is_done & self.labels)[rows]]

    def _grow(self, rows: Places, grown: tuple[Offer, ...] = ()) -> tuple[Offer, ...]:
        """Add the condition with the best gain until no negative is covered (table 10.2)."""
        rows = self.covered([offer.condition for offer in grown], rows)
        while not self.labels[rows].all() and (best := self.counter.offers(rows, self.labels, 1)):
            grown, rows = (*grown, *best), self.covered([best[0].condition], rows)
        return grown

    def exactly(self, beam: int) -> Iterator[Round]:
        """Rules that cover no negative, where that can be. Each is the best of `beam` starts."""
        left = self.rows
        while (tally := self._tally(left))[0]:
            starts = self.counter.offers(left, self.labels, beam)
            grown = [self._grow(left, (start,)) for start in starts] or [()]
            rounds = [Round(*tally, path, self._trimmed(path, left)) for path in grown]
            best = max(rounds, key=lambda found: self._merit(found.conditions, left))
            positives, negatives = self._tally(self.covered(best.conditions, left))
            if positives > negatives:
                yield best
            left = self._without(left, best.conditions)

    def _merit(self, conditions: Conditions, rows: Places) -> tuple[float, int, int]:
        positives, negatives = self._tally(self.covered(conditions, rows))
        return positives / (positives + negatives), positives, -len(conditions)

    def _trimmed(self, grown: Sequence[Offer], rows: Places) -> Conditions:
        """Drop each condition whose negatives the others shut out."""
        negatives = rows[~self.labels[rows]]
        latest_first = [offer.condition for offer in reversed(grown)]
        fails = [mask_of(~c.holds(self.counter.columns, negatives)) for c in latest_first]
        return tuple(latest_first[place] for place in reversed(irredundant(fails)))

    def with_pruning(self, random: np.random.Generator) -> Iterator[Round]:
        """Grow on two thirds of the rows, and cut back on the rest (IREP: Cohen, 1995)."""
        left, failures = self.rows, 0
        while (tally := self._tally(left))[0] and failures < _FAILURES_ALLOWED:
            is_growing = random.random(len(left)) < _GROWING_SHARE
            grown = self._grow(left[is_growing])
            grown = grown[: self._best_length(grown, left[~is_growing])]
            failures = 0 if grown else failures + 1
            if grown:
                yield (found := Round(*tally, grown, self._trimmed(grown, left)))
                left = self._without(left, found.conditions)

    def _best_length(self, grown: Sequence[Offer], held_out: Places) -> int:
        """The start with the best Laplace accuracy, if it is right more often than by chance."""
        best, best_length = 0.0, 0
        for length, offer in enumerate(grown, 1):
            held_out = self.covered([offer.condition], held_out)
            right, wrong = self._tally(held_out)
            accuracy = (right + 1) / (right + wrong + 2)
            if accuracy > best and right - wrong > len(held_out) ** 0.5:
                best, best_length = accuracy, length
        return best_length

    def needed(self, rounds: Sequence[Round]) -> list[Round]:
        """Drop each rule, smallest first, whose positives the others cover."""
        positives = self.rows[self.labels[self.rows]]
        covered = [self.covered(found.conditions, positives) for found in rounds]
        order = sorted(range(len(rounds)), key=lambda place: len(covered[place]))[::-1]
        masks = [mask_of(np.isin(positives, covered[place], kind="table")) for place in order]
        return [rounds[place] for place in sorted(order[n] for n in irredundant(masks))]
