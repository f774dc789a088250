"""A bias as a set of assertions: that the target is in a language, and any others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from conceptlab.concepts.languages.answers.claims import Claim, obeying
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.cells.concept import INSTANCES, TERMS, Concept
from conceptlab.concepts.languages.cells.outlines import split_names
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.cells.universe import MOST_LISTED, Box
from conceptlab.concepts.languages.engines.power_set import PowerSet
from conceptlab.concepts.languages.logic.formulas import Formula, FormulaError, Test, tests_in
from conceptlab.concepts.languages.logic.meaning import Meaning
from conceptlab.concepts.voting import LABELS
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import shortened
from conceptlab.core.spelling import Names, find_name, folded
from conceptlab.learning.options import several

_IRRELEVANT = re.compile(r"irrelevant\s*[(（](.*)[)）]\.?", re.I | re.S)
_DEFAULT = re.compile(r"(positive|negative)\s+by\s+default\.?", re.I)


@dataclass(frozen=True, eq=False)
class Assumption:
    """A formula that holds of every instance and its label, or columns that the label ignores."""

    text: str
    formula: Formula | None = None
    ignored: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Theory:
    """`default` is the label of whatever the rest leaves open, if that is assumed too."""

    problem: Problem
    assumptions: tuple[Assumption, ...] = ()
    default: bool | None = None

    @classmethod
    def of(cls, problem: Problem, assume: Any = ()) -> "Theory":
        assumptions, defaults = [], set()
        for given in several(() if assume is None else assume):
            text = str(given).strip()
            if match := _DEFAULT.fullmatch(text):
                defaults.add(LABELS[match[1].lower()])
            elif match := _IRRELEVANT.fullmatch(text):
                assumptions.append(Assumption(text, ignored=_columns(match[1], problem)))
            else:
                assumptions.append(Assumption(text, problem.formula(given)))
        if len(defaults) > 1:
            raise OptionError("Choose one of `positive by default` and `negative by default`.")
        if assumptions and problem.choice.own is not None:
            problem.universe.require(MOST_LISTED, "An assumption in a language of your own")
        problem = problem.mentioning(a.formula for a in assumptions if a.formula)
        theory = cls(problem, tuple(assumptions), next(iter(defaults), None))
        _ = theory._claims  # so that a faulty formula is reported before any search
        return theory

    @property
    def language_text(self) -> str:
        return f"The target is in the language {self.problem.choice.name}"

    @property
    def default_text(self) -> str:
        return f"{'positive' if self.default else 'negative'} by default"

    @property
    def texts(self) -> list[str]:
        default = [] if self.default is None else [self.default_text]
        return [self.language_text, *(a.text for a in self.assumptions), *default]

    @cached_property
    def _claims(self) -> dict[Assumption, list[Claim]]:
        return {
            a: self._claims_of(a.text, a.formula) if a.formula else [] for a in self.assumptions
        }

    def _claims_of(self, text: str, formula: Formula) -> list[Claim]:
        """Wherever a label would make the formula false, the instance has the other label."""
        if all(self._label_test(test, True) is None for test in tests_in(formula)):
            raise FormulaError(
                f"The assumption {shortened(text)!r} says nothing of the label. Write it like: "
                "Wind = Weak -> negative."
            )

        def ruled_out(label: bool) -> Concept:
            meaning = Meaning(self.problem.universe, lambda test: self._label_test(test, label))
            return meaning.concept(formula, truth=False)

        return [(ruled_out(label), not label) for label in (True, False)]

    def _label_test(self, test: Test, label: bool) -> bool | None:
        examples = self.problem.examples
        if Names(self.problem.universe.names).find(test.name) is not None:
            return None
        if not test.sign and folded(test.name) in LABELS:
            return LABELS[folded(test.name)] == label
        target = None if examples.table is None else examples.table.target
        if Names(["label" if target is None else target.name]).find(test.name) is None:
            return None
        truths = {examples.is_positive(value) for value in test.values} if test.sign else {True}
        has_rest = target is not None and len(target.categorical().values) > 2
        if test.sign not in ("", "in") or (has_rest and False in truths):
            raise FormulaError(
                f"Of {test.name}, an assumption can say only: positive, or negative."
            )
        return label in truths

    def model(
        self,
        rows: Rows,
        deadline: Deadline,
        assumptions: Sequence[Assumption] | None = None,
        in_language: bool = True,
    ) -> Any:
        """A concept that fits the rows and these assumptions (all, by default), or None."""
        assumptions = self.assumptions if assumptions is None else assumptions
        engine = self.problem.engine if in_language else PowerSet(self.problem.universe)
        rows = rows if in_language else rows.without_gaps()
        claims = [claim for a in assumptions for claim in self._claims[a]]
        if not (ignored := sorted({column for a in assumptions for column in a.ignored})):
            return obeying(engine, rows, claims, deadline)[0]
        # A concept that ignores a column is fixed by what it says of that column's first cell.
        is_kept = ~np.isin(np.arange(len(rows.codes)), ignored)
        rows = replace(rows, codes=rows.codes * is_kept[:, None])
        claims = [(_with(r, r.boxes, ignored, (1,) * len(is_kept)), label) for r, label in claims]
        h: Any = obeying(engine, rows, claims, deadline)[0]
        if h is None:
            return None
        boxes = (box for box in h.boxes if all(box[column] & 1 for column in ignored))
        return _with(h, boxes, ignored, rows.universe.whole)


def _with(h: Concept, boxes: Iterable[Box], columns: Sequence[int], masks: Box) -> Concept:
    changed = (tuple(masks[n] if n in columns else m for n, m in enumerate(box)) for box in boxes)
    form = TERMS if h.form == INSTANCES else h.form
    return replace(h, boxes=tuple(dict.fromkeys(changed)), form=form)


def _columns(text: str, problem: Problem) -> frozenset[int]:
    if problem.choice.own is not None:
        raise OptionError("irrelevant(...) works with the built-in languages only.")
    names = split_names(text) or [""]
    return frozenset(find_name(name, problem.universe.names) for name in names)
