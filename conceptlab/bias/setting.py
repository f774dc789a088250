"""Reading what the questions about bias are asked of."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.languages.concept import Concept
from conceptlab.concepts.languages.meaning import Meaning
from conceptlab.concepts.languages.problem import Problem
from conceptlab.concepts.languages.solutions import Solutions
from conceptlab.concepts.languages.unions import Unions
from conceptlab.concepts.languages.universe import MOST_LISTED
from conceptlab.concepts.training import Examples
from conceptlab.core.errors import BudgetError, LimitError
from conceptlab.core.reading.tables import read_table
from conceptlab.core.spelling import spell
from conceptlab.core.table import ABSENT
from conceptlab.learning.options import parted

_MOST_CONCEPTS, _MOST_CELLS = 500_000, 2**28


def problem_of(source: Any, options: Mapping[str, Any], needs_rows: bool = True) -> Problem:
    """A table, or a dict of domains. The options are `language`, `hierarchy` and the reader's."""
    if isinstance(source, Problem):
        return source
    own, reading = parted(options, ("language", "hierarchy"))
    choice = Choice.of(own.get("language"), own.get("hierarchy"))
    if isinstance(source, Mapping) and not reading and not any(map(_repeats, source.values())):
        return Problem(Examples.none_over(source), choice)
    table = read_table(source, **reading)
    return Problem(Examples.read(table) if needs_rows else Examples.none_over(table), choice)


def _repeats(cells: Any) -> bool:
    """A column of a table may repeat a value; a domain never does."""
    return isinstance(cells, Collection) and len(set(map(spell, cells))) < len(cells)


def without_rows(problem: Problem) -> Problem:
    """The rows lose their labels, but still shape the instance space."""
    examples = problem.examples
    return replace(
        problem, examples=replace(examples, labels=np.full_like(examples.labels, ABSENT))
    )


def target_of(problem: Problem, target: Any) -> tuple[Problem, Concept]:
    """A target is a formula, a hypothesis, or a function of an instance."""
    if callable(target) and not type(target).__module__.startswith("sympy"):
        universe = problem.universe
        universe.require(MOST_LISTED, "A target given as a function")
        points = (x for x in map(tuple, universe.codes.T.tolist()) if target(universe.instance(x)))
        return problem, Concept(universe, tuple(map(universe.box, points)))
    problem = problem.mentioning([formula := problem.formula(target)])
    return problem, Meaning(problem.universe).concept(formula)


def all_concepts(problem: Problem, budget: float, most: int = _MOST_CONCEPTS) -> list[int]:
    """Each concept of the language, as the mask of the instances that it covers."""
    problem.universe.require(MOST_LISTED, "Listing every concept")
    space = Solutions(without_rows(problem), 0, budget)
    if space.exact_size is None:
        raise BudgetError("The language's concepts were not all listed. Allow more with --budget.")
    if space.size > min(most, _MOST_CELLS // space.universe.count):
        raise LimitError("The language has too many concepts to list. Leave out some columns.")
    if isinstance(space.census, Unions):
        return space.census.extensions
    return list(map(space.engine.extension, space))
