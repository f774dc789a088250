import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import conceptlab

HOSTILE = ['<b>&amp;"x"', "a\\Nb\\", "$%_{#}", "\x1b[31m红"]


def in_a_process(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=True)


def test_json_goes_to_stdout_and_remarks_to_stderr(run):
    result = run("space", "enjoysport", "--json", "--ask", "--steps", "--sample", 2)
    data = json.loads(result.stdout)
    assert data["specific"] == [{"Sky": "Sunny", "AirTemp": "Warm", "Wind": "Strong"}]
    assert data["general"] == [{"Sky": "Sunny"}, {"AirTemp": "Warm"}]
    assert (data["rows"], data["target"], data["general_count"], data["size"]) == (
        4,
        "EnjoySport",
        2,
        6,
    )
    assert [step["size"] for step in data["steps"]] == [64, 32, 28, 6]
    assert (data["ask"]["positive"], len(data["sample"])) == (3, 2)
    assert "4 rows, 6 attributes" in result.stderr
    assert "target EnjoySport" in result.stderr


def test_the_working_gives_reasons(run):
    text = run("space", "enjoysport", "--steps").stdout
    assert "by adding Sky = Sunny or AirTemp = Warm or Forecast = Same" in text
    assert "Water = Cool fails: the result is not more general than any member of S" in text
    assert "<?, ?, ?, ?, ?, Same> does not cover this positive, so remove it" in text


def test_standard_input_with_no_positive(run):
    data = json.loads(
        run("space", "-", "--json", "--domain", "a=p,q,r", input="a,b\np,no\n").stdout
    )
    assert (data["specific"], data["general"], data["size"]) == (
        [None],
        [{"a": "q"}, {"a": "r"}],
        3,
    )


def test_an_empty_space_is_a_result(run):
    result = run("space", "playtennis", "--ask", "--sample", 1)
    assert result.exit_code == 0
    assert "Empty from row 4" in result.stdout
    assert "Rows 1, 3, 4 conflict" in result.stdout


def test_classify(run, write):
    path = write("Sunny,Warm,Normal,Light,Warm,Same\nSunny,?,Normal,Strong,Warm,Same\n")
    result = run("space", "enjoysport", "--classify", path, "--json")
    assert json.loads(result.stdout)["votes"] == [
        {"verdict": "split", "positive": 3, "negative": 3, "unsure": 0},
        {"verdict": "unsure", "positive": 2, "negative": 0, "unsure": 4},
    ]
    assert "Wind = Light" in result.stderr


def test_other_algorithms(run, tmp_path):
    drawn = ("--steps", "--draw", tmp_path / "a.svg")
    assert (
        "negative rows: 1, 2, 6, 8, 14"
        in run("space", "playtennis", "--algorithm", "find-s", *drawn).stdout
    )
    assert (
        "6 of 973"
        in run("space", "enjoysport", "--algorithm", "list-then-eliminate", *drawn).stdout
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["absent.csv"],
        ["enjoysport", "--draw", "a.gif"],
        ["enjoysport", "--draw", "absent/a.svg"],
        ["enjoysport", "--domain", "Sky"],
        ["enjoysport", "--budget", "0"],
        ["enjoysport", "--json", "--latex"],
        ["watermelon-3.0", "--algorithm", "list-then-eliminate", "--ask"],
        ["lihang-regression"],
    ],
)
def test_bad_input_ends_with_a_message_and_status_2(run, arguments):
    result = run("space", *arguments)
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith("Error: ")


def test_a_spent_budget_gives_what_is_known_and_status_3(run, write):
    bits = np.random.default_rng(0).random((300, 100)) < 0.9
    rows = ["1," * 100 + "yes", *("".join(f"{bit:d}," for bit in row) + "no" for row in bits)]
    result = run("space", write("\n".join(rows)), "--budget", 0.1, "--steps", "--sample", 1)
    assert result.exit_code == 3
    assert "Incomplete" in result.stdout
    assert "between" in result.stdout


def test_a_picture_never_replaces_its_input(run, write):
    path = write("a,b\np,yes\n", "table.dot")
    assert run("space", path, "--draw", path).exit_code == 2
    assert path.read_text() == "a,b\np,yes\n"


def texts_in(svg):
    return ["".join(node.itertext()) for node in ElementTree.parse(svg).iterfind(".//{*}text")]


def test_the_lattice_is_mitchells_figure(tmp_path):
    space = conceptlab.version_space("enjoysport")
    space.draw(tmp_path / "a.svg")
    texts = texts_in(tmp_path / "a.svg")
    assert {repr(h) for h in space} < set(texts)
    assert (texts.count("S"), texts.count("G"), space.picture().source.count("->")) == (1, 2, 7)


def test_a_large_space_is_summarised():
    source = conceptlab.version_space(conceptlab.example("enjoysport").take([0])).picture().source
    assert source.count("->") == 2
    assert "62 hypotheses in between" in source


def test_users_text_stays_text(tmp_path):
    space = conceptlab.version_space([["<i>", "b", "c", "d", "e"], [*HOSTILE, "yes"]], header=True)
    space.draw(tmp_path / "a.svg")
    assert {'<i> = <b>&amp;"x"', "b = a\\Nb\\", "d = \\x1b[31m红"} < set(
        texts_in(tmp_path / "a.svg")
    )
    space.draw(tmp_path / "a.html")
    for page in ((tmp_path / "a.html").read_text("utf-8"), space._repr_html_()):
        assert "<b>" not in page
        assert "<i>" not in page
    assert "\x1b" not in space.explain()
    assert r"a\textbackslash{}Nb\textbackslash{}, \$\%\_\{\#\}" in space.latex()


def test_chinese_characters_are_drawn_as_themselves(tmp_path):
    from conceptlab.show.render import render_graph

    # A character with no glyph is drawn as a box of its code, so these two would differ.
    assert render_graph('graph { "\u4e00" }', "png") == render_graph('graph { "\u2f00" }', "png")


@pytest.mark.parametrize(("kind", "mark"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_drawing_is_quiet_and_needs_no_program(kind, mark, tmp_path):
    path = tmp_path / f"a.{kind}"
    result = in_a_process("-m", "conceptlab", "space", "watermelon-1", "--draw", path, PATH="")
    assert path.read_bytes().startswith(mark)
    assert b"Fontconfig" not in result.stderr


def test_a_terminal_that_knows_only_ascii():
    result = in_a_process(
        "-m", "conceptlab", "space", "watermelon-1", "--json", PYTHONIOENCODING="ascii"
    )
    assert json.loads(result.stdout)["target"] == "好瓜"


def test_a_small_job_imports_nothing_heavy(tmp_path):
    arguments = (
        "-X",
        "importtime",
        "-m",
        "conceptlab",
        "space",
        "enjoysport",
        "--draw",
        tmp_path / "a.svg",
    )
    imported = {
        line.split("|")[-1].strip()
        for line in in_a_process(*arguments).stderr.decode().splitlines()
    }
    assert "numpy" in imported
    assert not imported & {"sympy", "polars", "networkx", "numba", "pandas"}
