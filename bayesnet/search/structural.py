"""Searching for a structure, and doing so again inside EM if cells are missing (Friedman, 1998)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from bayesnet.entries import Array
from bayesnet.learning.distributions import weighted_log
from bayesnet.learning.expectation import Examiner
from bayesnet.learning.loop import Effort, Run, climb_from, near_best
from bayesnet.learning.observations import Observations
from bayesnet.learning.parameters import Task
from bayesnet.learning.priors import BDeu
from bayesnet.search.moves import Found, Graph, Move
from bayesnet.search.scores import Score, Scorer
from conceptlab.core.progress import Progress
from conceptlab.core.table import ABSENT, Floats

_DRAWN_CELLS, _MOST_DRAWS, _MOST_ROUNDS, _FAILED_ROUNDS = 1_000_000, 100, 50, 2
_ROUGH_TOLERANCE, _ROUGH_ITERATIONS = 1e-6, 50


class Round(NamedTuple):
    """The moves of one search, and the score on the observed cells of the graph that they gave."""

    moves: Sequence[Move]
    score: float


@dataclass(frozen=True, eq=False)
class Search:
    """`improve` searches complete rows from a graph, and `task_for` poses that graph's tables."""

    method: str
    score: Score
    improve: Callable[[Scorer, Graph], Found]
    task_for: Callable[[Graph], Task]
    effort: Effort

    def run(
        self, observations: Observations, start: Graph
    ) -> tuple[Graph, list[Round], Array | None]:
        """The best graph, the rounds that led to it, and any tables that EM has found for it."""
        rows, weights, _ = observations.distinct
        if observations.is_complete:
            found = self.improve(scorer := self._scorer(observations, rows, weights), start)
            return found.graph, [Round(found.moves, scorer.structure(found.graph))], None
        *_, (graph, _, entries) = kept = list(self._structural_em(observations, start))
        return graph, [each for _, each, _ in kept], entries

    def _scorer(self, observations: Observations, rows: Array, weights: Floats) -> Scorer:
        sizes = np.array([len(own) for own in observations.states.values()])
        return Scorer(rows, weights, sizes, self.score)

    def _structural_em(
        self, rows: Observations, graph: Graph
    ) -> Iterator[tuple[Graph, Round, Array]]:
        """Complete the rows by drawing from their posteriors, search those, and refit by EM.

        The draws only propose. A graph is kept if it scores higher on what was observed.
        """
        generator, progress = (
            np.random.default_rng(self.effort.seed),
            Progress(self.effort.progress),
        )
        task, failures = self._smoothed(graph), 0
        run = near_best(task.runs(self._rough))[0]
        best = observed_score(task, run, self.score)
        yield graph, Round((), best), run.parameters
        for number in range(1, _MOST_ROUNDS + 1):
            drawn, weights = _completed(task, run.parameters, generator)
            found = self.improve(self._scorer(rows, drawn, weights), graph)
            if found.graph != graph:
                proposed, refit = self._refit(found.graph, drawn, weights)
                # A tree is asked for, so the first is kept even if it fits no better than none.
                is_first_tree = number == 1 and self.method != "hill-climbing"
                if (score := observed_score(proposed, refit, self.score)) > best or is_first_tree:
                    graph, task, run, best, failures = found.graph, proposed, refit, score, -1
                    yield graph, Round(found.moves, best), run.parameters
            progress.tell(f"structural EM, round {number}: score {best:,.2f}")
            if (failures := failures + 1) == _FAILED_ROUNDS:
                return

    @property
    def _rough(self) -> Effort:
        return replace(self.effort, max_iterations=_ROUGH_ITERATIONS, tolerance=_ROUGH_TOLERANCE)

    def _smoothed(self, graph: Graph) -> Task:
        """A zero in one round's tables would rule out that combination in all later draws."""
        return replace(self.task_for(graph), prior=BDeu(1))

    def _refit(self, graph: Graph, drawn: Array, weights: Floats) -> tuple[Task, Run]:
        task = self._smoothed(graph)
        complete = Observations(task.observations.states, drawn.T, weights)
        problem = task.problem(exact=False)
        start = problem.maximise(replace(task, observations=complete).plain_counts())
        return task, climb_from(problem, [start], self._rough)[0]


def _completed(task: Task, entries: Array, generator: np.random.Generator) -> tuple[Array, Floats]:
    """Each complete row, and several draws for each other, sharing its weight."""
    rows, weights, _ = task.observations.distinct
    has_gaps, count = rows.min(axis=1) == ABSENT, np.count_nonzero(task.observations.weights)
    each = np.clip(_DRAWN_CELLS / (count * rows.shape[1]), 2, _MOST_DRAWS)
    copies = np.where(has_gaps, np.ceil(each * count * weights / weights.sum()), 1).astype(int)
    rows = rows.repeat(copies, axis=0)
    draws = generator.random(rows.shape)
    Examiner(task.network, rows, np.ones(rows.shape[1], bool)).examine(entries, rows, draws=draws)
    return np.where(rows == ABSENT, draws, rows).astype(np.int32), (weights / copies).repeat(copies)


def observed_score(task: Task, run: Run, score: Score) -> float:
    """The score of the expected counts, plus the entropy of what is unobserved.

    That is exact for BIC and AIC at a maximum, and is Cheeseman and Stutz's (1996) approximation
    for BDeu and K2. On complete rows the entropy is 0.
    """
    penalty, total = score.penalty(float(task.observations.weights.sum())), run.log_likelihoods[-1]
    tables = zip(*map(task.network.as_tables, (run.counts, run.parameters)), strict=True)
    for counts, table in compress(tables, task.is_learnt):
        by_parents = counts.reshape(-1, counts.shape[-1]).astype(np.float64)
        total += score.of_counts(by_parents, penalty) - weighted_log(counts, table)
    return float(total)
