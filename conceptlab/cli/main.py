"""The `conceptlab` command, which loads each subcommand only when it is asked for."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from conceptlab.core import kernel
from conceptlab.core.errors import ConceptLabError
from conceptlab.core.interrupts import INTERRUPTED, end_on_interrupt
from conceptlab.core.keywords import at_command_line
from conceptlab.core.lazy import collector_paused
from conceptlab.core.outputs import guarding_files
from conceptlab.core.streams import prepare_streams

BAD_INPUT, PIPE_CLOSED = 2, 141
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

    @collector_paused()
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = None
        if cmd_name in _BUILT_IN:
            command = getattr(import_module(f"conceptlab.cli.{cmd_name}"), cmd_name)
        elif plugin := _plugins().get(cmd_name):
            command = plugin.load()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        with at_command_line(), _explaining_failure(), guarding_files(ctx.args):
            return super().invoke(ctx)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _explaining_failure():  # --help and --version print here
            return super().parse_args(ctx, args)


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
        return
    except ConceptLabError as error:
        message = str(error)
    except MemoryError:
        message = "The machine ran out of memory. Try a smaller input."
    except BrokenPipeError:
        raise SystemExit(PIPE_CLOSED) from None  # click would give 1, which means refuted
    except OSError as error:
        message = f"{error.strerror or error}."
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    from conceptlab.cli.output import remark

    with suppress(OSError):
        remark(f"Error: {message}")
    raise SystemExit(BAD_INPUT)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="conceptlab")
def conceptlab() -> None:
    """Classical machine learning that is exact and shows its work.

    \b
    Example:  conceptlab space enjoysport --steps --draw enjoysport.png
    """


def main() -> None:
    end_on_interrupt()
    prepare_streams()
    sys.set_int_max_str_digits(0)  # counts are exact, however long
    kernel.PLAIN_SECONDS = kernel.ONE_JOB_SECONDS
    atexit.register(gc.freeze)  # a last collection of numba's objects would take 0.15 s
    conceptlab(prog_name="conceptlab")
