"""Laying out DOT with the Graphviz inside pygraphviz, so that none need be installed."""

import html
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from conceptlab.show.fonts import bundled_font_folders

_PNG_DPI = 144
_PNG_LARGEST_INCHES = 60
_FONT_SETTINGS = """<fontconfig>
<dir>/usr/share/fonts</dir> <dir>/usr/local/share/fonts</dir> <dir prefix="xdg">fonts</dir>
{bundled}
<cachedir prefix="xdg">fontconfig</cachedir>
<alias binding="strong"><family>Helvetica</family><prefer>
  <family>Liberation Sans</family><family>Noto Sans CJK SC</family><family>DejaVu Sans</family>
</prefer></alias>
</fontconfig>"""

# Graphviz keeps global state.
_one_at_a_time = threading.Lock()


def render_graph(dot: str, kind: str) -> bytes:
    """Draw DOT source as svg, png or pdf."""
    import pygraphviz

    with _one_at_a_time:
        _load_fonts()
        graph = pygraphviz.AGraph(string=dot)
        if kind == "png":
            graph.graph_attr.update(dpi=_PNG_DPI, size=_PNG_LARGEST_INCHES)
        return bytes(graph.draw(format=kind, prog="dot"))


@cache
def _load_fonts() -> None:
    """On Linux, start Fontconfig with a Chinese font added; it reads its settings only once."""
    import pygraphviz

    if sys.platform != "linux":
        return
    bundled = "".join(f"<dir>{html.escape(folder)}</dir>" for folder in bundled_font_folders())
    with tempfile.NamedTemporaryFile(buffering=0) as settings, _muted_warnings():
        settings.write(_FONT_SETTINGS.format(bundled=bundled).encode())
        os.environ.setdefault("FONTCONFIG_FILE", settings.name)
        try:
            pygraphviz.AGraph(string="graph { a [fontname=Helvetica] }").layout("dot")
        finally:
            if os.environ["FONTCONFIG_FILE"] == settings.name:
                del os.environ["FONTCONFIG_FILE"]


@contextmanager
def _muted_warnings() -> Iterator[None]:
    """The wheel's Fontconfig warns, from C, about each system setting newer than itself."""
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
