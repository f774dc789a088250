"""Hill climbing over graphs, with tabu moves (Glover, 1989) to leave a local maximum."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from bayesnet.search.moves import ADD, REMOVE, REVERSE, Constraints, Found, Graph, Move
from bayesnet.search.scores import Family, Scorer
from conceptlab.core.kernel import kernel
from conceptlab.core.progress import Progress
from conceptlab.core.table import Flags, Floats

_TIE = 1e-10  # of the score


@kernel
def _far_ancestors(edges: Flags) -> Flags:
    """Each variable's ancestors by a path of two edges or more. Parents are settled first."""
    size = len(edges)
    far, waiting = np.zeros((size, size), np.bool_), np.zeros(size, np.int64)
    for parent in range(size):
        for child in range(size):
            waiting[child] += edges[parent, child]
    ready = [variable for variable in range(size) if not waiting[variable]]
    while len(ready):
        parent = ready.pop()
        for child in range(size):
            if edges[parent, child]:
                for other in range(size):
                    far[child, other] |= far[parent, other] | edges[other, parent]
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
    return far


class _Climber:
    """A graph, and what adding or removing each edge would gain, as parents by children."""

    def __init__(self, scorer: Scorer, constraints: Constraints, graph: Graph) -> None:
        self.scorer, self.constraints, size = scorer, constraints, len(graph)
        self.graph: list[Family] = [(-1,)] * size
        self.edges, self.gains = np.zeros((size, size), bool), np.empty((size, size))
        self._settled = constraints.required | constraints.forbidden
        self.go_to(graph)

    def go_to(self, graph: Graph) -> None:
        for child, parents in enumerate(graph):
            if parents != self.graph[child]:
                self._set_parents(child, parents)
        self.score = self.scorer.structure(graph)
        self._find_paths()

    def _set_parents(self, child: int, parents: Family) -> None:
        scorer, gains = self.scorer, self.gains[:, child]
        self.graph[child], self.edges[:, child] = parents, False
        has_room = len(parents) < self.constraints.most_parents
        gains[:] = scorer.with_each_parent(child, parents) if has_room else -np.inf
        for parent in parents:
            self.edges[parent, child] = True
            gains[parent] = scorer.family(child, tuple(p for p in parents if p != parent))
        gains -= scorer.family(child, parents)
        gains[self._settled[:, child]] = -np.inf

    def _find_paths(self) -> None:
        self.far_above = _far_ancestors.given(self.edges.size * 5e-7)(self.edges)

    def options(self) -> Floats:
        """The gain of each move that makes no cycle. A second layer has the reversals."""
        options = np.full((2, *self.edges.shape), -np.inf)
        np.copyto(options[0], self.gains, where=~(self.far_above | self.edges.T))
        np.add(self.gains, self.gains.T, out=options[1], where=self.edges & ~self.far_above.T)
        return options

    def make(self, options: Floats, reverses: int, parent: int, child: int) -> Move:
        kind = REVERSE if reverses else REMOVE if self.edges[parent, child] else ADD
        for tail, head in [(parent, child), (child, parent)][: 1 + reverses]:
            self._set_parents(head, tuple(sorted({*self.graph[head]} ^ {tail})))
        self._find_paths()
        self.score += (gain := float(options[reverses, parent, child]))
        return Move(kind, parent, child, gain, self.score)


def _tabu_moves(climber: _Climber, tabu: int) -> Iterator[Move]:
    """The best move, even downhill, until `tabu` of them in a row set no record.

    The pair of variables in a move is left alone for as many moves, unless that would set a record.
    Mending an edge comes before adding one, which would only build on the mistake.
    """
    record, since_record = climber.score, 0
    recent: list[Move] = []
    while True:
        options, tie = climber.options(), _TIE * (1 + abs(climber.score))
        needed = record - climber.score + tie
        if options.max() <= needed:
            for move in recent:
                options[:, move.parent, move.child] = options[:, move.child, move.parent] = -np.inf
        if options.max(where=climber.edges, initial=0) > max(tie, needed):
            options[0, ~climber.edges] = -np.inf
        best = options.max()
        since_record = 0 if best > needed else since_record + 1
        if best == -np.inf or since_record > tabu:
            return
        choice = np.unravel_index((options >= best - tie).argmax(), options.shape)
        move = climber.make(options, *map(int, choice))
        record, recent = max(record, move.score), [*recent, move][-tabu:]
        yield move


def _kick(climber: _Climber, generator: np.random.Generator) -> Iterator[Move]:
    """Reverse, or else remove, the edges of one variable, most likely of one in many triangles.

    An edge that greed directed wrongly gathers spare edges around it, and those make triangles.
    """
    links = climber.edges | climber.edges.T
    triangles = np.array([np.count_nonzero(links[near][:, near]) for near in links])
    odds = triangles + links.sum(axis=0) / 10 + 1e-9
    centre = generator.choice(len(odds), p=odds / odds.sum())
    edges = np.argwhere(climber.edges)
    for parent, child in generator.permutation(edges[(edges == centre).any(axis=1)]).tolist():
        options = climber.options()
        if (allowed := np.flatnonzero(options[:, parent, child] > -np.inf)).size:
            yield climber.make(options, int(allowed[-1]), parent, child)


def hill_climb(
    scorer: Scorer,
    constraints: Constraints,
    start: Graph,
    tabu: int,
    kicks: int,
    seed: int,
    progress: Progress,
) -> Found:
    """Climb; then kick the best graph and climb again, until so many kicks in a row have failed."""
    best, generator = Found(start, ()), np.random.default_rng(seed)
    climber = _Climber(scorer, constraints, start)
    record, moves, failures = climber.score, list(best.moves), 0
    while True:
        for made in chain([()], zip(_tabu_moves(climber, tabu))):  # a kick may set a record itself
            moves += made
            if climber.score > record + _TIE * (1 + abs(record)):
                record, best, failures = climber.score, Found(tuple(climber.graph), tuple(moves)), 0
            progress.tell(f"{len(best.moves):,} moves: score {record:,.2f}")
        if (failures := failures + 1) > kicks:
            return best
        climber.go_to(best.graph)
        moves = [*best.moves, *_kick(climber, generator)]
