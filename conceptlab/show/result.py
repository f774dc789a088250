"""What every result can do, given its blocks and its picture."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from conceptlab.core.errors import ConceptLabError
from conceptlab.core.files import PathLike
from conceptlab.core.outputs import write_file
from conceptlab.show.document import Block, Paragraph
from conceptlab.show.html import for_notebook
from conceptlab.show.latex import as_latex
from conceptlab.show.markdown import as_markdown
from conceptlab.show.page import Page
from conceptlab.show.pictures import Picture, inline_svg, picture_kind, rendered
from conceptlab.show.stage import Stage
from conceptlab.show.text import as_text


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

    def markdown(self, steps: bool = False) -> Text:
        """Markdown, with any formulas as LaTeX between dollar signs."""
        return Text(as_markdown(self.blocks(steps)))

    def page(self) -> Page:
        """The page that `draw` writes as .html, which a notebook shows too."""
        if (stage := self.stage()) is None:
            return Page.still(self.picture(), self.answer(), self._page_working())
        return Page.staged(stage, self.answer(), self._page_working())

    def _page_working(self) -> Iterator[Block]:
        """Working that is past its limit does not cost a reader the page."""
        try:
            yield from self.working()
        except ConceptLabError as error:
            yield Paragraph(str(error))

    def draw(self, path: PathLike) -> None:
        """Write the picture as .svg, .png, .pdf or .dot, or a page as .html."""
        _write(path, self.picture, self.page)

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
    _write(path, lambda: picture, lambda: Page.still(picture, blocks))


def _write(path: PathLike, picture: Callable[[], Picture], page: Callable[[], Page]) -> None:
    kind = picture_kind(path)
    write_file(path, page().html.encode() if kind == "html" else rendered(picture(), kind))
