"""Classical, explainable machine learning that is exact and shows its work."""

from conceptlab.concepts.find_s import find_s
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.list_then_eliminate import list_then_eliminate
from conceptlab.concepts.space import VersionSpace, hypothesis_space, version_space
from conceptlab.core.errors import BudgetError, ConceptLabError, LimitError
from conceptlab.core.reading.tables import example, read_table
from conceptlab.core.table import Categorical, Numeric, Table
from conceptlab.learning.model import load

__all__ = [
    "BudgetError",
    "Categorical",
    "ConceptLabError",
    "Hypothesis",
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
