"""One HTML file that needs no server and no network."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from conceptlab.show.document import Block, titled
from conceptlab.show.html import as_html, escape, tag
from conceptlab.show.pictures import Picture
from conceptlab.show.stage import Stage, button, figure, image

_ASSETS = Path(__file__).with_name("assets")
_SHARED = (_ASSETS / "page.css", _ASSETS / "page.js")
_FRAME = "width:100%;height:44rem;border:0"
# The policy lets the page run its own script and nothing else, and fetch nothing.
_DOCUMENT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline';
    script-src 'sha256-{hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
<header><h1>{title}</h1>{theme}</header>
<main>
{body}
</main>
<script type="module">{script}</script>
</html>
"""


@dataclass(frozen=True, repr=False)
class Page:
    """`html` is the whole file. A notebook shows it, working, in a frame."""

    title: str
    stage: Stage
    appendix: str = ""

    @classmethod
    def staged(cls, stage: Stage, answer: Iterable[Block], working: Iterable[Block]) -> Self:
        title, rest = (stage.title, answer) if stage.title else titled(answer)
        if stage.is_whole:
            return cls(title, stage)
        parts = _section("The answer, as text", rest), _section("All the working", working)
        return cls(title, stage, "".join(parts))

    @classmethod
    def still(
        cls, picture: Picture, answer: Iterable[Block], working: Iterable[Block] = ()
    ) -> Self:
        title, rest = titled(answer)
        words = tag("div", as_html(rest), class_="sheet") if rest else ""
        stage = Stage(figure(image(picture, title)) + words)
        return cls(title, stage, _section("The working", working, is_open=True))

    @property
    def html(self) -> str:
        import base64
        import hashlib

        script = self._joined(".js")
        return _DOCUMENT.format(
            title=escape(self.title),
            style=self._joined(".css"),
            theme=button("◐", "theme", "Light or dark"),
            body=self.stage.html + self.appendix,
            script=script,
            hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )

    def _joined(self, suffix: str) -> str:
        paths = (*_SHARED, *self.stage.assets)
        return "\n".join(path.read_text("utf-8") for path in paths if path.suffix == suffix)

    def _repr_html_(self) -> str:
        source = self.html.replace("&", "&amp;").replace('"', "&quot;")
        settings = f'title="{escape(self.title)}" sandbox="allow-scripts" style="{_FRAME}"'
        return tag("div", f'<iframe {settings} srcdoc="{source}"></iframe>')

    def __repr__(self) -> str:
        return f"<Page: {self.title}>"


def _section(title: str, blocks: Iterable[Block], is_open: bool = False) -> str:
    """A part that a reader can open and close; nothing if it is empty."""
    body = as_html(blocks)
    return body and tag("details", tag("summary", escape(title)), body, open=is_open)
