"""Seeded choices that are the same on every machine."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

Item = TypeVar("Item")


class Dice:
    """Draws from `random()` alone, the one method whose stream Python promises never to change."""

    def __init__(self, seed: str) -> None:
        self._next = Random(seed).random

    def between(self, low: int, high: int) -> int:
        return low + int(self._next() * (high - low + 1))

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]

    def some(self, items: Iterable[Item], count: int) -> list[Item]:
        return sorted(items, key=lambda _: self._next())[:count]
