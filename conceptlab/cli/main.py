"""The `conceptlab` command, which loads each subcommand only when it is asked for."""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from typing import Any

import click

from conceptlab.cli.output import remark
from conceptlab.core.errors import ConceptLabError

BAD_INPUT, INTERRUPTED = 2, 130
_BUILT_IN = (
    "bias",
    "compare",
    "derive",
    "evaluate",
    "examples",
    "fit",
    "predict",
    "space",
    "svm",
    "verify",
)


def _plugins() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="conceptlab.commands")}


class Commands(click.Group):
    """The built-in commands, and those that packages add as `conceptlab.commands` entry points."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*_BUILT_IN, *_plugins()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = None
        if cmd_name in _BUILT_IN:
            command = getattr(import_module(f"conceptlab.cli.{cmd_name}"), cmd_name)
        elif plugin := _plugins().get(cmd_name):
            command = plugin.load()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ConceptLabError as error:
            message = str(error)
        except MemoryError:
            message = "The machine ran out of memory. Try a smaller input."
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            message = f"{error.strerror or error}."
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        remark(f"Error: {message}")
        raise SystemExit(BAD_INPUT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="conceptlab")
def conceptlab() -> None:
    """Classical machine learning that is exact and shows its work.

    \b
    Try:  conceptlab space enjoysport --steps --draw enjoysport.png
    """


def main() -> None:
    sys.set_int_max_str_digits(0)  # counts are exact, however long
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft file is left
    atexit.register(gc.freeze)  # a last collection of numba's objects would take 0.15 s
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    conceptlab(prog_name="conceptlab")
