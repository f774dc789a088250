"""Marking the posterior of one variable."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, islice
from math import prod
from typing import Any, Self

from bayesnet.answers import Posterior
from bayesnet.entries import Kind
from bayesnet.errors import ImpossibleEvidenceError, QueryError
from bayesnet.evidence import Evidence
from bayesnet.files import read
from bayesnet.marking.drawing import chances, drawn_question
from bayesnet.network import Network
from bayesnet.node import assignment_text, state_index
from conceptlab.core.files import PathLike
from conceptlab.core.labels import NEGATIVE, POSITIVE
from conceptlab.core.phrases import listed
from conceptlab.marking.answers import Line, Words, entries, sides, tidy
from conceptlab.marking.marks import Finding
from conceptlab.marking.numbers import Slips, Written, number, required_number, shown, vector
from conceptlab.marking.problems import Dice, Problem
from conceptlab.show.document import Block, Grid, Paragraph

_EVIDENCE = -1  # stands beside the states' numbers, for P(evidence)
_ANSWER = r"(the )?(p|posterior|probability|answer|答案?|后验(概率)?)?"
_MOST_DOUBTED, _MOST_STATES, _MOST_EXACT_NODES = 6, 20, 10


class PosteriorProblem(Problem):
    """`variable` may name a state too, as in "Rain=true", for an answer that is one number."""

    variants = ("network", "bayes")

    def __init__(self, network: Any, variable: str, given: Mapping[Any, Any] | None = None) -> None:
        self.network = net = network if isinstance(network, Network) else read(network)
        if net.kind is Kind.SYMBOLIC:
            raise QueryError("Only numbers are marked. Substitute for the network's symbols.")
        name, state = str(variable), ""
        if net.lookup.find(name) is None:
            name, _, state = name.partition("=")
        self.node, self.given = net[name.strip()], Evidence.of(net, given).named(net)
        self.posterior = net.query(self.node.name, self.given, exact=len(net) <= _MOST_EXACT_NODES)
        name, states = self.node.name, self.node.states
        self.words, self.values = Words(states), list(self.posterior.values())
        self.asked = state_index(name, states, state.strip()) if state else None
        self.title = self.posterior.title(name if self.asked is None else self._event(self.asked))
        self.parts = [self._part(n) for n in range(len(states)) if self.asked in (None, n)]

    def _event(self, state: int) -> str:
        return f"{self.node.name}={self.node.states[state]}"

    def _part(self, state: int) -> str:
        return "P(evidence)" if state == _EVIDENCE else self.posterior.title(self._event(state))

    def missing(self, findings: Sequence[Finding]) -> list[str]:
        """The last state's probability follows from the others'."""
        missing = super().missing(findings)
        return [] if len(missing) == 1 < len(self.parts) else missing

    def _truth_named(self, truth: bool) -> int | None:
        """Of two states, the one that means yes, or no."""
        keys = [state.lower() for state in self.node.states]
        yes = [n for n, key in enumerate(keys) if key in POSITIVE and keys[n - 1] in NEGATIVE]
        return (yes[0] if truth else 1 - yes[0]) if len(keys) == 2 and yes else None

    def _is_variable(self, text: str) -> bool:
        """By its name, or by its initial as in P(b | j, m)."""
        name = self.node.name
        return Words([name]).find(text) == 0 or text.strip().lower() == name[0].lower()

    def _state(self, label: str, line: Line) -> int | None:
        """The state that a label names; None if it names just the variable, or nothing."""
        call = re.fullmatch(r"(?:p|pr|prob)\s*[(\[](.*)[)\]]", label, re.I)
        event = (call[1] if call else label).partition("|")[0].strip()
        if (state := self.words.find(event)) is not None:
            return state
        name, equals, value = event.partition("=")
        if equals and self._is_variable(name):
            truth = self._truth_named(value.strip().lower() in POSITIVE)
            is_truth = self.words.find(value) is None and value.strip().lower() in ("t", "f")
            if is_truth and truth is not None:
                return truth
            return self.words.require(value, line, f"a state of {self.node.name}")
        sign = re.match(r"(\+)|[¬~!-]|not\s", event, re.I)
        if sign and self._is_variable(event[sign.end() :]) and self._truth_named(True) is not None:
            return self._truth_named(bool(sign[1]))
        if self._is_variable(event) or re.fullmatch(_ANSWER, event.lower()):
            return None
        if event.lower() in ("e", "evidence", "z", "证据"):
            return _EVIDENCE
        raise line.error(f"This is not about {self.node.name}. {self.form()}")

    def _claims(self, lines: Sequence[Line]) -> Iterator[tuple[int, Written, Line]]:
        size = len(self.values)
        printed = tidy(self.posterior.title(self.node.name)), f"{tidy(self.node.name)} probability"
        lines = [
            Line(n, re.sub(r"; its logarithm.*|(?<=\s) \d+/\d+ =", "", text))
            for n, text in lines
            if " ".join(text.split()) not in printed
        ]
        for entry in entries(self.words.shielded(lines)):
            *labels, value = sides(entry.text)
            if len(labels) > 1 and self.words.find(labels[1]) is not None:  # Rain = yes: 0.3
                labels = [f"{labels[0]}={labels[1]}"] if self._is_variable(labels[0]) else labels
            row = re.fullmatch(r"(.+?)[\s|;,]+([-+.]?\d.*)", value)
            if not labels and row and number(row[1]) is None and not vector(value, size):
                labels, value = [row[1]], row[2]
            elif not labels and not re.search(r"\d", value):
                raise entry.error(self.form())
            state = self._state(labels[0], entry) if labels else None
            whole = vector(value, size) if state is None and number(value) is None else None
            if whole and len(whole) == size:
                yield from ((n, each, entry) for n, each in enumerate(whole))
                continue
            written = required_number(value, entry)
            if state is None:
                state = self._truth_named(True) if self.asked is None else self.asked
            if state is None:
                raise entry.error(f"Which state of {self.node.name} is this for? {self.form()}")
            yield state, written, entry

    def findings(self, lines: Sequence[Line]) -> Iterator[Finding]:
        for state, written, line in sorted(self._claims(lines), key=lambda claim: claim[0]):
            weight = self.posterior.evidence_probability or 0
            if state == _EVIDENCE:
                joint = "That is just one term of the sum over the states."
                fault = written.fault(weight, [(p * weight, joint) for p in self.values])
            else:
                truth = self.values[state]
                quotient = f"{shown(float(truth * weight))} / {shown(float(weight))} = "
                working = quotient if self.given and weight else ""
                fault = written.fault(truth, self.slips(state), working + shown(float(truth)))
            yield Finding(self._part(state), *line, fault)

    def _under(self, given: Mapping[str, Any]) -> list[float]:
        try:
            return list(self.network.query(self.node.name, given, exact=False).values())
        except ImpossibleEvidenceError:
            return [float("nan")] * len(self.values)

    @cached_property
    def _prior(self) -> list[float]:
        return self._under({})

    def slips(self, state: int) -> Slips:
        """The three commonest come first, and the rest lazily, as each needs a query."""
        net, given, prior, truth = self.network, self.given, self._prior, self.values[state]
        weight, event = self.posterior.evidence_probability or 0, self._event(state)
        likelihoods = [
            float(p * weight) / q if q else 0 for p, q in zip(self.values, prior, strict=True)
        ]
        if given:
            yield prior[state], f"That is the prior, P({event}): the evidence is ignored."
            yield (
                truth * weight,
                f"That is P({event}, evidence), not normalised: divide by P(evidence).",
            )
            yield (
                likelihoods[state],
                f"That is the likelihood, P(evidence | {event}), not the posterior.",
            )
        for other, value in list(enumerate(self.values))[:_MOST_STATES]:
            yield value, f"That is the posterior of {self._event(other)}."
        yield 100 * truth, "That is a percentage: write it with %."
        if not given or not sum(likelihoods):
            return
        yield (
            likelihoods[state] / sum(likelihoods),
            "That weighs the likelihoods without the prior.",
        )
        yield weight, "That is P(evidence)."
        if truth < 1:
            yield (
                truth / (1 - truth),
                "That is the odds: the denominator must sum over every state.",
            )
        if len(given) > _MOST_DOUBTED or self.node.name in given:
            return
        alone = {name: self._under({name: value}) for name, value in given.items()}
        for count in range(len(given) - 1, 0, -1):
            for kept in combinations(given, count):
                ignored = listed([name for name in given if name not in kept])
                value = self._under({name: given[name] for name in kept})[state]
                yield value, f"That ignores the evidence on {ignored}."
        for name in given:
            for seen in net.states[name][:_MOST_STATES]:
                yield self._under(given | {name: seen})[state], f"That takes {name} to be {seen}."
        naive = [q and q * prod(a[n] / q for a in alone.values()) for n, q in enumerate(prior)]
        apart = prod(float(net.probability({name: value}) or 0) for name, value in given.items())
        if sum(naive) and apart:
            together = "That multiplies the observations as if they were independent"
            yield naive[state] / sum(naive), f"{together} given {self.node.name}."
            yield float(truth * weight) / apart, f"{together}, in P(evidence)."

    def solution(self) -> Posterior:
        return self.posterior

    @classmethod
    def drawn(cls, dice: Dice, variant: str) -> Self | None:
        """A short fraction, which no classic slip comes near."""
        network, variable, given = drawn_question(dice, variant == "bayes")
        truth = network.query(variable, given)["yes"]
        if truth.denominator > 50 or not 1 <= 20 * truth <= 19:
            return None
        made = cls(network, f"{variable}=yes", given)
        ignoring = [made._under({name: given[name]})[0] for name in given if len(given) > 1]
        classic = [*(value for value, _ in islice(made.slips(0), 3)), 1 - truth, *ignoring]
        return made if min(abs(value - truth) for value in classic) > 0.03003 else None

    def question(self) -> Iterator[Block]:
        seen = assignment_text(self.given, self.given.values())
        yield Paragraph(
            "In this belief network each variable is yes or no, and its parents are those after "
            f"its bar. You observe {seen}. Find {self.title}."
        )
        yield Grid(list(chances(self.network)), ["probability", "value"])

    def form(self) -> str:
        if self.asked is not None:
            return "Write one number, as a fraction or to three decimals."
        return f"Write a line for each state, such as {self.node.states[0]} = 0.123."

    def key(self) -> str:
        states = range(len(self.values)) if self.asked is None else [self.asked]
        return "\n".join(
            f"P({self._event(n)} | evidence) = {shown(self.values[n])}" for n in states
        )

    def save_data(self, path: PathLike) -> None:
        self.network.write(path)
