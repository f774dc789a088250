"""Work on many rows: in shards for the threads, each in blocks that stay in the cache."""

from collections.abc import Callable, Sequence
from typing import Any

from conceptlab.core.threads import in_threads

_BLOCK_CELLS, _LEAST_ROWS = 2**15, 512
_SHARD_CELLS, _MOST_SHARDS = 500_000, 8


def over_shards(work: Callable[[Sequence[slice]], Any], rows: int, width: int) -> list[Any]:
    """The shards do not depend on the number of cores, so neither does a sum's rounding."""
    height = max(_BLOCK_CELLS // max(width, 1), _LEAST_ROWS, 2 * width)
    blocks = [slice(top, min(top + height, rows)) for top in range(0, rows, height)]
    count = max(1, min(rows * width // _SHARD_CELLS, _MOST_SHARDS, len(blocks)))
    return in_threads(work, (blocks[first::count] for first in range(count)), count > 1)
