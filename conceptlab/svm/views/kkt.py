"""Each row's multiplier and margin, and its role under the KKT conditions (Li Hang, 7.2.3)."""

from collections.abc import Callable, Iterator
from typing import Any

from conceptlab.show.document import Grid
from conceptlab.show.formulas import text
from conceptlab.svm.views.quantities import Quantities

_ROUNDING = 1e-9


def kkt_rows(numbers: Quantities, write: Callable[[Any], str] = text) -> Iterator[dict[str, Any]]:
    solution, history = numbers.solution, numbers.model.history
    assert solution is not None and history is not None
    box, problem, found = solution.box, solution.problem, solution.certificate
    doubt = 0 if numbers.is_exact else found.kkt_violation + _ROUNDING

    def show(value: Any) -> str:
        return write(value if numbers.is_exact else round(value, 10))

    for place, row in enumerate(history.rows.numbers[problem.rows].tolist()):
        beta, miss, y = box.beta[place], box.residuals[place] - found.b, problem.y[place]
        is_bound = beta != 0 and beta in (box.low[place], box.high[place])
        if problem.classes:
            shortfall = miss if y > 0 else -miss
            line = {"y": f"{y:+.0f}", "alpha": write(abs(beta)), "y f(x)": show(1 - shortfall)}
            role = _role(shortfall, doubt, "margin", "beyond", "inside")
            if abs(shortfall - 1) <= doubt or shortfall > 1:
                role = "misclassified" if shortfall > 1 + doubt else "on the boundary"
        else:
            shortfall = abs(miss) - box.epsilon
            line = {"y": text(y), "beta": write(beta), "y - f(x)": show(miss)}
            role = _role(shortfall, doubt, "tube", "within", "outside")
        role = f"support vector{' at C' * bool(is_bound)}, {role}" if beta else role
        yield {"row": row, **line, "slack": show(max(shortfall, 0 * beta)), "role": role}


def _role(shortfall: Any, doubt: float, edge: str, safe: str, unsafe: str) -> str:
    return f"{'on' if abs(shortfall) <= doubt else unsafe if shortfall > 0 else safe} the {edge}"


def kkt_table(numbers: Quantities) -> Grid:
    lines = list(kkt_rows(numbers))
    return Grid([list(map(str, line.values())) for line in lines], list(lines[0]))
