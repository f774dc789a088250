"""What any posterior over hypotheses can tell, whether it lists them or counts them."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bayesnet.hypotheses.noise import as_number
from bayesnet.views.numbers import tidy_text
from conceptlab.core.errors import LimitError
from conceptlab.core.phrases import listed
from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged
from conceptlab.show.plot import Plot, bar_plot
from conceptlab.show.result import Result

_TIE, _MOST_LABELS = 1e-12, 30


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(Result):
    """`probabilities` sums each label's support over the posterior (Mitchell, 6.7).

    They are also the chances of the Gibbs algorithm's answers. `map` is the MAP hypothesis's.
    """

    probabilities: Mapping[str, Any]
    map: str

    @property
    def optimal(self) -> str:
        """The Bayes-optimal label. The earlier one wins a tie."""
        return self._best[0]

    @property
    def _best(self) -> list[str]:
        top = max(self.probabilities.values())
        return [label for label, p in self.probabilities.items() if p >= top - _TIE]

    @property
    def mean(self) -> float:
        """If the labels are numbers, the prediction with the least expected squared error."""
        return float(sum(as_number(label) * p for label, p in self.probabilities.items()))

    def answer(self) -> Iterator[Block]:
        lines = [[label, tidy_text(p)] for label, p in self.probabilities.items()]
        yield Heading(f"Bayes optimal: {self.optimal}")
        yield from abridged(Grid(lines[:_MOST_LABELS], ["label", "probability"]), len(lines))
        if others := self._best[1:]:
            yield Paragraph(f"It ties with {listed(others)}.")
        yield Paragraph(
            f"The MAP hypothesis says {self.map}. Gibbs draws with these probabilities."
        )

    def picture(self) -> Plot:
        title = f"Bayes optimal: {self.optimal}"
        return bar_plot(title, "probability", list(self.probabilities.items()), self.optimal)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        shares = {label: float(p) for label, p in self.probabilities.items()}
        return {"probabilities": shares, "optimal": self.optimal, "map": self.map}

    def __repr__(self) -> str:
        p = tidy_text(self.probabilities[self.optimal])
        return f"<Verdict: Bayes optimal {self.optimal} with {p}; MAP {self.map}>"


class Belief(Result):
    """A hypothesis is given by its name if it was named, and otherwise as it is."""

    @abstractmethod
    def __getitem__(self, hypothesis: Any) -> Any:
        """P(hypothesis | data)."""

    @property
    @abstractmethod
    def map(self) -> Any:
        """The most probable hypothesis."""

    @property
    @abstractmethod
    def ml(self) -> Any:
        """The hypothesis under which the data are likeliest."""

    @property
    @abstractmethod
    def mdl(self) -> Any:
        """The hypothesis that takes the fewest bits, with the data given it."""

    @abstractmethod
    def classify(self, instance: Any = None) -> Verdict: ...

    @abstractmethod
    def sample(self, seed: int | None = None) -> Any:
        """One hypothesis, drawn from the posterior."""

    @abstractmethod
    def gibbs(self, instance: Any = None, seed: int | None = None) -> str:
        """The label that a drawn hypothesis gives (Mitchell, 6.8)."""

    def choices(self) -> Grid:
        return Grid([[name.upper(), text] for name, text in self.choices_data().items() if text])

    def choices_data(self) -> dict[str, Any]:
        """The MDL hypothesis is None if the search for it is too large."""
        found: dict[str, Any] = {"map": str(self.map), "ml": str(self.ml), "mdl": None}
        with suppress(LimitError):
            found["mdl"] = str(self.mdl)
        return found

    def __repr__(self) -> str:
        return f"<Posterior: MAP {self.map}, with {tidy_text(self[self.map])}>"
