"""`conceptlab fit`, whose subcommands are the `conceptlab.learners` entry points."""

from importlib.metadata import entry_points

import click

from conceptlab.core.lazy import collector_paused


class Learners(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group="conceptlab.learners").names)

    @collector_paused()
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        points = entry_points(group="conceptlab.learners", name=cmd_name.lower().replace(".", ""))
        return next((point.load() for point in points), None)


@click.group(cls=Learners, subcommand_metavar="LEARNER TABLE")
def fit() -> None:
    """Learn a model from a table, with any of these learners.

    \b
    Example:  conceptlab fit c45 playtennis --save tennis.json
    """
