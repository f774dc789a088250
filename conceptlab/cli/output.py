"""The options that choose a view of a result, and printing that view."""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from typing import Any

import click

from conceptlab.core.errors import OptionError
from conceptlab.core.outputs import check_output
from conceptlab.core.phrases import counted
from conceptlab.core.table import Table
from conceptlab.core.writing import csv_chunks, write_csv
from conceptlab.show.document import Block, visible
from conceptlab.show.latex import as_latex
from conceptlab.show.markdown import as_markdown
from conceptlab.show.pictures import picture_kind
from conceptlab.show.result import Result
from conceptlab.show.text import as_text

Command = Callable[..., None]


def remark(text: str) -> None:
    with suppress(OSError):  # the job is worth more than a remark that nobody reads
        click.echo(visible(text), err=True)


def print_file(text: str) -> None:
    """Print what a file would hold: as UTF-8 and unchanged, unless a person is reading it."""
    if sys.stdout.isatty():
        click.echo("\n".join(map(visible, text.split("\n"))), nl=False)
    else:
        click.echo(text.encode(errors="backslashreplace"), nl=False)


def print_json(data: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "").lower() == "utf-8"
    text = json.dumps(data, ensure_ascii=not is_utf8, allow_nan=False)
    click.echo(text if text.isprintable() else json.dumps(data))


def emit_table(table: Table, save: str | None) -> None:
    """Write CSV to a file, or else to standard output."""
    if save is None:
        for chunk in csv_chunks(table):
            print_file(chunk)
        return
    write_csv(table, save)
    remark(f"Wrote {counted(len(table), 'row')} to {save}.")


@dataclass(frozen=True)
class View:
    """What the user asked to see."""

    steps: bool = False
    as_json: bool = False
    as_latex: bool = False
    draw: str | None = None
    as_markdown: bool = False

    def __post_init__(self) -> None:
        forms = {"--json": self.as_json, "--latex": self.as_latex, "--markdown": self.as_markdown}
        if len(chosen := [name for name, is_on in forms.items() if is_on]) > 1:
            raise OptionError(f"Choose one of {' and '.join(chosen)}.")
        if self.draw is not None:
            picture_kind(self.draw)
            check_output(self.draw)

    @property
    def is_typeset(self) -> bool:
        return self.as_latex or self.as_markdown

    def print(self, blocks: Callable[[], Iterable[Block]], data: Callable[[], Any]) -> None:
        """Print one view, computing only the one that is wanted."""
        if self.as_json:
            print_json(data())
        elif self.as_latex:
            print_file(as_latex(blocks()) + "\n")
        elif self.as_markdown:
            print_file(as_markdown(blocks()) + "\n")
        else:
            click.echo(as_text(blocks()))

    def show(self, result: Result) -> None:
        self.print(lambda: result.blocks(self.steps), lambda: result.to_json(self.steps))
        if self.draw is not None:
            result.draw(self.draw)
            remark(f"Drew {self.draw}.")


def view_options(command: Command) -> Command:
    """Add --steps, --draw, --json, --latex and --markdown, which reach the command as `view`."""

    @click.option("--steps", is_flag=True, help="Show the working.")
    @click.option("--draw", metavar="FILE", help="Draw to .svg, .png, .pdf, .dot or .html.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON.")
    @click.option("--latex", "as_latex", is_flag=True, help="Print a LaTeX fragment.")
    @click.option("--markdown", "as_markdown", is_flag=True, help="Print Markdown.")
    @wraps(command)
    def with_view(
        steps: bool, draw: str | None, as_json: bool, as_latex: bool, as_markdown: bool, **rest: Any
    ) -> None:
        command(view=View(steps, as_json, as_latex, draw, as_markdown), **rest)

    return with_view
