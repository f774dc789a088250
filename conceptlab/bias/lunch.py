"""No free lunch, by trying every target (Wolpert, 1996; Zhou, 1.4)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np

from conceptlab.bias.finding import Finding
from conceptlab.bias.learners import Labeller
from conceptlab.bias.setting import problem_over
from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.data import Data
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.cells.locating import point_of
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.choice import Choice
from conceptlab.core.errors import LimitError, OptionError
from conceptlab.core.phrases import counted
from conceptlab.core.table import ABSENT
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.plot import Plot, new_plot

MOST_INSTANCES, MOST_SEEN = 27, 12
_BLOCK = 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Lunch(Finding):
    """`targets[e]` counts the targets on which the learner gets e unseen instances wrong.

    An abstention is half an error, as a coin's guess would be. Instances are equally likely.
    """

    learner: str
    seen: int
    targets: dict[Fraction, int]

    @property
    def instances(self) -> int:
        return self.problem.universe.count

    @property
    def total_error(self) -> Fraction:
        """The off-training error, summed over all targets."""
        return sum((errors * n for errors, n in self.targets.items()), Fraction()) / self.instances

    @property
    def theorem(self) -> Fraction:
        """The total of every learner: 2^(|X| - 1) times the chance of an unseen instance."""
        return Fraction(2 ** (self.instances - 1) * (self.instances - self.seen), self.instances)

    def working(self) -> Iterator[Block]:
        yield Heading(f"Errors of {self.learner} on the unseen instances, target by target")
        yield Grid([[str(e), f"{n:,}"] for e, n in self.targets.items()], ["errors", "targets"])

    def answer(self) -> Iterator[Block]:
        size, unseen = self.instances, self.instances - self.seen
        mean = self.total_error * size / (unseen << size)
        yield Heading(f"No free lunch for {self.learner}")
        yield Grid(
            [
                ["Instances", f"{size:,}, of which {self.seen:,} seen"],
                ["Targets", f"{2**size:,}, all tried"],
                ["Summed error", f"{self.total_error} off the training set"],
                ["Theorem", f"2^{size - 1} × {unseen}/{size} = {self.theorem}, for every learner"],
            ]
        )
        yield Paragraph(f"On average it is wrong on {mean} of the unseen instances.")

    def picture(self) -> Plot:
        wrong = f"errors on the {counted(self.instances - self.seen, 'unseen instance')}"
        with new_plot(f"No free lunch for {self.learner}", wrong, "targets") as axes:
            axes.bar(list(map(float, self.targets)), list(self.targets.values()), width=0.4)
            axes.set_xticks(range(self.instances - self.seen + 1))
        return axes.figure

    def data(self) -> Data:
        return {
            "learner": self.learner,
            "instances": self.instances,
            "seen": self.seen,
            "total_error": str(self.total_error),
            "theorem": str(self.theorem),
            "targets_by_errors": {str(errors): n for errors, n in self.targets.items()},
        }


def no_free_lunch(learner: Any, domains: Any, seen: Any = None, **options: Any) -> Lunch:
    """`seen` is the training instances, or how many of them: the table's first, or the space's.

    >>> no_free_lunch("find-s", {"x": ["a", "b", "c"]}, seen=2).total_error
    Fraction(4, 3)
    """
    problem, learner = (
        Problem(problem_over(domains, options, keeps_rows=True).examples, Choice()),
        Labeller.of(learner),
    )
    universe = problem.universe
    universe.require(MOST_INSTANCES, "Trying every target")
    points = [universe.point(index) for index in _seen(problem, seen)]
    unseen = universe.codes[
        :, [x not in points for x in map(universe.point, range(universe.count))]
    ]
    halves = np.zeros(2 * unseen.shape[1] + 1, np.int64)
    for labelling in range(1 << len(points)):
        examples = [(x, bool(labelling >> n & 1)) for n, x in enumerate(points)]
        labels = learner.run(Rows.none(universe).demanding(examples), unseen)
        said = mask_of(np.array([label is not None for label in labels]))
        yes = mask_of(np.array([bool(label) for label in labels]))
        for start in range(0, 1 << len(labels), _BLOCK):
            targets = np.arange(start, min(start + _BLOCK, 1 << len(labels)), dtype=np.uint32)
            wrong = 2 * np.bitwise_count((targets ^ yes) & said) + len(labels) - said.bit_count()
            halves += np.bincount(wrong, minlength=len(halves))
    counts = {Fraction(twice, 2): n for twice, n in enumerate(halves.tolist()) if n}
    return Lunch(problem, learner.name, len(points), counts)


def _seen(problem: Problem, seen: Any) -> list[int]:
    universe = problem.universe
    is_count = seen is None or isinstance(seen, Integral)
    if not is_count and (isinstance(seen, str) or not isinstance(seen, Iterable)):
        raise OptionError(f"seen takes a whole number, or a list of instances, not {seen!r}.")
    points = [x for x, _ in problem.rows] if is_count else [point_of(universe, x) for x in seen]
    if not is_count and any(ABSENT in x for x in points):
        raise OptionError("Each seen instance needs a known value of every attribute.")
    indices = list(dict.fromkeys(universe.index(x) for x in points if ABSENT not in x))
    if is_count:
        usual = min(len(indices) or universe.count // 2, universe.count - 1, MOST_SEEN)
        indices = [*dict.fromkeys([*indices, *range(universe.count)])]
        indices = indices[: usual if seen is None else max(0, seen)]
    if not 0 < len(indices) < universe.count:
        raise OptionError(f"Some of the {universe.count} instances must be seen, and some not.")
    if len(indices) > MOST_SEEN:
        raise LimitError(f"The learner runs once for each labelling, so see {MOST_SEEN} at most.")
    return indices
