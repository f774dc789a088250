"""What every result can do, given its blocks and its picture."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from conceptlab.core.errors import ConceptLabError
from conceptlab.core.files import PathLike, write_file
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.html import as_html, for_notebook, tag
from conceptlab.show.latex import as_latex
from conceptlab.show.pictures import Picture as Picture
from conceptlab.show.pictures import check_plot_kind as check_plot_kind
from conceptlab.show.pictures import inline_svg, rendered
from conceptlab.show.pictures import picture_kind as picture_kind
from conceptlab.show.text import as_text

if TYPE_CHECKING:
    from conceptlab.show.page import Page
    from conceptlab.show.stage import Stage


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

    def stage(self) -> Stage | None:
        """What its page lets a reader step through or click; None if the picture is enough."""
        return None

    def blocks(self, steps: bool) -> Iterator[Block]:
        if steps:
            yield from self.working()
        yield from self.answer()

    def explain(self, steps: bool = True) -> Text:
        """The working and then the answer, as text."""
        return Text(as_text(self.blocks(steps)))

    def latex(self, steps: bool = False) -> Text:
        return Text(as_latex(self.blocks(steps)))

    def page(self) -> Page:
        """The page that `draw` writes as .html, which a notebook shows too."""
        if (stage := self.stage()) is None:
            return still_page(self.picture(), self.answer(), self._page_working())
        return staged_page(stage, self.answer(), self._page_working())

    def _page_working(self) -> Iterator[Block]:
        """Working that is past its limit does not cost a reader the page."""
        try:
            yield from self.working()
        except ConceptLabError as error:
            yield Paragraph(str(error))

    def draw(self, path: PathLike) -> None:
        """Write the picture as .svg, .png, .pdf or .dot, or a page as .html."""
        kind = picture_kind(path)
        write_file(
            path, self.page().html.encode() if kind == "html" else rendered(self.picture(), kind)
        )

    def __str__(self) -> str:
        return as_text(self.answer())

    def _repr_html_(self) -> str:
        return self._illustrated(self.answer())

    def _illustrated(self, blocks: Iterable[Block]) -> str:
        """A result that is too large to draw, or has nothing to draw, still has its words."""
        svg = ""
        with suppress(ConceptLabError):
            svg = inline_svg(self.picture())
        return for_notebook(blocks, svg)


def draw(picture: Picture, path: PathLike, blocks: Iterable[Block] = ()) -> None:
    """Write a further picture of a result; only a page has room for the blocks."""
    kind = picture_kind(path)
    is_page = kind == "html"
    write_file(
        path, still_page(picture, blocks).html.encode() if is_page else rendered(picture, kind)
    )


def staged_page(stage: Stage, answer: Iterable[Block], working: Iterable[Block]) -> Page:
    from conceptlab.show.page import Page, section

    title, rest = (stage.title, list(answer)) if stage.title else titled(answer)
    if stage.is_whole:
        return Page(title, stage)
    return Page(
        title, stage, section("The answer, as text", rest) + section("All the working", working)
    )


def still_page(picture: Picture, answer: Iterable[Block], working: Iterable[Block] = ()) -> Page:
    from conceptlab.show.page import Page, section
    from conceptlab.show.stage import Stage, figure, image

    title, rest = titled(answer)
    words = tag("div", as_html(rest), class_="sheet") if rest else ""
    stage = Stage(figure(image(picture, title)) + words)
    return Page(title, stage, section("The working", working, is_open=True))


def titled(blocks: Iterable[Block]) -> tuple[str, list[Block]]:
    """A document's opening heading, and the rest."""
    match list(blocks):
        case [Heading(text), *rest]:
            return text, rest
        case every:
            return "conceptlab", every
