"""A group of subcommands that any package can add to."""

from importlib.metadata import entry_points
from typing import Any

import click

from conceptlab.core.lazy import collector_paused


class Plugins(click.Group):
    """Each entry point of the group `points` is loaded only when it is asked for."""

    def __init__(self, points: str, **settings: Any) -> None:
        super().__init__(**settings)
        self._points = points

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(entry_points(group=self._points).names)

    @collector_paused()
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        points = entry_points(group=self._points, name=cmd_name.lower().replace(".", ""))
        return next((point.load() for point in points), None)
