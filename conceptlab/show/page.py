"""One HTML file that needs no server and no network."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from conceptlab.show.document import Block
from conceptlab.show.html import as_html, escape, tag
from conceptlab.show.stage import Stage, button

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

    @property
    def html(self) -> str:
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


def section(title: str, blocks: Iterable[Block], is_open: bool = False) -> str:
    """A part that a reader can open and close; nothing if it is empty."""
    body = as_html(blocks)
    return body and tag("details", tag("summary", escape(title)), body, open=is_open)
