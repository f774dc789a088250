"""Pictures of several plots, and the page that gathers them."""

from collections.abc import Callable, Iterable, Sequence

from conceptlab.show.html import as_html, tag
from conceptlab.show.plot import Axes, Plot, new_plot
from conceptlab.show.result import Result
from conceptlab.show.stage import Stage, image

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

    def stage(self) -> Stage:
        parts = (
            as_html(section.answer())
            + image(section.picture(), "Plots of the scores")
            + as_html(section.working())
            for section in self.sections()
        )
        sheet = tag("div", *(tag("section", part) for part in parts), class_="sheet")
        return Stage(sheet, is_whole=True, title="Evaluation report")

    def __repr__(self) -> str:
        return str(self)
