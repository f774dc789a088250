"""Pictures of several plots, and the page that gathers them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from conceptlab.core.files import PathLike, write_file
from conceptlab.show.document import Heading
from conceptlab.show.page import as_html, as_page
from conceptlab.show.plot import Axes, Plot, new_plot
from conceptlab.show.result import Result, illustrated, picture_kind

Panel = Callable[[Axes], None]


def panels(drawers: Sequence[Panel], width: float = 4.8, height: float = 3.9) -> Plot:
    """Up to three side by side, and four in a square."""
    down, across = (2, 2) if len(drawers) == 4 else (1, len(drawers))
    with new_plot("") as unused:
        figure = unused.figure
        unused.remove()
        figure.set_size_inches(width * across, height * down)
        # Long labels on one panel must not squeeze the panel below it.
        parts = figure.subfigures(down, across, squeeze=False).flat
        for draw, part in zip(drawers, parts, strict=True):
            draw(part.subplots())
    return figure


class Report(Result):
    """A result whose page puts its conclusion first, then its plots, then its working."""

    def sections(self) -> Iterable[Result]:
        return [self]

    def draw(self, path: PathLike) -> None:
        if picture_kind(path) != "html":
            super().draw(path)
            return
        parts = (
            [as_html(section.answer()), illustrated(section.picture(), section.working())]
            for section in self.sections()
        )
        title = next(block.text for block in self.answer() if isinstance(block, Heading))
        write_file(path, as_page(title, "\n".join(chain.from_iterable(parts))).encode())

    def __repr__(self) -> str:
        return str(self)
