"""`conceptlab check posterior`."""

from typing import Any

import click

from bayesnet.arguments import evidence_options
from bayesnet.marking.posteriors import PosteriorProblem
from bayesnet.network import Network
from conceptlab.cli.check import marks_answers


@click.command()
@evidence_options
@click.argument("variable", metavar="VARIABLE[=STATE]")
@marks_answers()
def posterior(network: Network, variable: str, given: dict[str, Any], **_: Any) -> PosteriorProblem:
    """The posterior of a variable in a belief network.

    \b
    Example:  conceptlab check posterior sprinkler Rain=true --given WetGrass=true -a 0.4581
    """
    return PosteriorProblem(network, variable, given)
