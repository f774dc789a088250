"""Grouping a numeric column into ranges, whose names let any later number find its own."""

import numpy as np

from conceptlab.core.reading.matching import range_names
from conceptlab.core.table import ABSENT, Categorical, Column, Numeric, code_type


def binned(column: Column, bins: int) -> Column:
    """Ranges that hold about as many rows each, cut between neighbouring numbers.

    >>> binned(Numeric("age", np.array([1.0, 2, 3, 4, 5, 9])), 3).values
    ('up to 2.5', '2.5 to 4.5', 'above 4.5')
    """
    if not isinstance(column, Numeric):
        return column
    numbers, counts = np.unique(column.numbers[~column.missing], return_counts=True)
    if len(numbers) < 2 or (len(numbers) <= bins and not (numbers % 1).any()):
        return column.categorical() if len(numbers) else column
    running = counts.cumsum()
    lasts = np.abs(running[:-1, None] - running[-1] * np.arange(1, bins) / bins).argmin(axis=0)
    lasts = np.unique(lasts) if len(numbers) > bins else np.arange(len(numbers) - 1)
    cuts = [between(*numbers[last : last + 2].tolist()) for last in lasts]
    codes = np.where(column.missing, ABSENT, np.searchsorted(cuts, column.numbers))
    return Categorical(column.name, range_names(cuts), codes.astype(code_type(bins)), declared=True)


def between(low: float, high: float) -> float:
    """The midpoint, in as few digits as will keep it between."""
    rounded = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(4, 18))
    return next((cut for cut in rounded if low < cut < high), float(low))
