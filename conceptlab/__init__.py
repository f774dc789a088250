"""Classical, explainable machine learning that is exact and shows its work."""

from typing import TYPE_CHECKING

from conceptlab.core.errors import BudgetError, ConceptLabError, LimitError
from conceptlab.core.lazy import imported_later

if TYPE_CHECKING:
    from conceptlab.concepts.choosing import hypothesis_space, version_space
    from conceptlab.concepts.classifier.fitting import space_classifier
    from conceptlab.concepts.find_s import find_s
    from conceptlab.concepts.hypothesis import Hypothesis
    from conceptlab.concepts.languages.protocol import Language
    from conceptlab.concepts.list_then_eliminate import list_then_eliminate
    from conceptlab.concepts.rules.fitting import sequential_covering
    from conceptlab.concepts.space import VersionSpace
    from conceptlab.core.reading.tables import example, read_table
    from conceptlab.core.table import Categorical, Numeric, Table
    from conceptlab.learning.model import load
else:
    __getattr__, __dir__ = imported_later(__name__)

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
    "sequential_covering",
    "space_classifier",
    "version_space",
]
