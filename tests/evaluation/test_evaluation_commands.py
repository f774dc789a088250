"""`conceptlab compare` and `conceptlab evaluate`."""

import json
import subprocess
import sys

import pytest

TABLES = ["playtennis", "lihang-loan-en", "watermelon-2.0-en"]


def test_json_has_the_usual_keys_and_consistent_figures(run):
    found = json.loads(run("compare", "playtennis", "--learners", "id3,knn:k=1|3", "--json").stdout)
    assert (found["rows"], found["target"], len(found["attributes"])) == (14, "PlayTennis", 4)
    (pair,) = found["pairs"]
    better, worse = (found["scores"][pair[side]]["estimate"] for side in ("better", "worse"))
    assert pair["interval"]["estimate"] == pytest.approx(better - worse)
    assert "tuning chose k=" in found["notes"][0]
    alone = json.loads(run("evaluate", "id3", "playtennis", "--json", "--steps").stdout)
    assert alone["score"]["splits"] == found["scores"]["id3"]["splits"]
    assert alone["score"]["estimate"] == pytest.approx(alone["confusion"]["error"])


def test_several_tables_make_one_page(run, tmp_path):
    page = tmp_path / "report.html"
    result = run("compare", *TABLES, "--learners", "id3,kernel-lda", "--folds", 3, "--draw", page)
    assert "Friedman test" in result.stdout
    assert page.read_text().count("<svg") == 4


def test_users_text_stays_text(run, write, tmp_path):
    table = write("x,y\n" + "p,<script>$a^$\nq,_50%\x1b[0m\n" * 4)
    options = ["--encoding", "utf-8", "--draw", tmp_path / "page.html"]
    result = run("evaluate", "id3", table, "--latex", "--steps", *options)
    assert "<script>" not in (tmp_path / "page.html").read_text()
    assert r"\_50\%" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr


def test_losses_from_a_file(run, write):
    losses = write("say,Yes,No\nNo,5,0\nYes,0,1\n")
    found = json.loads(run("evaluate", "id3", "playtennis", "--losses", losses, "--json").stdout)
    assert found["confusion"]["classes"] == ["No", "Yes"]
    (_, false_yes), (false_no, _) = found["confusion"]["matrix"]
    assert found["score"]["estimate"] == pytest.approx((5 * false_no + false_yes) / 14)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare playtennis --learners c46", "no learner 'c46'"),
        ("compare playtennis --learners id3:depth=1", "no option 'depth'"),
        ("compare playtennis --learners sklearn.base.clone", "not an estimator"),
        ("compare playtennis --learners sklearn.svm.SVR", "needs a classifier"),
        ("compare playtennis playtennis --learners id3,c45", "twice"),
        ("compare playtennis --learners id3 --draw a.dot", "no DOT form"),
        ("compare watermelon-2.0a --learners c45,svm", "svm failed on fold 1"),
        ("evaluate id3 playtennis --bias-variance --folds 3", "does not go with"),
        ("evaluate id3 playtennis --size 3", "is for --bias-variance"),
    ],
)
def test_refusals(run, arguments, message):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_no_picture_replaces_a_table(run, write):
    table = write(text := "x,y\n" + "p,a\nq,b\n" * 3, "table.html")
    assert run("compare", table, "--learners", "id3", "--draw", table).exit_code == 2
    assert table.read_text() == text


def test_our_learners_do_not_load_scikit_learn():
    code = (
        "import sys; from conceptlab.cli.main import conceptlab as c;"
        "c('compare playtennis --learners c45,svm'.split(), standalone_mode=False);"
        "sys.exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_gaps_in_a_real_table(run, shared):
    table = shared / "tables" / "titanic.csv"
    options = ["--target", "survived", "--ignore", "name,ticket,cabin", "--folds", 3, "--json"]
    learners = "cart:max_depth=0,knn:missing=mode,median:scale,c45"
    found = json.loads(run("compare", table, "--learners", learners, *options).stdout)
    assert found["scores"]["cart:max_depth=0"]["estimate"] == pytest.approx(342 / 891)
    assert all(score["high"] < 0.3 for score in list(found["scores"].values())[1:])
