"""Bayes' rule, applied to each hypothesis in turn (Mitchell, 6.3.1)."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from bayesnet.entries import Array, log_of
from bayesnet.errors import ImpossibleEvidenceError
from bayesnet.hypotheses.belief import Belief, Verdict
from bayesnet.hypotheses.noise import Noise
from bayesnet.hypotheses.outputs import Chances, Data, Output
from bayesnet.learning.gaussians import normalised
from bayesnet.sampling import generator
from bayesnet.views.numbers import text_of_log, tidy_text
from conceptlab.core.errors import UnknownValueError
from conceptlab.core.phrases import counted, listed, shortened
from conceptlab.core.table import Floats
from conceptlab.learning.codes import exception_bits
from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged
from conceptlab.show.numbers import amount
from conceptlab.show.plot import Plot, bar_plot

_MOST_EXACT_FACTORS, _MOST_EXACT_ROWS, _MOST_LINES, _TIE = 100_000, 500, 20, 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Listed(Belief):
    """`priors` are fractions that sum to 1. `bits` is each hypothesis's code length."""

    names: Sequence[Any]
    hypotheses: Sequence[Any]
    priors: Array
    bits: Floats
    data: Data
    noise: Noise

    @cached_property
    def _tallies(self) -> list[Counter[tuple[str, Output]]]:
        """For each hypothesis, how often each label was observed where it said each thing."""
        data = self.data
        return [Counter(zip(data.labels, data.outputs(h), strict=True)) for h in self.hypotheses]

    @cached_property
    def _likelihood(self) -> Callable[[str, Output], Any]:
        return cache(self.noise.likelihood)

    @cached_property
    def _logs(self) -> Floats:
        """The log-likelihood of each hypothesis."""
        of = self._likelihood
        return np.array(
            [sum(n * of(*key).log for key, n in t.items()) for t in self._tallies], float
        )

    @cached_property
    def _exact(self) -> Array | None:
        """The likelihoods, if they are fractions that are not too long."""
        rows, of = len(self.data.rows), self._likelihood
        if self.noise.sigma or rows > min(_MOST_EXACT_ROWS, _MOST_EXACT_FACTORS / len(self.names)):
            return None
        products = (math.prod(of(*key).exact ** n for key, n in t.items()) for t in self._tallies)
        return np.fromiter(products, object)

    @cached_property
    def _log_joint(self) -> Floats:
        return np.asarray(self._logs + [log_of(prior) for prior in self.priors])

    @cached_property
    def _shares(self) -> Array:
        if self._log_joint.max() == -np.inf:
            raise ImpossibleEvidenceError(
                "Every hypothesis gives the data a probability of 0. Allow for wrong labels, as in "
                "noise=0.05, or add hypotheses."
            )
        if self._exact is None:
            return normalised(self._log_joint)[0]
        return np.asarray((joint := self._exact * self.priors) / joint.sum())

    @property
    def probabilities(self) -> dict[Any, Any]:
        return dict(zip(self.names, self._shares.tolist(), strict=True))

    @cached_property
    def _places(self) -> Mapping[Any, int]:
        places = {name: place for place, name in enumerate(self.names)}
        return {str(name): place for name, place in places.items()} | places

    def __getitem__(self, hypothesis: Any) -> Any:
        if hypothesis not in self._places:
            raise UnknownValueError(f"There is no hypothesis {hypothesis}: {listed(self.names)}.")
        return self._shares.item(self._places[hypothesis])

    @cached_property
    def _data_bits(self) -> Floats:
        """With no noise model, the labels are sent as a list of exceptions."""
        are_certain = all(isinstance(said, str) for tally in self._tallies for _, said in tally)
        if not (self.noise.is_absent and are_certain):
            return self._logs / -math.log(2)
        errors = (sum(n for (seen, said), n in t.items() if seen != said) for t in self._tallies)
        return np.array(
            [exception_bits(len(self.data.rows), e, self.noise.classes) for e in errors]
        )

    @property
    def description_lengths(self) -> dict[Any, float]:
        """L(h) + L(data | h), in bits."""
        return dict(zip(self.names, (self.bits + self._data_bits).tolist(), strict=True))

    def _first_best(self, scores: Floats) -> Any:
        top = scores.max()
        return self.names[int((scores >= top - _TIE * max(1, abs(top))).argmax())]

    @property
    def map(self) -> Any:
        _ = self._shares  # impossible data have no MAP hypothesis
        return self._first_best(self._log_joint)

    @property
    def ml(self) -> Any:
        _ = self._shares
        return self._first_best(self._logs)

    @property
    def mdl(self) -> Any:
        return self._first_best(-self.bits - self._data_bits)

    def _chances(self, place: int, instance: Any) -> Sequence[tuple[str, Any]]:
        (said,) = self.data.outputs(self.hypotheses[place], [self.data.row(instance)])
        return said.pairs if isinstance(said, Chances) else [(said, 1)]

    def classify(self, instance: Any = None) -> Verdict:
        support: dict[str, Any] = defaultdict(int)
        support |= dict.fromkeys(() if self.noise.sigma else self.data.classes, 0)
        for place in np.flatnonzero(self._shares).tolist():
            for label, p in self._chances(place, instance):
                support[label] += self._shares.item(place) * p
        likeliest = max(self._chances(self._places[self.map], instance), key=lambda pair: pair[1])
        return Verdict(dict(support), likeliest[0])

    def sample(self, seed: int | None = None) -> Any:
        return self.names[generator(seed).choice(len(self.names), p=self._shares.astype(float))]

    def gibbs(self, instance: Any = None, seed: int | None = None) -> str:
        labels, shares = zip(*self._chances(self._places[self.sample(seed)], instance), strict=True)
        random = generator(seed).spawn(1)[0]
        return str(labels[random.choice(len(labels), p=np.array(shares, float))])

    def _shown(self) -> list[int]:
        return sorted((-self._log_joint).argsort(kind="stable")[:_MOST_LINES].tolist())

    def _grid(
        self, header: Sequence[str], cells: Callable[[int], Sequence[str]]
    ) -> Iterator[Block]:
        lines = [[shortened(str(self.names[n]), 80), *cells(n)] for n in self._shown()]
        return abridged(Grid(lines, ["hypothesis", *header]), len(self.names))

    def working(self) -> Iterator[Block]:
        def rule(n: int) -> Sequence[str]:
            if self._exact is None:
                logs = (self._logs[n], self._log_joint[n])
                rest = ["0" if log == -np.inf else text_of_log(log) for log in logs]
            else:
                rest = [tidy_text(self._exact[n]), tidy_text(self._exact[n] * self.priors[n])]
            return [tidy_text(self.priors[n]), *rest]

        def lengths(n: int) -> Sequence[str]:
            return list(
                map(amount, (self.bits[n], self._data_bits[n], self.bits[n] + self._data_bits[n]))
            )

        yield Heading("Bayes' rule")
        yield from self._grid(["P(h)", "P(D | h)", "P(h) P(D | h)"], rule)
        yield Heading("Description lengths, in bits")
        yield from self._grid(["L(h)", "L(D | h)", "total"], lengths)

    def answer(self) -> Iterator[Block]:
        yield Heading(f"Posterior of {counted(len(self.names), 'hypothesis', 'hypotheses')}")
        about = [counted(len(self.data.rows), "row"), str(self.noise), *self.data.notes]
        yield Paragraph(f"From {'; '.join(about)}.")
        yield from self._grid(["P(h | D)"], lambda n: [tidy_text(self._shares[n])])
        yield from (Paragraph(""), self.choices())

    def picture(self) -> Plot:
        bars = [(str(self.names[n]), self._shares[n]) for n in self._shown()]
        part = f", the likeliest {len(bars)} of {len(self.names):,}" * (len(bars) < len(self.names))
        return bar_plot(f"Posterior{part}", "P(h | D)", bars, str(self.map))

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        shares = dict(zip(map(str, self.names), map(float, self._shares), strict=True))
        return {"rows": len(self.data.rows), "posterior": shares} | self.choices_data()
