"""Small tables for exercises, and whether one test clearly wins on them."""

from collections.abc import Sequence
from itertools import product

from conceptlab.core.table import Table
from conceptlab.marking.dice import Dice
from conceptlab.marking.stories import story, table_of
from trees.marking.places import TIE, Place, winners

# No sum of small logarithms or fractions falls on this, so rounding cannot sway a machine.
_CLEAR_LEAD = 0.02003


def fresh_table(dice: Dice, arities: Sequence[int], size: int, repeats: bool) -> Table | None:
    """None unless both classes are common, and each value comes at least twice."""
    target, domains = story(dice, arities)
    rows = dice.some(list(product(*domains.values())) * (1 + repeats), size)
    labels = {row: dice.pick([True, False]) for row in rows}
    cells = [value for row in rows for value in row]
    is_varied = all(cells.count(value) > 1 for values in domains.values() for value in values)
    if not (is_varied and 3 <= sum(labels[row] for row in rows) <= size - 3):
        return None
    return table_of(target, domains, rows, [labels[row] for row in rows])


def is_clear(place: Place, measure: str) -> bool:
    """Whether one column wins by more than rounding, whichever book's rule is followed."""
    splits = list(place.best_splits(measure == "gini").values())
    best = winners(splits, measure)[0]
    rest = max((split.merit(measure) for split in splits if split is not best), default=0)
    is_above_average = best.gain >= sum(split.gain for split in splits) / len(splits) - TIE
    return best.merit(measure) > rest + _CLEAR_LEAD and (measure != "ratio" or is_above_average)
