"""The forward, backward and Viterbi recursions.

Each step's alphas are divided by their sum, its `scale`, and the betas by the later scales; so
alpha * beta is the posterior of the state, and the scales multiply to the sequence's probability.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np

from bayesnet.entries import Array, elementwise, log_of
from conceptlab.core.kernel import inner_kernel, kernel
from conceptlab.core.table import Floats

# An alpha that underflowed is below 1e-308, so it is negligible unless its beta is above this.
_SAFE_BETA, _TIE = 1e250, 1e-12
WIDE_RANGE = Context(prec=20, Emin=MIN_EMIN, Emax=MAX_EMAX)


class Chain(NamedTuple):
    """`emissions` is symbols by states, with a last row for a symbol that is missing."""

    start: Array
    transitions: Array
    emissions: Array

    @classmethod
    def of(cls, entries: Array, states: int) -> "Chain":
        start, transitions, emissions = np.split(entries, [states, states + states**2])
        by_symbol = np.vstack([emissions.reshape(states, -1).T, start * 0 + 1])
        return cls(start, transitions.reshape(states, states), np.ascontiguousarray(by_symbol))

    def blank(self) -> "Chain":
        return Chain(*(part * 0 for part in self))

    def widened(self) -> "Chain":
        """As decimals whose exponents are all but unlimited; use them within WIDE_RANGE."""
        return Chain(*(elementwise(Decimal, part) for part in self))

    def entries(self) -> Array:
        return np.concatenate([self.start, self.transitions.ravel(), self.emissions[:-1].T.ravel()])


class Passes(NamedTuple):
    """Steps by states, and a scale for each step."""

    alphas: Array
    betas: Array
    scales: Array

    @classmethod
    def room(cls, chain: Chain, longest: int, steps: int) -> "Passes":
        alphas, betas = np.empty((2, longest, len(chain.start)), chain.start.dtype)
        return cls(alphas, betas, np.ones(steps, chain.start.dtype))


@kernel
def pass_over(
    chain: Chain,
    symbols: Array,
    ends: Array,
    limit: float,
    room: Passes,
    counts: Chain,
    done: Array,
) -> None:
    """Count each sequence, and mark it `done`, unless it seems impossible or passes the limit.

    The counts of transitions have yet to be multiplied by the transitions' probabilities.
    """
    backwards, ahead = chain.transitions.T.copy(), chain.start.copy()
    for sequence in range(len(ends)):
        steps = slice(ends[sequence - 1] if sequence else 0, ends[sequence])
        own, scales = symbols[steps], room.scales[steps]
        done[sequence] = _forward(chain, own, room.alphas, scales) and _backward(
            chain, backwards, own, scales, limit, room.betas, ahead
        )
        if done[sequence]:
            _count(chain, own, room.alphas, room.betas, scales, counts, ahead)


@inner_kernel
def _forward(chain: Chain, symbols: Array, alphas: Array, scales: Array) -> bool:
    states = len(chain.start)
    for step in range(len(symbols)):
        alpha, emitted, total = alphas[step], chain.emissions[symbols[step]], 0
        if step:
            _multiply(alphas[step - 1], chain.transitions, alpha)
        for state in range(states):
            alpha[state] = (alpha[state] if step else chain.start[state]) * emitted[state]
            total += alpha[state]
        if total == 0:
            return False
        scales[step], inverse = total, 1 / total
        for state in range(states):
            alpha[state] *= inverse
    return True


@inner_kernel
def _backward(
    chain: Chain,
    backwards: Array,
    symbols: Array,
    scales: Array,
    limit: float,
    betas: Array,
    ahead: Array,
) -> bool:
    is_safe = True
    for state in range(len(ahead)):
        betas[len(symbols) - 1, state] = 1
    for step in range(len(symbols) - 1, -1, -1):
        inverse, emitted = 1 / scales[step], chain.emissions[symbols[step]]
        for state in range(len(ahead)):
            is_safe &= betas[step, state] * inverse < limit
            ahead[state] = emitted[state] * betas[step, state] * inverse
        if step:
            _multiply(ahead, backwards, betas[step - 1])
    return is_safe


@inner_kernel
def _multiply(vector: Array, matrix: Array, product: Array) -> None:
    for column in range(len(product)):
        product[column] = vector[0] * matrix[0, column]
    for row in range(1, len(vector)):
        factor = vector[row]
        for column in range(len(product)):
            product[column] += factor * matrix[row, column]


@inner_kernel
def _count(
    chain: Chain,
    symbols: Array,
    alphas: Array,
    betas: Array,
    scales: Array,
    counts: Chain,
    ahead: Array,
) -> None:
    states = len(ahead)
    for state in range(states):
        counts.start[state] += alphas[0, state] * betas[0, state]
    for step in range(len(symbols)):
        symbol, inverse = symbols[step], 1 / scales[step]
        for state in range(states):
            counts.emissions[symbol, state] += alphas[step, state] * betas[step, state]
            ahead[state] = chain.emissions[symbol, state] * betas[step, state] * inverse
        for earlier in range(states if step else 0):
            alpha = alphas[step - 1, earlier]
            for state in range(states):
                counts.transitions[earlier, state] += alpha * ahead[state]


class Impossible(Exception):
    """Carries the number of a sequence that has probability zero, and its first such step."""


def forward_backward(chain: Chain, symbols: Array, ends: Array) -> tuple[Passes, Array, float]:
    """The last sequence's passes, and the expected counts and log-likelihood of them all.

    Floats are used wherever they are provably enough, and otherwise decimals of a wider range.
    """
    lengths, is_float = np.diff(ends, prepend=0), chain.start.dtype != object
    room, counts = Passes.room(chain, lengths.max(), len(symbols)), chain.blank()
    done, seconds = np.zeros(len(ends), bool), len(symbols) * (len(chain.start) + 2) ** 2 * 1e-6
    run = pass_over.given(seconds) if is_float else pass_over
    with np.errstate(all="ignore"):
        run(chain, symbols, ends, _SAFE_BETA if is_float else np.inf, room, counts, done)
    total = counts._replace(transitions=counts.transitions * chain.transitions).entries()
    scales = room.scales if done.all() else room.scales[done.repeat(lengths)]
    log_likelihood = float(np.log(scales).sum()) if is_float else sum(map(_log, scales))
    for sequence in np.flatnonzero(~done).tolist():
        own = symbols[ends[sequence] - lengths[sequence] : ends[sequence]]
        if (step := _first_impossible_step(chain, own)) is not None:
            raise Impossible(sequence, step)
        with localcontext(WIDE_RANGE):
            room, more, log = forward_backward(chain.widened(), own, np.array([len(own)]))
        total, log_likelihood = total + more.astype(np.float64), log_likelihood + log
    return room, total, log_likelihood


def _log(scale: Decimal) -> float:
    return float(scale.ln()) if isinstance(scale, Decimal) else log_of(scale)


def _first_impossible_step(chain: Chain, symbols: Array) -> int | None:
    _, tops, _ = viterbi(chain, symbols)
    return None if tops.min() > -np.inf else int(tops.argmin())


def viterbi(chain: Chain, symbols: Array) -> tuple[Floats, Floats, Array]:
    """Each step's log deltas less their greatest, that greatest, and each state's predecessor."""
    with np.errstate(divide="ignore"):
        logs = Chain(*(np.log(part.astype(np.float64)) for part in chain))
    shape = (len(symbols), len(chain.start))
    deltas, tops, before = np.empty(shape), np.zeros(len(symbols)), np.zeros(shape, np.int32)
    _viterbi.given(deltas.size * shape[1] * 6e-7)(logs, symbols, deltas, tops, before)
    return deltas, tops, before


@inner_kernel
def _viterbi(logs: Chain, symbols: Array, deltas: Floats, tops: Floats, before: Array) -> None:
    """Ties go to the earlier state."""
    states = len(logs.start)
    for step in range(len(symbols)):
        top = -np.inf
        for state in range(states):
            best, choice = -np.inf if step else logs.start[state], 0
            for earlier in range(states if step else 0):
                through = deltas[step - 1, earlier] + logs.transitions[earlier, state]
                is_better = through > best + _TIE
                best, choice = through if is_better else best, earlier if is_better else choice
            deltas[step, state] = best + logs.emissions[symbols[step], state]
            before[step, state], top = choice, max(top, deltas[step, state])
        tops[step] = top
        if top == -np.inf:
            return
        for state in range(states):
            deltas[step, state] -= top


def best_path(deltas: Floats, before: Array) -> Array:
    path = np.empty(len(deltas), np.int32)
    path[-1] = (deltas[-1] >= -_TIE).argmax()
    _trace_back.given(len(path) * 3e-7)(before, path)
    return path


@inner_kernel
def _trace_back(before: Array, path: Array) -> None:
    for step in range(len(path) - 1, 0, -1):
        path[step - 1] = before[step, path[step]]
