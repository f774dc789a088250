"""Settings for Sphinx, which builds this manual as a site."""

import re

project = html_title = "conceptlab"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_click"]
html_theme = "furo"
html_show_copyright = False
default_role = "literal"
myst_heading_anchors = 3
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False


def keep_bars_and_stars(app, what, name, member, options, lines):
    """Docstrings are plain text, in which |w| is a length and * a product."""
    for number, line in enumerate(lines):
        if line.startswith(">>>"):
            break
        lines[number] = re.sub(r"(`.*?`)|[|*]", lambda found: found[1] or rf"\{found[0]}", line)


def skip_metadata_routing(app, what, name, member, skip, options):
    """scikit-learn adds these methods to every estimator."""
    return bool(re.fullmatch(r"set_\w+_request", name)) or None


def setup(app):
    app.connect("autodoc-process-docstring", keep_bars_and_stars)
    app.connect("autodoc-skip-member", skip_metadata_routing)
