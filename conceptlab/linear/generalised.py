"""Logistic regression and the other generalised linear models, by maximum likelihood (Zhou, 3)."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from conceptlab.core.errors import ConvergenceError, OptionError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.progress import Progress
from conceptlab.core.table import Floats
from conceptlab.core.threads import one_blas_thread
from conceptlab.learning.intake import Intake, intake
from conceptlab.learning.options import ABOVE_ZERO, Rule, given, number, whole
from conceptlab.learning.training import TASKS
from conceptlab.linear import squares
from conceptlab.linear.account import Account, Facts, step_grid, thinned
from conceptlab.linear.basis import Basis, Design, basis_of, check_width, singularity
from conceptlab.linear.climbing import Hill, Position, gradient_ascent, head_start, newton
from conceptlab.linear.likelihoods import FAMILIES, Likelihood, Logistic, Poisson, Softmax
from conceptlab.linear.links import FOR_SHARES, LINKS
from conceptlab.linear.model import LinearModel
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.formulas import formula
from conceptlab.show.numbers import amount

METHODS = {"newton": "Newton's method", "gradient": "gradient ascent"}
_MOST_STEPS = {"newton": 200, "gradient": 100_000}
_GRADIENT_CELLS = 2e10  # of work, which is about a minute
_RULES: dict[str, Rule | None] = squares.RULES | {"max_iter": whole(1), "progress": None}
_RULES["standard_errors"] = bool
_Path = list[tuple[float, Floats]]  # each position's loss and θ


@one_blas_thread
def logistic(table: Any, **options: Any) -> LinearModel:
    """The likeliest w and b for ln(p / (1 - p)) = w·x + b. There is no penalty unless asked.

    >>> logistic("watermelon-3.0a").w.round(5).tolist()
    [3.15833, 12.5212]
    """
    rules = _RULES | {"method": tuple(METHODS), "rate": number(ABOVE_ZERO)}
    taken = intake(table, options, rules, "classify")
    if "rate" in taken.options and taken.options.setdefault("method", "gradient") != "gradient":
        raise OptionError("--rate is for --method gradient. Newton's method needs none.")
    rows, likelihood = taken.rows, Logistic(taken.is_positive, taken.rows.weights)
    if rows.classes > 2:
        likelihood = Softmax(rows.targets, rows.weights, link="softmax", outputs=rows.classes - 1)
    return _fit(taken, likelihood, "Logistic regression")


@one_blas_thread
def glm(
    table: Any, family: str | None = None, link: str | None = None, **options: Any
) -> LinearModel:
    """The likeliest w and b for link(mean of y) = w·x + b, with y from a family."""
    given({"family": family, "link": link}, {"family": tuple(FAMILIES), "link": tuple(LINKS)})
    family = family or ("binomial" if link in FOR_SHARES else "gaussian")
    allowed = FAMILIES[family]
    if (link := link or allowed.links[0]) not in allowed.links:
        raise OptionError(f"The {family} family takes one of these links: {listed(allowed.links)}.")
    task = None if family == "binomial" else "regress"
    taken = intake(table, options, _RULES | ({} if task else {"task": TASKS}), task)
    if taken.rows.classes > 2:
        raise OptionError(
            "The binomial family takes two classes. Give --positive, or use logistic."
        )
    y = taken.is_positive if taken.rows.classes else taken.rows.targets
    squares.check_targets(taken, allowed.allows(y), f"{allowed.wanted} for the {family} family")
    method = f"Generalised linear model ({family}, {link} link)"
    kind = Poisson if (family, link) == ("poisson", "log") else Likelihood
    return _fit(taken, kind(y, taken.rows.weights, family, link), method)


def _fit(taken: Intake, likelihood: Likelihood, method: str) -> LinearModel:
    check_width(taken.encoding, taken.points.shape[1] * likelihood.outputs)
    ridge = taken.options.get("ridge", 0)
    basis = basis_of(taken, ridge)
    taken, dependent = singularity(taken, basis.dependent)
    penalty = ridge * basis.lift[1:].T @ basis.lift[1:]
    start, size = _start(basis, Hill(likelihood, Design(basis, taken.points), penalty))
    top, path = _climb(taken, basis, start, size)
    separation, warning = _separation(taken, basis, top)
    facts, figures = _measures(taken, top, path)
    figures |= {"singular": bool(dependent), "dependent": dependent}
    figures |= {"converged": separation is None, "separation": separation}
    if separation:
        taken, facts = taken.noting(warning), [("Warning", warning), *facts]
    elif _wants_errors(taken, basis, likelihood):
        figures["standard_errors"] = _standard_errors(basis, top)
    steps = [
        _step(n, path[n][0], _weights(basis, likelihood, path[n][1])) for n in thinned(len(path))
    ]
    account = Account(facts, figures, list(_working(taken, likelihood, steps)), steps)
    # Newton's last step was too small to need checking, and doubles the digits that are right.
    theta = top.theta if separation else top.theta + top.newton_step
    return LinearModel.fitted(
        taken, method, likelihood.link, _weights(basis, likelihood, theta), account
    )


def _wants_errors(taken: Intake, basis: Basis, likelihood: Likelihood) -> bool:
    is_plain = not (taken.options.get("ridge") or len(basis.dependent)) and likelihood.outputs == 1
    return bool(is_plain and taken.options.get("standard_errors", True))


def _weights(basis: Basis, likelihood: Likelihood, theta: Floats) -> Floats:
    return (
        basis.lift @ (likelihood.contrasts @ theta if isinstance(likelihood, Softmax) else theta).T
    )


def _start(basis: Basis, hill: Hill) -> tuple[Position, float]:
    """Zero weights, as in the books, but for a number b gives its mean. And the loss's scale."""
    likelihood = hill.likelihood
    theta = np.zeros((likelihood.outputs, len(basis.kept)))
    if likelihood.family == "binomial":
        return hill.at(theta), float(likelihood.weights.sum())
    mean = np.average(likelihood.y, weights=likelihood.weights)
    with np.errstate(all="ignore"):
        theta[0, 0] = LINKS[likelihood.link].g(mean) * basis.triangle[0, 0]
    if not np.isfinite([theta[0, 0], (start := hill.at(theta)).loss]).all():
        raise OptionError(
            f"The {likelihood.link} link cannot give the target's mean, {amount(mean)}. "
            "Choose another --link or --family."
        )
    # A nearly constant target has a loss that is mostly rounding.
    floor = 1e-6 * likelihood.weights.sum() * mean**2 / FAMILIES[likelihood.family].variance(mean)
    return start, max(start.loss, float(floor))


def _climb(taken: Intake, basis: Basis, start: Position, size: float) -> tuple[Position, _Path]:
    options, hill = taken.options, start.hill
    method, progress = options.get("method", "newton"), Progress(options.get("progress"))
    most = _MOST_STEPS[method]
    if method == "newton":
        positions = newton(
            head_start(start, size, _wants_errors(taken, basis, hill.likelihood)), size
        )
    else:
        # The books' rule moves (b, w) itself; this is the same move, made in θ.
        unlift = np.linalg.inv(basis.lift[basis.kept])
        metric = options["rate"] * unlift @ unlift.T if "rate" in options else None
        positions = gradient_ascent(start, size, metric)
        most = min(most, int(_GRADIENT_CELLS / len(taken.rows) / start.theta.size))
    path: _Path = []
    for top in positions:
        if len(path) > options.get("max_iter", most):
            advice = "--method newton, --scale, " if method == "gradient" else ""
            raise ConvergenceError(
                f"The likelihood is still rising after {counted(len(path) - 1, 'step')}. "
                f"Look for a wildly large cell, or try {advice}--ridge or a larger --max-iter."
            )
        progress.tell(f"step {len(path):,}: loss {amount(top.loss)}")
        path.append((top.loss, top.theta))
    return top, path


def _separation(taken: Intake, basis: Basis, top: Position) -> tuple[str | None, str]:
    """Whether the likelihood has no maximum, and what to say of it."""
    if top.is_separated:
        return "complete", (
            "the classes are separable, so the likelihood has no maximum; these are the first "
            "weights that part them, and their probabilities mean little; --ridge 1 gives one"
        )
    if not top.is_running_away():
        return None, ""
    moves = np.abs(basis.lift[1:] @ top.newton_step.T).max(axis=1) * np.ptp(taken.points, axis=0)
    names = [taken.encoding.names[n] for n in np.flatnonzero(moves >= moves.max() / 20)]
    return "partial", (
        f"some rows are separable from the rest, so the weights of {listed(names, 4)} have no "
        "finite best value, though the fit has settled; --ridge 1 gives them one"
    )


def _measures(taken: Intake, top: Position, path: _Path) -> tuple[Facts, dict[str, Any]]:
    likelihood, ridge = top.hill.likelihood, taken.options.get("ridge", 0)
    best, deviance = likelihood.maximum(top.slopes.loss), max(0, 2 * float(top.slopes.loss))
    parameters = top.theta.size + (likelihood.family in ("gaussian", "gamma"))
    method = METHODS[taken.options.get("method", "newton")]
    steps, before = len(path) - 1, "quasi-Newton steps, then " if path[0][1][:, 1:].any() else ""
    facts = [("Found by", f"{before}{method}, in {counted(steps, 'step')}")]
    figures = {"family": likelihood.family, "ridge": float(ridge), "iterations": steps}
    figures |= {"deviance": deviance, "parameters": parameters, "log_likelihood": None}
    if ridge:
        facts.append(("Ridge", f"λ = {amount(ridge)}"))
    if math.isfinite(best):
        figures["log_likelihood"] = best
        facts.append(("Log-likelihood", f"{amount(best)}, deviance {amount(deviance)}"))
    return facts, figures


def _standard_errors(basis: Basis, top: Position) -> list[float] | None:
    likelihood, dispersion = top.hill.likelihood, 1.0
    if likelihood.family in ("gaussian", "gamma"):
        if (spare := likelihood.weights.sum() - top.theta.size) <= 0:
            return None
        mean = LINKS[likelihood.link].mean(top.scores[0])
        pearson = (likelihood.y - mean) ** 2 / FAMILIES[likelihood.family].variance(mean)
        dispersion = likelihood.weights @ pearson / spare
    variances = (basis.lift @ np.linalg.inv(top.information) * basis.lift).sum(axis=1)
    return list(np.sqrt(dispersion * variances).tolist())


def _step(number: int, loss: float, weights: Floats) -> dict[str, Any]:
    return {"step": number, "loss": loss, "w": weights[1:, 0].tolist(), "b": float(weights[0, 0])}


def _working(taken: Intake, likelihood: Likelihood, steps: list[dict[str, Any]]) -> Iterator[Block]:
    options, is_logistic = taken.options, isinstance(likelihood, Logistic)
    yield Heading("The problem")
    if isinstance(likelihood, Softmax):
        yield formula("maximise L = Σ ln p, where p = exp(z) / Σ exp(z) for a row's own class")
    elif is_logistic:
        yield Paragraph("The odds of the positive class are p / (1 - p), and their logarithm is z.")
        yield formula("maximise L = Σ (y z - ln(1 + exp(z))), where z = w·x + b")
    else:
        yield Paragraph(
            f"y is {likelihood.family}, with variance V about its mean m = "
            f"{LINKS[likelihood.link].text}. L is the log-likelihood."
        )
    if is_logistic:
        yield formula("gradient g = Σ (y - p) x, where x has a 1 for b")
        curvature = "H = Σ p (1 - p) x xᵀ"
    else:
        yield formula("gradient g = Σ (y - m) m' x / V, where x has a 1 for b")
        curvature = "H = Σ (m')² x xᵀ / V"
    if options.get("ridge"):
        yield Paragraph("The ridge takes λ w·w / 2 from L.")
    yield Heading(f"Steps of {METHODS[options.get('method', 'newton')]}")
    if options.get("method") == "gradient":
        yield formula("(b, w) ← (b, w) + η g")
        chosen = "η is chosen at each step, on columns made uncorrelated. --rate fixes it."
        yield Paragraph(f"η = {amount(options['rate'])}" if "rate" in options else chosen)
    elif isinstance(likelihood, Softmax):
        yield formula("(b, w) ← (b, w) + H^-1 g, where H is the curvature of -L")
    else:
        yield formula(f"(b, w) ← (b, w) + H^-1 g, where {curvature}")
    if any(steps[0]["w"]):
        yield Paragraph("The rows are many, so cheaper quasi-Newton steps led to step 0.")
    w = "w of the first class" if isinstance(likelihood, Softmax) else "w"
    yield step_grid(steps, ["step", "-L" if is_logistic else "deviance / 2", w, "b"])
