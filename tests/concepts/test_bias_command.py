import json
from xml.etree import ElementTree

import pytest

import conceptlab

WEAK = "Sunny,Warm,Normal,Weak,Warm,Same"
HOSTILE = ['<b>&amp;"x"', "a\\Nb\\", "$%_{#}", "\x1b[31m红 and", "it's (so)"]
QUESTIONS = [
    [],
    ["--instance", WEAK],
    ["--instance", WEAK, "--assume", "irrelevant(Wind)", "--language", "value-sets"],
    ["--classify", "enjoysport", "--assume", "negative by default"],
    ["--express", "Sky != Rainy", "--occam", "--vc"],
    ["--teach", "<Sunny, ?, ?, ?, ?, ?>"],
    ["--ask", "--oracle", "Sunny"],
    ["--no-free-lunch", "id3", "--ignore", "Sky,Water,Wind"],
]


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda q: " ".join(q[:3]))
def test_every_view_of_every_question(question, run, tmp_path):
    arguments = ("bias", "enjoysport", *question, *["--languages", "value-sets"] * (not question))
    assert json.loads(run(*arguments, "--json").stdout)["attributes"]
    result = run(*arguments, "--steps", "--latex", "--draw", tmp_path / "a.svg")
    assert (result.exit_code, result.stdout[:14]) == (0, r"\subsubsection")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_a_proof_in_json(run):
    named = "Forecast=Same,Sky=Sunny,AirTemp=Warm,Humidity=Normal,Wind=Weak,Water=Warm"
    result = run(
        "bias", "enjoysport", "--instance", named, "--assume", "irrelevant(Wind)", "--json"
    )
    found = json.loads(result.stdout)["instance"]
    assert found["verdict"] == "positive"
    assert found["proof"] == {"rows": [1], "assumptions": ["irrelevant(Wind)"], "minimal": True}


def test_exit_statuses_of_a_check(run):
    assert run("bias", "xor", "--check", "candidate-elimination").exit_code == 0
    assert run("bias", "xor", "--check", "find-s").exit_code == 1
    assert run("bias", "enjoysport", "--check", "rote", "--budget", 0.1).exit_code == 3


def test_an_interactive_run(run):
    result = run("bias", "enjoysport", "--ask", "--json", input="maybe\nn\nNo\nno\n")
    data = json.loads(result.stdout)["ask"]
    assert data["learnt"]["hypothesis"] == {"Sky": "Sunny", "AirTemp": "Warm", "Wind": "Strong"}
    assert "Is it positive?" in result.stderr
    assert run("bias", "enjoysport", "--ask", input="y\n").exit_code == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["space", "--language", "4-dnf"],
        ["space", "--language", "0-cnf"],
        ["space", "--language", "2-cnf,intervals"],
        ["space", "--language", "intervals", "--language", "value-sets"],
        ["space", "--language", "Colour=intervals"],
        ["space", "--language", "hierarchies"],
        ["space", "--hierarchy", "absent.txt"],
        ["space", "--tolerate", "1", "--algorithm", "find-s"],
        ["space", "--save", "model.txt"],
        ["bias", "--assume", "Sunny -> positive"],
        ["bias", "--instance", "Sunny"],
        ["bias", "--instance", WEAK.replace("Weak", "Gale")],
        ["bias", "--instance", WEAK, "--assume", "Sunny"],
        ["bias", "--instance", WEAK, "--assume", "irrelevant(Colour)"],
        ["bias", "--express", "Warm"],
        ["bias", "--express", "Sky < Rainy"],
        ["bias", "--express", "Sky = (Sunny"],
        ["bias", "--express", '"Sky = Sunny'],
        ["bias", "--express", "(" * 5000],
        ["bias", "--express", "__import__('os').getcwd()"],
        ["bias", "--teach", "Sky != Rainy"],
        ["bias", "--check", "oracle"],
        ["bias", "--no-free-lunch", "id3"],
        ["bias", "--epsilon", "0"],
    ],
    ids=lambda arguments: " ".join(arguments)[:50],
)
def test_bad_input_ends_with_a_message_and_status_2(arguments, run):
    result = run(arguments[0], "enjoysport", *arguments[1:])
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith("Error: ")


@pytest.mark.parametrize("language", ["value-sets", "2-term-dnf", "2-cnf", "power-set"])
@pytest.mark.parametrize("tolerate", [0, 1])
def test_every_view_of_every_language(language, tolerate, run, tmp_path):
    arguments = ("space", "xor", "--language", language, "--tolerate", tolerate, "--steps", "--ask")
    arguments += ("--classify", "xor", "--sample", 1)
    data = json.loads(run(*arguments, "--json").stdout)
    assert (data["language"], data["complete"], len(data["votes"])) == (language, True, 4)
    assert run(*arguments, "--draw", tmp_path / "a.html").exit_code == 0


def test_users_text_stays_text_and_reads_back(tmp_path):
    rows = [[*HOSTILE, "label"], [*HOSTILE, "yes"]]
    space = conceptlab.version_space(rows, header=True, language="value-sets")
    assert all(str(h) in space.specific for h in space.specific)
    for result in (space, conceptlab.bias.entails(rows, HOSTILE, header=True)):
        result.draw(tmp_path / "a.html")
        assert "<b>&" not in (tmp_path / "a.html").read_text("utf-8")
        assert "\x1b" not in result.explain()
