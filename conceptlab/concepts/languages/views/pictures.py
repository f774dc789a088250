"""Pictures of version spaces in any language: a lattice, a summary, or rectangles in the plane."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from conceptlab.concepts import lattice
from conceptlab.concepts.bits import bits_of
from conceptlab.concepts.languages.answers.solutions import Solutions
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.scales import Intervals, RealLine, Scale, ends
from conceptlab.concepts.languages.views import report
from conceptlab.concepts.wording import hypotheses, written
from conceptlab.core.phrases import counted, listed
from conceptlab.core.table import Floats
from conceptlab.learning import plots
from conceptlab.show import dot
from conceptlab.show.plot import Axes, Plot, caption, new_plot
from conceptlab.show.result import Picture

_STACKED, _SUMMARISED, _RECTANGLES, _MOST_TICKS, _WIDEST_LAYER = 6, 6, 12, 25, 5


def space_picture(space: Solutions) -> Picture:
    scales, title = space.universe.scales, report.title(space)
    if len(scales) == 2 and all(isinstance(scale, Intervals) for scale in scales):
        return _plane(space)
    if space.conflict is not None:
        return lattice.conflict_picture(title, space.problem.examples, space.conflict, "hypothesis")
    if space.exact_size and space.exact_size <= lattice.MAX_NODES:
        members = list(space)
        edges = lattice.cover_edges(
            members, lambda g, h: g is not h and space.engine.includes(g, h)
        )
        if len(edges) <= lattice.MAX_EDGES and _widest_layer(len(members), edges) <= _WIDEST_LAYER:
            return _lattice(space, members, edges)
    return _summary(space) if space.witness is not None and not space.tolerate else _best(space)


def _widest_layer(count: int, edges: Sequence[tuple[int, int]]) -> int:
    depths = [0] * count
    for specific, general in list(edges) * count:
        depths[general] = max(depths[general], depths[specific] + 1)
    return max(Counter(depths).values())


def _texts_of(h: Any) -> list[str]:
    """A hypothesis with a line for each constraint, term or clause."""
    if not isinstance(h, Concept):
        return [str(h)]
    if len(h.boxes) != 1 or h.negated or not h.length:
        return h.parts(_STACKED)
    phrases = [scale.phrase(mask) for scale, mask in h.universe.constraints(h.boxes[0])]
    shown, hidden = phrases[: 2 * _STACKED], phrases[2 * _STACKED :]
    return [*shown, f"and {len(hidden)} more"] if hidden else shown


def lines_of(h: Any) -> list[str]:
    """A hypothesis as lines of markup."""
    return [dot.markup(text, most=130) for text in _texts_of(h)]


def _lattice(space: Solutions, members: list[Any], edges: list[tuple[int, int]]) -> dot.Graph:
    inner = {"S": {general for _, general in edges}, "G": {specific for specific, _ in edges}}

    def mark(number: int) -> str:
        if space.tolerate:
            return counted(space.errors(members[number]), "error")
        return " = ".join(name for name, others in inner.items() if number not in others)

    nodes = [(mark(number), lines_of(h)) for number, h in enumerate(members)]
    return lattice.lattice_picture(report.title(space), hypotheses(len(members)), nodes, edges)


def _summary(space: Solutions) -> dot.Graph:
    S, G = space.specific.listing(_SUMMARISED), space.general.listing(_SUMMARISED)
    alone = [side.members[0] for side in (S, G) if side.count == 1]

    def texts_of(h: Any) -> list[str]:
        return _texts_of(h) if h in alone else [written(h)]

    return lattice.summary_picture(report.title(space), report.size_phrase(space), S, G, texts_of)


def _best(space: Solutions) -> dot.Graph:
    graph, best = dot.new_graph(report.title(space), report.size_phrase(space)), space.best
    wrong = dot.markup(f"wrong in rows {listed(best.rows) or '(none)'}", dot.MUTED, most=130)
    mark = f"{best.title.lower()}: {counted(best.errors, 'error')}"
    lattice.hypothesis_node(graph, "best", mark, [*lines_of(best.hypothesis), wrong])
    return graph


def _places(scale: Scale, cells: Any) -> Floats:
    """Where rows are drawn: a number at itself, and an ordered value at its rank."""
    return np.asarray(scale.cuts[cells // 2] if isinstance(scale, RealLine) else cells, np.float64)


def _sides(scale: Scale, mask: int, view: tuple[float, float], room: float) -> list[float]:
    if not isinstance(scale, RealLine):
        low, high = ends(mask)
        return [low - room, high + room]
    beyond = view[0] - (view[1] - view[0]), view[1] + (view[1] - view[0])
    return [
        far if end is None else end
        for (end, _), far in zip(scale.limits(mask), beyond, strict=True)
    ]


def _plane(space: Solutions) -> Plot:
    scales = space.universe.scales
    rows = space.rows.without_gaps()
    rows = rows.take(plots.drawn_rows(len(rows)))
    xy = np.column_stack([_places(s, cells) for s, cells in zip(scales, rows.codes, strict=True)])
    with new_plot(report.title(space), *space.universe.names) as axes:
        views = [
            _view(scale, axis) for scale, axis in zip(scales, (axes.xaxis, axes.yaxis), strict=True)
        ]
        colours = [dot.BLUE, dot.ORANGE]
        plots.scatter(axes, xy, np.where(rows.labels, 0.0, 1.0), ["positive", "negative"], colours)
        if space.tolerate or space.witness is None:
            _rectangles(axes, "best", [space.best.hypothesis], views)
            plots.ring(axes, xy[np.isin(rows.numbers, space.best.rows)], len(xy), "its errors")
        else:
            _rectangles(axes, "S", space.specific.members, views)
            _rectangles(axes, "G", space.general.members, views)
        axes.set(xlim=views[0], ylim=views[1])
        plots.legend(axes)
    return axes.figure


def _view(scale: Scale, axis: Any) -> tuple[float, float]:
    if isinstance(scale, RealLine):
        return plots.span(scale.cuts if len(scale.cuts) else np.zeros(1))
    cells = list(bits_of(scale.full))[:: scale.size // _MOST_TICKS + 1]
    axis.set_ticks(cells, [caption(scale.values[cell])[:20] for cell in cells])
    return -0.6, scale.size - 0.4


def _rectangles(
    axes: Axes, name: str, members: Sequence[Concept], views: Sequence[tuple[float, float]]
) -> None:
    """S is solid. Members of G are dashed, and on a grid each stands a little apart.

    Where members have several boxes each, only one is drawn, as more could not be told apart.
    """
    is_union, is_general = any(len(h.boxes) > 1 for h in members), name == "G"
    shown = members[: 1 if is_union else _RECTANGLES]
    label = name if len(members) == len(shown) else f"{name}: {len(shown)} of {len(members):,}"
    for number, h in enumerate(shown):
        colour = dot.PALETTE[2 + number % 6] if is_general else dot.BLUE
        room = 0.25 + 0.2 * number / len(shown) if is_general else 0.15
        for place, box in enumerate(h.boxes):
            x, y = map(_sides, h.universe.scales, box, views, (room, room))
            outline = [x[0], x[1], x[1], x[0], x[0]], [y[0], y[0], y[1], y[1], y[0]]
            axes.fill(*outline, color=colour, alpha=0.06 if is_general else 0.18, linewidth=0)
            text = label if not number and not place else None
            axes.plot(*outline, "--" if is_general else "-", color=colour, lw=1.4, label=text)
