"""Settings for Sphinx, which builds this manual as a site."""

import re

from conceptlab.core.reading.options import TableOptions

project = html_title = "conceptlab"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_show_copyright = False
default_role = "literal"
myst_heading_anchors = 3
smartquotes = False  # it would turn the -- of an example into a dash
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_class_signature = "separated"

# The steps by which a model or a result is made, which only a new kind of one need know.
PLUMBING = re.compile(
    r"set_\w+_request|get_metadata_routing|(from_)?state|\w+_at|answers?|shares|reasons|working|blocks|stage|picture"
    r"|backdrop|mark|fitted|lifted|roundings"
)
TABLE_OPTIONS = (
    "|".join(TableOptions.__annotations__).replace("_", "-").replace("domains", "domain")
)


def keep_bars_and_stars(lines):
    """Docstrings and help are plain text, in which |w| is a length and * a product."""
    for number, line in enumerate(lines):
        if line.startswith(">>>"):
            break
        lines[number] = re.sub(r"(`.*?`)|[|*]", lambda found: found[1] or rf"\{found[0]}", line)


def without_table_options(app, context, lines):
    """Nearly every command has them, and the page on tables lists them once."""
    options = re.split(r"(?m)^(?=\.\. option::)", "\n".join(lines))
    own = (
        text
        for text in options
        if not re.match(rf"\S+ \S+ --({TABLE_OPTIONS})\s", text.replace(",", " "))
    )
    lines[:] = "".join(own).split("\n")
    keep_bars_and_stars(lines)


def skip_plumbing(app, what, name, member, skip, options):
    """Only estimators and the parts of a network are built by calling their class."""
    if name == "__init__":
        return not re.search("estimators|bayesnet.(n|rules)", getattr(member, "__module__", ""))
    return bool(PLUMBING.fullmatch(name)) or None


def setup(app):
    app.connect("autodoc-process-docstring", lambda *event: keep_bars_and_stars(event[-1]))
    app.connect("autodoc-skip-member", skip_plumbing)
    app.connect("sphinx-click-process-options", without_table_options)
