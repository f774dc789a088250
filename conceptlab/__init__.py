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
from conceptlab.core.lazy import imported_later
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

_later = imported_later(
    __name__,
    {
        "conceptlab.concepts.rules.rule_set": ("sequential_covering",),
        "conceptlab.concepts.classifier.fitting": ("space_classifier",),
    },
)


def __getattr__(name: str) -> Any:
    return import_module(f"conceptlab.{name}") if name in ("bias", "evaluation") else _later(name)
