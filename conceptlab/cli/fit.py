"""`conceptlab fit`, whose subcommands are the `conceptlab.learners` entry points."""

import click

from conceptlab.cli.plugins import Plugins


@click.group(cls=Plugins, points="conceptlab.learners", subcommand_metavar="LEARNER TABLE")
def fit() -> None:
    """Learn a model from a table, with any of these learners.

    \b
    Example:  conceptlab fit c45 playtennis --save tennis.json
    """
