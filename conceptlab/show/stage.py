"""The main part of a page: a figure with notes beside it, and slides to step through.

Python renders every slide. An element marked by `during` is in view only at some of them, and all
that the page's script does is to show and hide such elements.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from conceptlab.show.document import Block, Heading
from conceptlab.show.html import as_html, tag
from conceptlab.show.pictures import Picture, inline_svg
from conceptlab.show.plot import Axes

_LAYER = re.compile(r'<g id="slide-(\d+)-\d+"')


@dataclass(frozen=True)
class Stage:
    """`assets` are .css and .js files. One that `is_whole` has all the answer and the working.

    A `title` replaces the answer's, if clicking could make that untrue.
    """

    html: str
    assets: tuple[Path, ...] = ()
    is_whole: bool = False
    title: str = ""


def chapters(blocks: Iterable[Block]) -> list[list[Block]]:
    """Part a document at its headings."""
    found: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Heading) or not found:
            found.append([])
        found[-1].append(block)
    return found


def during(first: int, last: int | None = None) -> dict[str, object]:
    """The attributes of an element that is in view from one slide to another, or to the end."""
    return {"data_from": first, "data_until": last}


def notes(slides: Iterable[Iterable[Block]]) -> str:
    return "".join(tag("section", as_html(each), **during(n, n)) for n, each in enumerate(slides))


def image(picture: Picture, label: str, **attributes: object) -> str:
    svg = _LAYER.sub(r'<g data-from="\1" data-until="\1"', inline_svg(picture))
    return tag("div", svg, class_="image", role="img", aria_label=label, **attributes)


@contextmanager
def layer(axes: Axes, slide: int) -> Iterator[None]:
    """What is drawn on a plot inside the block is in view at this slide only."""
    earlier = set(axes.get_children())
    yield
    for number, artist in enumerate(axes.get_children()):
        if artist not in earlier:
            artist.set_gid(f"slide-{slide}-{number}")


def button(markup: str, action: str, label: str | None = None, **attributes: object) -> str:
    return tag("button", markup, data_do=action, aria_label=label, title=label, **attributes)


def figure(content: str, tools: str = "") -> str:
    """Content is scaled to fit, and scrolls if it would then be too small to read."""
    zoom = button("−", "smaller", "Zoom out") + button("+", "larger", "Zoom in")
    view = tag("div", tag("div", content, class_="canvas"), class_="view", tabindex=0)
    return tag("figure", view, tag("div", tools, zoom, class_="tools"))


def scene(main: str, beside: str = "", slides: int = 1, kind: str = "") -> str:
    """It opens at its last slide, which is also what a viewer that runs no script shows."""
    aside = beside and tag("aside", beside, aria_live="polite")
    body = tag("div", main, aside, class_=f"scene {kind}".strip())
    if slides < 2:
        return body
    unplayed = f':root:not(.live) figure [data-until]:not([data-until="{slides - 1}"])'
    return _controls(slides - 1) + tag("style", unplayed, "{display:none}") + body


def _controls(last: int) -> str:
    moves: Sequence[str] = (
        button("Start", "start"),
        button("‹", "back", "Previous step (←)"),
        button("›", "next", "Next step (→)"),
        button("Play", "play"),
    )
    slider = tag("input", type="range", min=0, max=last, value=last, aria_label="Step")
    return tag("nav", *moves, slider, tag("output"), aria_label="Steps")
