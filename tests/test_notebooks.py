"""The example notebooks run, and results show themselves in them."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import trees
from bayesnet import Network, Node

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "docs" / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_cell_shows_a_picture_table_or_formula(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        shown = cell.outputs[-1].data.get("text/html", "")
        assert any(f"<{tag}" in shown for tag in ("svg", "table", "math", "iframe")), cell.source


def test_a_result_too_large_to_draw_still_shows_its_table():
    shown = Network([Node(f"x{n}", ["a", "b"], [0.5, 0.5]) for n in range(501)])._repr_html_()
    assert "<td>x500</td>" in shown and "<svg" not in shown


def test_users_text_stays_text_in_a_notebook():
    tree = trees.id3([{"<i>$a": "<b>", "y": "1$"}, {"<i>$a": '"><u>', "y": "2$"}])
    for shown in (tree._repr_html_(), tree.page()._repr_html_()):
        assert not any(tag in shown for tag in ("<i>$", "<u>"))
    assert "mathjax_ignore" in tree._repr_html_()
