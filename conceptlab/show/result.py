"""What every result can do, given its blocks and its picture."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike, write_file
from conceptlab.core.phrases import listed
from conceptlab.show.document import Block, Heading
from conceptlab.show.dot import Graph
from conceptlab.show.latex import as_latex
from conceptlab.show.page import as_html, as_page
from conceptlab.show.plot import Plot, render_plot
from conceptlab.show.text import as_text

Picture: TypeAlias = Graph | Plot
PICTURE_KINDS = (".svg", ".png", ".pdf", ".dot", ".html")


class Text(str):
    """A string that a prompt or a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


class Result(ABC):
    """An answer that can be printed, explained, drawn and turned into JSON."""

    @abstractmethod
    def answer(self) -> Iterable[Block]: ...

    @abstractmethod
    def picture(self) -> Picture: ...

    @abstractmethod
    def to_json(self, steps: bool = False) -> dict[str, Any]:
        """The answer, and its steps if asked, as plain dicts, lists, text and numbers."""

    def working(self) -> Iterable[Block]:
        return ()

    def blocks(self, steps: bool) -> Iterator[Block]:
        if steps:
            yield from self.working()
        yield from self.answer()

    def explain(self, steps: bool = True) -> Text:
        """The working and then the answer, as text."""
        return Text(as_text(self.blocks(steps)))

    def latex(self, steps: bool = False) -> Text:
        return Text(as_latex(self.blocks(steps)))

    def draw(self, path: PathLike) -> None:
        """Write the picture as .svg, .png, .pdf or .dot, or with the working as .html."""
        draw(self.picture(), path, self.blocks(steps=True))

    def __str__(self) -> str:
        return as_text(self.answer())

    def _repr_html_(self) -> str:
        return illustrated(self.picture(), self.answer())


def picture_kind(path: PathLike) -> str:
    suffix = Path(str(path)).suffix.lower()
    if suffix not in PICTURE_KINDS:
        raise FileError(
            f"Cannot draw to {path}. End the name with one of: {listed(PICTURE_KINDS)}."
        )
    return suffix[1:]


def check_plot_kind(kind: str) -> None:
    if kind == "dot":
        raise FileError("A plot has no DOT form. Draw it as .svg, .png, .pdf or .html.")


def draw(picture: Picture, path: PathLike, blocks: Iterable[Block] = ()) -> None:
    """Write a picture; only a page has room for the blocks."""
    kind = picture_kind(path)
    if kind == "html":
        blocks = list(blocks)
        titles = [block.text for block in blocks if isinstance(block, Heading)]
        data = as_page(titles[-1] if titles else "", illustrated(picture, blocks)).encode()
    else:
        data = _rendered(picture, kind)
    write_file(path, data)


def _rendered(picture: Picture, kind: str) -> bytes:
    from conceptlab.show.render import render_graph

    if not hasattr(picture, "savefig"):
        return (
            bytes(picture.source.encode()) if kind == "dot" else render_graph(picture.source, kind)
        )
    check_plot_kind(kind)
    return render_plot(picture, kind)


def illustrated(picture: Picture, blocks: Iterable[Block]) -> str:
    svg = _rendered(picture, "svg").decode()
    return f"<div>{svg[svg.index('<svg') :]}{as_html(blocks)}</div>"
