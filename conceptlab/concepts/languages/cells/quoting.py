"""How a formula writes names and values, so that it can be read back."""

import json
import re
from functools import lru_cache
from typing import Any

from conceptlab.core.spelling import spell

KEYWORDS = ("and", "or", "not", "in", "implies", "iff", "everything", "nothing")
_SIGNS = r"""\s"<>=!&|~(){},∧∨¬→↔⇒⇔≠≤≥⩽⩾∈∉，"""
WORD = rf"(?!['‘“])(?:(?![-–—−]>)[^{_SIGNS}])+"


@lru_cache(maxsize=2**14)
def quoted(text: str) -> str:
    """A name or value as a formula must write it."""
    words = text.split(" ")
    is_plain = all(re.fullmatch(WORD, word) and word.lower() not in KEYWORDS for word in words)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def comparison(name: str, sign: str, value: Any) -> str:
    return f"{quoted(name)} {sign} {quoted(spell(value))}"
