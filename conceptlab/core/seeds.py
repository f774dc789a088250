"""Python's random generator, from a user's seed."""

from numbers import Integral
from random import Random

from conceptlab.core.errors import OptionError


def seeded(seed: object) -> Random:
    """`Random` itself refuses numpy's whole numbers."""
    if seed is not None and not isinstance(seed, Integral):
        raise OptionError(f"--seed takes a whole number, not {seed!r}.")
    return Random(None if seed is None else int(seed))
