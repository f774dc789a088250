"""Belief networks and Bayesian learning: exact answers, with the working."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bayesnet.errors import ImpossibleEvidenceError, NetworkError, QueryError
from bayesnet.files import example, read
from bayesnet.network import Network
from bayesnet.node import Node
from bayesnet.rules import Deterministic, NoisyMax, NoisyOr

if TYPE_CHECKING:
    from bayesnet.classifiers.learners import naive_bayes, network_classifier, tan
    from bayesnet.hypotheses.occam import Occam
    from bayesnet.hypotheses.weighing import posterior
    from bayesnet.learning.coins import three_coins
    from bayesnet.learning.gaussians import gaussian_mixture
    from bayesnet.learning.learners import em, learn
    from bayesnet.learning.priors import BDeu, Dirichlet, MEstimate
    from bayesnet.markov.model import HMM
    from bayesnet.markov.training import baum_welch
    from bayesnet.search.equivalence import compare
    from conceptlab.learning.decisions import decide

# Imported on first use, so that a query does not wait for them.
_LATER = {
    "bayesnet.classifiers.learners": ("naive_bayes", "network_classifier", "tan"),
    "bayesnet.hypotheses.occam": ("Occam",),
    "bayesnet.hypotheses.weighing": ("posterior",),
    "bayesnet.learning.coins": ("three_coins",),
    "bayesnet.learning.gaussians": ("gaussian_mixture",),
    "bayesnet.learning.learners": ("em", "learn"),
    "bayesnet.learning.priors": ("BDeu", "Dirichlet", "MEstimate"),
    "bayesnet.markov.model": ("HMM",),
    "bayesnet.markov.training": ("baum_welch",),
    "bayesnet.search.equivalence": ("compare",),
    "conceptlab.learning.decisions": ("decide",),
}

__all__ = [
    "HMM",
    "BDeu",
    "Deterministic",
    "Dirichlet",
    "ImpossibleEvidenceError",
    "MEstimate",
    "Network",
    "NetworkError",
    "Node",
    "NoisyMax",
    "NoisyOr",
    "Occam",
    "QueryError",
    "baum_welch",
    "compare",
    "decide",
    "em",
    "example",
    "gaussian_mixture",
    "learn",
    "naive_bayes",
    "network_classifier",
    "posterior",
    "read",
    "tan",
    "three_coins",
]


def __getattr__(name: str) -> Any:
    for module, names in _LATER.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
