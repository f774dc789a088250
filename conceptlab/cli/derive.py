"""`conceptlab derive`."""

from collections.abc import Sequence

import click

from conceptlab import symbolic
from conceptlab.cli.output import View, remark
from conceptlab.cli.verify import formula_options, reading
from conceptlab.core.outputs import check_output, write_file
from conceptlab.core.status import UNDECIDED
from conceptlab.symbolic.limits import PROBLEM_SECONDS


@click.command()
@formula_options
@click.option("--kernel", is_flag=True, help="State the dual with a kernel.")
@click.option("--save", metavar="FILE", help="Save the algebra, for `conceptlab verify`.")
@click.option(
    "--budget",
    metavar="SECONDS",
    type=float,
    default=PROBLEM_SECONDS,
    show_default=True,
    help="Time for the whole derivation.",
)
def derive(
    source: str | None,
    lines: Sequence[str],
    kernel: bool,
    save: str | None,
    budget: float,
    view: View,
) -> None:
    """Derive the Lagrangian, the KKT conditions and the dual of a problem.

    FILE is a file, - for standard input, or a name from `conceptlab examples`. A small problem
    with numbers only is also solved. The exit status is 3 if there is no checked dual or optimum.

    \b
    Example:  conceptlab derive svm-soft-margin --kernel
    """
    if save is not None:
        check_output(save)
    with reading(source, lines) as document:
        result = symbolic.dual(document, kernel=kernel, budget=budget)
    view.show(result)
    if save is not None:
        write_file(save, result.claim.encode())
        remark(f"Saved {save}.")
    if not result.is_settled:
        raise SystemExit(UNDECIDED)
