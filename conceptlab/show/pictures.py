"""A picture is a graph or a plot. Either becomes the bytes of a file, or SVG inside a page."""

import re
from pathlib import Path
from typing import TypeAlias

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike
from conceptlab.core.phrases import listed
from conceptlab.show.dot import Graph
from conceptlab.show.plot import Plot, render_plot

Picture: TypeAlias = Graph | Plot
PICTURE_KINDS = (".svg", ".png", ".pdf", ".dot", ".html")
# Graphviz's titles are its own names for nodes, which a browser would show as tips.
_UNWANTED = re.compile(r"<title>.*?</title>|<!--.*?-->|<metadata>.*?</metadata>", re.DOTALL)
_PATH, _FINE_DETAIL = re.compile(r'<path d="[^"]*"'), re.compile(r"(?<=\.\d\d)\d+| \n")


def picture_kind(path: PathLike) -> str:
    suffix = Path(str(path)).suffix.lower()
    if suffix not in PICTURE_KINDS:
        raise FileError(
            f"Cannot draw to {path}. End the name with one of: {listed(PICTURE_KINDS)}."
        )
    return suffix[1:]


def is_plot(picture: Picture) -> bool:
    return hasattr(picture, "savefig")


def check_plot_kind(kind: str) -> None:
    if kind == "dot":
        raise FileError("A plot has no DOT form. Draw it as .svg, .png, .pdf or .html.")


def rendered(picture: Picture, kind: str) -> bytes:
    from conceptlab.show.render import render_graph

    if is_plot(picture):
        check_plot_kind(kind)
        return render_plot(picture, kind)
    return bytes(picture.source.encode()) if kind == "dot" else render_graph(picture.source, kind)


def inline_svg(picture: Picture) -> str:
    svg = rendered(picture, "svg").decode()
    svg = _UNWANTED.sub("", svg[svg.index("<svg") :])
    return _PATH.sub(lambda path: _FINE_DETAIL.sub("", path[0]), svg)
