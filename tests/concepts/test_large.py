"""Spaces too large to list, checked by formula or by testing every subset with numpy."""

import tracemalloc
from random import Random

import numpy as np
import pytest

import conceptlab
from conceptlab.concepts import batches, counting
from conceptlab.concepts.bits import bits_of, union
from conceptlab.core.budget import Deadline


def one_positive(negatives, **options):
    """All ones is positive; the given rows of zeros and ones are negative."""
    negatives = np.asarray(negatives, int)
    labelled = np.column_stack([negatives, np.zeros(len(negatives), int)])
    return conceptlab.version_space(
        np.vstack([np.ones(labelled.shape[1], int), labelled]), **options
    )


def hitting(width, clauses):
    subsets = np.arange(1 << width)
    alive = np.ones(1 << width, bool)
    for clause in clauses:
        alive &= subsets & clause != 0
    return alive


def random_clauses(random, width):
    length = random.choice([2, 3, 5, width // 2, width - 3])
    number = random.choice([3, 8, 30, 200])
    return [sum(1 << n for n in random.sample(range(width), length)) for _ in range(number)]


def test_hausslers_case():
    space = one_positive(1 - np.eye(30, dtype=int).repeat(2, axis=1))
    assert (space.size, space.general.size) == (3**30, 2**30)
    assert space.vote([0] + [1] * 59).positive == 3**29
    assert space.ask().vote.positive == 3**29
    for g in [*space.general.first(10), *space.general.sample(3, seed=0)]:
        assert [bool(a) + bool(b) for a, b in zip(g.values[::2], g.values[1::2], strict=True)] == [
            1
        ] * 30
    for h in space.sample(3, seed=0):
        assert all(a or b for a, b in zip(h.values[::2], h.values[1::2], strict=True))


def test_a_long_chain_counts_as_fibonacci_says():
    space = one_positive(
        1 - np.eye(299, 300, dtype=int) - np.eye(299, 300, 1, dtype=int), budget=60
    )
    a, b = 1, 2
    for _ in range(300):
        a, b = b, a + b
    assert space.size == a


def test_a_wide_table_with_few_rows():
    space = one_positive([[0] * 2000 + [1] * 1000, [1] * 1000 + [0] * 2000], budget=60)
    assert space.size == 2**3000 - 2 * 2**1000 + 1
    assert space.general.size == 1000 + 1000 * 1000
    with pytest.raises(conceptlab.LimitError, match="size"):
        len(space)


@pytest.mark.parametrize("ordered_literals", [0, 500])
@pytest.mark.parametrize("table_literals", [0, 8, 28])
def test_every_way_of_counting_agrees(table_literals, ordered_literals, monkeypatch):
    monkeypatch.setattr(counting, "_MAX_ORDERED", ordered_literals)
    monkeypatch.setattr(counting, "MAX_LITERALS", table_literals)
    for seed in range(25):
        clauses = random_clauses(Random(seed), 14)
        count = counting.SetCounter(Deadline(60)).count(2**14 - 1, clauses)
        assert count.exact == hitting(14, clauses).sum()


def test_size_g_and_votes_at_sixteen_attributes():
    subsets = np.arange(1 << 16)
    for seed in range(12):
        clauses = random_clauses(Random(seed), 16)
        alive = hitting(16, clauses)
        minimal = alive.copy()
        for bit in range(16):
            minimal &= ~(alive[subsets ^ 1 << bit] & (subsets >> bit & 1 == 1))
        space = one_positive([[1 - (c >> n & 1) for n in range(16)] for c in clauses], budget=60)
        assert (space.size, space.general.size) == (alive.sum(), minimal.sum())
        masks = [sum(1 << n for n, v in enumerate(g.values) if v) for g in space.general]
        assert sorted(masks) == np.flatnonzero(minimal).tolist()
        assert all(g in space.general for g in space.general.sample(10, seed=0))
        instances = np.random.default_rng(seed).random((40, 16)) < 0.8
        for x, vote in zip(instances, space.classify(instances.astype(int)), strict=True):
            assert vote.positive == alive[subsets & ~(x @ (1 << np.arange(16))) == 0].sum()


class Countdown(Deadline):
    """A deadline that passes after so many looks, whatever the machine's speed."""

    def __init__(self, looks):
        self.looks = looks

    @property
    def passed(self):
        self.looks -= 1
        return self.looks < 0


def test_bounds_hold_wherever_the_budget_ends(monkeypatch):
    monkeypatch.setattr(counting, "MAX_LITERALS", 0)
    monkeypatch.setattr(counting, "_INSTANT_TABLE", 0)
    monkeypatch.setattr(counting, "_MAX_ORDERED", 0)
    inexact = 0
    for seed in range(60):
        clauses = random_clauses(Random(seed), 13)
        bounds = counting.SetCounter(Countdown(seed % 20)).count(2**13 - 1, clauses)
        assert 0 < bounds.low <= hitting(13, clauses).sum() <= bounds.high
        inexact += bounds.exact is None
    assert inexact > 20


def test_past_the_budget_what_is_known_is_marked():
    space = one_positive(np.random.default_rng(0).random((400, 120)) < 0.9, budget=0.2)
    with pytest.raises(conceptlab.BudgetError):
        _ = space.size
    data = space.to_json(limit=3)
    assert (data["size"], data["general_count"], data["complete"]) == (None, None, False)
    assert 2**110 < data["size_bounds"][0] < data["size_bounds"][1] < 2**120
    assert len(data["specific"][0]) == 120
    assert data["general"]
    assert all(g in space.general for g in data["general"])
    assert "Incomplete" in str(space)
    assert space.vote([1] * 120).verdict == "positive"
    assert space.vote([0] * 120).verdict == "negative"
    assert not space.ask().is_best
    assert all(h in space for h in space.sample(3, seed=0))


@pytest.mark.parametrize("seed", range(12))
def test_batches_count_as_testing_every_subset_does(seed, monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CELLS", 2**8)
    random = Random(seed)
    clauses = [
        sum(1 << n for n in random.sample(range(16), random.randint(2, 10)))
        for _ in range(random.choice([1, 7, 20, 60]))
    ]
    unused = 16 - union(clauses).bit_count()
    spread = [sum(1 << 5 * n for n in bits_of(clause)) for clause in clauses]
    count = batches.count_in_batches(spread, Deadline(60))
    assert count << unused == hitting(16, clauses).sum()


def test_batches_at_the_width_of_a_word():
    """Each block of three literals must be hit, unless the set has the literal that all share."""
    clauses = [1 << 56 | 7 << start for start in range(0, 54, 3)] + [7 << 54]
    assert batches.count_in_batches(clauses, Deadline(60)) == 2**56 + 3 * 7**18


def test_thousands_of_values_that_no_positive_narrows_take_little_memory():
    values = range(20_000)
    space = conceptlab.hypothesis_space({"a": values, "b": values}).add([0, 0], False)
    tracemalloc.start()
    first = space.first(2), space.specific.first(1), space.sample(1, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(map(repr, first[0])) == ["<?, 1>", "<?, 2>"]
    assert peak < 50e6


def test_a_dense_family_counts_the_same_in_batches_as_by_tables(monkeypatch):
    negatives = np.random.default_rng(0).random((70, 32)).argsort() > 5
    size = one_positive(negatives, budget=60).size
    monkeypatch.setattr(batches, "MAX_LITERALS", 0)
    assert one_positive(negatives, budget=60).size == size
