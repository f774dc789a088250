import csv
import json
import shutil
import subprocess
import zlib

import pytest

from conceptlab import marking
from conceptlab.marking.problems import kinds
from conceptlab.show.document import Grid

VARIANTS = [(kind, v) for kind, point in kinds().items() for v in point.load().variants]
# Checksums of the tables that seed 1 has always given.
TABLES = {
    "gain": 464333377,
    "ratio": 1855959909,
    "gini": 2048197868,
    "network": 575301599,
    "bayes": 2495696789,
    "steps": 290350729,
    "final": 1715194223,
    "hard": 2376278655,
    "soft": 586572083,
    "five": 2447618338,
    "id3": 2493588429,
    "c45": 904531102,
    "cart": 1494599411,
}
MELON = "姓名：李明\r\nS：（＊，蜷缩，浊响）\r\nG：（＊，蜷缩，＊）、（＊，＊，浊响）\r\n"


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        ("space enjoysport -G <Sunny,?,?,?,?,?> -G <?,Warm,?,?,?,?> --size 6", 0, "2 of 2"),
        ("space enjoysport --size 6 --complete", 1, "Not answered: S, G."),
        ("space enjoysport -S <Sunny>", 2, "Line 1"),
        ("gains playtennis --at Outlook=Rain --best Wind", 0, "Right"),
        ("gains playtennis --at Outlook=Overcast --best Wind", 2, "it is a leaf"),
        ("gains playtennis --at Outlook=Foggy --best Wind", 2, "In --at"),
        ("tree lihang-regression -a 5", 2, "only trees of classes"),
        ("tree playtennis", 2, "Give either"),
        ("tree playtennis absent.txt", 2, "Cannot read absent.txt"),
        ("posterior sprinkler Rain --given WetGrass=true -a 509/719", 0, "Right"),
        ("posterior sprinkler Rain=false --given WetGrass=true -a 0.189", 1, "not normalised"),
        ("svm lihang-five-points -w -1,2 -b -2 --latex", 0, r"\subsubsection*{Right"),
        ("svm lihang-five-points -C 1/2 -w -1,2", 1, "C = 1/2"),
        ("svm xor -b 0", 2, "No hard margin"),
    ],
)
def test_statuses(run, command, status, words):
    result = run("check", *command.split())
    assert result.exit_code == status and words in result.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_files_as_saved(run, write, encoding):
    result = run("check", "space", "watermelon-1", write(MELON, "a.txt", encoding), "--json")
    assert (result.exit_code, json.loads(result.stdout)["right"]) == (0, 2)


def test_a_class_in_one_command(run, write, tmp_path_factory, tmp_path):
    for name, text in {"=ann": "b = -2", "bo": "b = 2", "cy": "b = two", ".hidden": "?"}.items():
        write(text, name)
    sheet = tmp_path_factory.mktemp("marks") / "marks.csv"
    result = run("check", "svm", "lihang-points", tmp_path, "--json", "--save", sheet)
    verdicts = ["right", "wrong", "unreadable"]
    assert result.exit_code == 2
    assert [each["verdict"] for each in json.loads(result.stdout)["answers"]] == verdicts
    assert [row[1] for row in csv.reader(sheet.read_text("utf-8").splitlines())][1:] == verdicts
    assert run("check", "svm", "lihang-points", tmp_path / "=ann", tmp_path / "bo").exit_code == 1
    assert run("check", "svm", "lihang-points", "-", input="b = -2").exit_code == 0


def test_a_class_has_subfolders_and_no_marks_among_its_answers(run, tmp_path):
    for name in ("class/a/ann.txt", "class/bo.txt", "class/.git/config"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("b = -2", "utf-8")
    command = ("check", "svm", "lihang-points", tmp_path / "class")
    assert json.loads(run(*command, "--json").stdout)["counts"]["right"] == 2
    for name in ("class/marks.csv", "marks.csv.gz"):
        assert run(*command, "--save", tmp_path / name).exit_code == 2
        assert not (tmp_path / name).exists()


def test_users_text_stays_text():
    table = [["<b>", "y"], ["a", "no"], ["c", "yes"]]
    mark = marking.check("gains", table, "<b> = 0.5")
    assert "&lt;b&gt;" in mark._repr_html_() and "<b>" not in mark._repr_html_() + mark.latex()


@pytest.mark.parametrize(("kind", "variant"), VARIANTS)
def test_question_solution_and_checking(run, write, kind, variant):
    command = ("exercise", kind, "--seed", 2, "--variant", variant)
    question, solution = run(*command).stdout, run(*command, "--solution").stdout
    assert run(*command, "--steps").stdout == f"{question}\n{solution}"
    assert "Solution" not in question and "Exercise" not in solution
    assert "SMO" not in solution and "Summary" not in solution
    assert "size = 3" not in question and "logarithm is" not in solution
    assert kind != "svm" or "Solving it" in solution
    key = json.loads(run(*command, "--solution", "--json").stdout)["key"]
    assert run(*command, write(key, "answer.txt")).exit_code == 0
    assert variant in run("exercise", "--help").stdout.partition(f"  {kind} ")[2].splitlines()[0]


def test_only_the_solution_is_drawn(run, tmp_path):
    assert run("exercise", "space", "--draw", tmp_path / "q.dot").exit_code == 2
    assert run("exercise", "space", "--solution", "--draw", tmp_path / "s.dot").exit_code == 0
    run("exercise", "space", "--draw", tmp_path / "q.html")
    page, member = (tmp_path / "q.html").read_text("utf-8"), "?, Wide, Bent, Round"
    assert member in (tmp_path / "s.dot").read_text("utf-8")
    assert "candidate elimination" in page and member not in page


def test_an_exercises_data_can_be_saved(run, tmp_path):
    run("exercise", "tree", "--seed", 2, "--save", tmp_path / "t.csv")
    assert marking.check("tree", tmp_path / "t.csv", marking.exercise("tree", 2).key)


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("space", "S = <?, Wide, Bent, Round>\nsize = 3"),
        ("gains", "Weather = 0.278\nTime = 0.125\nLine = 0.396"),
        ("tree", "Price{High: No, Low: Length{Long: No, Epic: Yes, Short: Genre{Crime: Yes, "
         "Poetry: No}}}"),
        ("posterior", "P(Flu) = 4/7"),
        ("svm", "w = (3/5, -1/5), b = -4/5"),
    ],
)  # fmt: skip
def test_a_seed_keeps_its_problem(kind, answer):
    """Sheets that were handed out must still be marked the same."""
    assert marking.exercise(kind, seed=1).check(answer).mistake is None


@pytest.mark.parametrize(("kind", "variant"), VARIANTS)
def test_a_seed_keeps_its_table(kind, variant):
    question = marking.exercise(kind, 1, variant).problem.question()
    grid = next(block for block in question if isinstance(block, Grid))
    assert zlib.crc32(repr([list(grid.header), *map(list, grid.rows)]).encode()) == TABLES[variant]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_sheets_compile_and_fit_the_page(tmp_path):
    tasks = [marking.exercise(kind, 2, variant) for kind, variant in VARIANTS]
    marking.save_sheet(tasks, tmp_path / "sheet.tex", steps=True)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "sheet.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and r"Overfull \hbox" not in done.stdout, done.stdout[-2000:]
