"""The procedure itself: Lagrangian, stationarity, elimination, dual (Li Hang, appendix C)."""

from dataclasses import replace
from typing import Any

from conceptlab.core.errors import BudgetError, LimitError
from conceptlab.symbolic import tree
from conceptlab.symbolic.checker import REFUTED
from conceptlab.symbolic.errors import NotationError, Undefined, Unsupported
from conceptlab.symbolic.expressions import Expression, as_document
from conceptlab.symbolic.lagrange import chain, concrete
from conceptlab.symbolic.lagrange.convexity import Convexity, convexity
from conceptlab.symbolic.lagrange.derivation import Derivation, DualProblem
from conceptlab.symbolic.lagrange.domain import NoBarrier
from conceptlab.symbolic.lagrange.duals import Dual, sign_of
from conceptlab.symbolic.lagrange.elimination import Elimination
from conceptlab.symbolic.lagrange.kernels import with_kernel
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.lagrange.reading import read_problem
from conceptlab.symbolic.lagrange.smoothing import smoothed
from conceptlab.symbolic.lagrange.workspace import Workspace
from conceptlab.symbolic.limits import PROBLEM_SECONDS, OutOfTime, preparing, time_limit
from conceptlab.symbolic.meaning.theory import Theory
from conceptlab.symbolic.tree import ZERO, Node, relation
from conceptlab.symbolic.verification import verify
from conceptlab.symbolic.views.plain import plain


def dual(problem: Any, *, kernel: bool = False, budget: float = PROBLEM_SECONDS) -> Derivation:
    """Derive the KKT conditions and the dual of a problem: text, a path or an example's name.

    >>> dual("svm-soft-margin").constraints
    (sum(alpha[i]*y[i], i=1..N) = 0, alpha[i] >= 0 for i=1..N, alpha[i] <= C for i=1..N)
    """
    with preparing():
        primal = read_problem(Theory(as_document(problem)))
    try:
        with time_limit(budget):
            return _derive(primal, kernel)
    except OutOfTime:
        message = f"The derivation did not finish in {budget:g} s. Allow more with --budget."
        raise BudgetError(message) from None
    except Undefined:
        raise NotationError("The problem is undefined: it divides by zero, say.") from None
    except (Unsupported, RecursionError) as error:
        raise LimitError(f"The problem is beyond this procedure: {error}. Simplify it.") from None


def _derive(primal: Problem, kernel: bool) -> Derivation:
    problem, theorems = smoothed(primal)
    elimination = _eliminate(problem)
    space, problem = elimination.space, elimination.space.problem
    shape = convexity(space, elimination.gradients)
    found, obstacle = _dual_of(elimination, shape)
    name = tree.name(problem.unused_name("L", "Lambda"))
    is_small = concrete.is_small(problem)
    if shape.blames_constraint or (is_small and not found):
        # A stationary point then need not minimise the Lagrangian, nor be the only one.
        elimination = Elimination(space, elimination.gradients)
    solutions = found.solutions if found else elimination.solutions
    gradients = [(row.variable, space.formula(row)) for row in elimination.gradients]
    claim = chain.claim(elimination, found, name)
    check = verify(claim)
    if found and check.verdict == REFUTED:
        found, obstacle = None, "The algebra did not pass its check, so no dual is given."
    dual_problem = _dual_problem(found, kernel) if found else None
    added: dict[str, tuple[str, ...]] = {}
    if problem.theory.identity not in check.theory.document.unstated:
        added[problem.theory.identity] = ()
    if dual_problem and dual_problem.kernel:
        added[dual_problem.kernel] = ("symmetric", "function")
    problem = replace(problem, theory=problem.theory.declaring(added))
    return Derivation(
        primal=primal,
        problem=problem,
        theorems=tuple(theorems),
        name=name,
        gradients=tuple(gradients),
        kkt=_kkt(problem, [v.for_all(relation(gradient, "=", ZERO)) for v, gradient in gradients]),
        solved=tuple(chain.solved(space, row) for row in solutions),
        conditions=tuple(map(plain, elimination.conditions)),
        dual=dual_problem,
        obstacle=obstacle,
        convexity=shape,
        solution=concrete.solve(problem, bool(shape.is_convex)) if is_small else None,
        claim=claim,
        check=check,
    )


def _dual_of(elimination: Elimination, shape: Convexity) -> tuple[Dual | None, str]:
    """The dual, or else why there is none."""
    if not shape.is_convex:
        return None, "A stationary point need not optimise the Lagrangian, so no dual is given."
    try:
        if not elimination.unsolved:
            elimination.stay_in_domain()
            return Dual.of(elimination), ""
    except NoBarrier as error:
        return None, (
            f"The optimum may be at the edge of what {error} is allowed to be, so no dual is "
            "given. State that edge as a constraint, after `subject to`, and nowhere else."
        )
    except Undefined:
        pass
    return None, "Stationarity could not be solved for every variable, so no dual is given."


def _eliminate(problem: Problem) -> Elimination:
    """An equation's multipliers take the sign that gives w = +sum(...), as in the books."""
    space = Workspace(problem)
    gradients = [space.gradient(variable) for variable in problem.variables]
    vector = next((row for row in gradients if problem.theory.document.rank(row.atom.name)), None)
    constraints = []
    for constraint in problem.constraints:
        name = constraint.multiplier.member.name
        weights = [
            c for m, c in (vector.poly if vector else ()) if any(name in a.poly.names for a, _ in m)
        ]
        is_plus = weights and all((c > 0) == (problem.sense == "minimize") for c in weights)
        wanted = bool(constraint.is_equation and constraint.multiplier.binders and is_plus)
        constraints.append(replace(constraint, is_turned=wanted))
    if tuple(constraints) != problem.constraints:
        space = Workspace(replace(problem, constraints=tuple(constraints)))
        gradients = [space.gradient(variable) for variable in problem.variables]
    return Elimination(space, gradients).run()


def _kkt(problem: Problem, stationarity: list[Node]) -> dict[str, tuple[Expression, ...]]:
    signed = [constraint for constraint in problem.constraints if not constraint.is_equation]
    groups = {
        "stationarity": stationarity,
        "primal feasibility": [c.multiplier.for_all(c.relation) for c in problem.constraints],
        "dual feasibility": list(map(sign_of, signed)),
        "complementary slackness": [
            c.multiplier.for_all(relation(problem.times_multiplier(c), "=", ZERO)) for c in signed
        ],
    }
    return {
        title: tuple(Expression(node, problem.theory) for node in nodes)
        for title, nodes in groups.items()
    }


def _dual_problem(found: Dual, kernel: bool) -> DualProblem:
    problem = found.space.problem
    formulas = [found.space.readback().formula(found.objective), *found.constraints()]
    notes = [(found.slack_value(*pair), "gives the bound") for pair in reversed(found.slack)]
    for row, _ in found.idle:
        zero = row.variable.for_all(relation(row.variable.member, "=", ZERO))
        notes.append((zero, "as it can only worsen the objective"))
    name = problem.unused_name("K", "kappa", "k") if kernel else ""
    if kernel:
        formulas = [with_kernel(problem, formula, name) for formula in formulas]
    multipliers = tuple(constraint.multiplier for constraint in found.multipliers)
    return DualProblem(formulas[0], multipliers, tuple(formulas[1:]), tuple(notes), name)
