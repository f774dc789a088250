"""A learner's updates as slides, each with the model as it then stood, on one plot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.learning import plots
from conceptlab.learning.points import PointModel
from conceptlab.show.colours import class_colours
from conceptlab.show.document import Block, Heading, Paragraph, titled
from conceptlab.show.plot import new_plot
from conceptlab.show.stage import Stage, figure, image, layer, notes, scene

_MOST_POINTS = 300


@dataclass(frozen=True)
class Update:
    """`points` and `targets` are those of the rows that caused it, which `name` labels."""

    model: PointModel
    blocks: Sequence[Block]
    points: Floats = field(default_factory=lambda: np.empty(0))
    targets: Floats = field(default_factory=lambda: np.empty(0))
    name: str = ""


def updates_stage(
    model: PointModel, updates: Iterable[Update], unshown: int, in_view: Sequence[Floats] = ()
) -> Stage:
    """The last slide is the model itself, which `unshown` further updates led to.

    The plot has room for the rows, and for any further points `in_view`.
    """
    later = [Paragraph(f"{unshown:,} more updates are not shown.")] if unshown else []
    later += [Paragraph(f"Note: {note}.") for note in model.notes]
    answer = [Heading("The answer"), *later, *titled(model.answer())[1]]
    slides = [*updates, Update(model, answer)]
    points, targets = model.sample()
    shown, classes = plots.drawn_rows(len(points), _MOST_POINTS), model.schema.classes or ()
    points, targets = points[shown], targets[shown]
    causes = [update.points for update in slides if len(update.points)]
    around = np.unique(np.vstack([points, *causes, *in_view]), axis=0)
    with new_plot("") as axes:
        for number, update in enumerate(slides):
            with layer(axes, number):
                place = update.model.backdrop(axes, around)
                xy = place(points, targets)
                plots.scatter(axes, xy, targets, classes, class_colours(classes))
                update.model.mark(axes, xy, shown)
                if len(update.points):
                    plots.halo(axes, place(update.points, update.targets), len(xy), update.name)
        plots.legend(axes, below=True)
    plot = image(axes.figure, "The rows, and the model at this step")
    return Stage(scene(figure(plot), notes(update.blocks for update in slides), len(slides)))
