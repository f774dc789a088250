"""`conceptlab examples`."""

from importlib.metadata import entry_points

import click

from conceptlab.cli.output import View, print_file
from conceptlab.core.examples import TABLES, Catalogue
from conceptlab.show.document import Grid, Heading
from conceptlab.symbolic.examples import DERIVATIONS, PROBLEMS


@click.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def examples(name: str | None, as_json: bool) -> None:
    """List the built-in examples, or print one of them as a file.

    \b
    Example:  conceptlab examples enjoysport
    """
    added = (point.load() for point in entry_points(group="conceptlab.examples"))
    catalogues = [TABLES, *added, DERIVATIONS, PROBLEMS]
    if name is not None:
        everything = Catalogue("", tuple(e for catalogue in catalogues for e in catalogue.examples))
        print_file(everything[name].path.read_text("utf-8"))
        return
    rows = {c.kind: [(e.name, e.source) for e in c.examples] for c in catalogues}
    View(as_json=as_json).print(
        lambda: [block for kind in rows for block in (Heading(kind.title()), Grid(rows[kind]))],
        lambda: {kind: [{"name": n, "source": s} for n, s in rows[kind]] for kind in rows},
    )
