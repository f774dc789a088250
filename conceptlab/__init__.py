"""Classical, explainable machine learning that is exact and shows its work."""

from importlib import import_module
from typing import Any

from conceptlab.concepts.choosing import hypothesis_space, version_space
from conceptlab.concepts.find_s import find_s
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.languages.protocol import Language
from conceptlab.concepts.list_then_eliminate import list_then_eliminate
from conceptlab.concepts.space import VersionSpace
from conceptlab.core.errors import BudgetError, ConceptLabError, LimitError
from conceptlab.core.reading.tables import example, read_table
from conceptlab.core.table import Categorical, Numeric, Table
from conceptlab.learning.model import load

__all__ = [
    "BudgetError",
    "Categorical",
    "ConceptLabError",
    "Hypothesis",
    "Language",
    "LimitError",
    "Numeric",
    "Table",
    "VersionSpace",
    "example",
    "find_s",
    "hypothesis_space",
    "list_then_eliminate",
    "load",
    "read_table",
    "version_space",
]

# Loaded on first use, so that commands start quickly.
_LAZY = {
    "sequential_covering": "conceptlab.concepts.rules.rule_set",
    "space_classifier": "conceptlab.concepts.classifier.fitting",
}


def __getattr__(name: str) -> Any:
    if name in ("bias", "evaluation"):
        return import_module(f"conceptlab.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module 'conceptlab' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
