import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from conceptlab.symbolic import dual, verify
from conceptlab.symbolic.examples import EXAMPLES


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["verify", "sigmoid"], 0),
        (["verify", "-e", "assume x > 0", "-e", "sqrt(x^2) = x"], 0),
        (["verify", "-e", "sqrt(x^2) = x"], 1),
        (["verify", "-e", "sin(x)^2 <= x^2", "--budget", "0.2"], 3),
        (["verify", "-e", "x = = x"], 2),
        (["verify", "-e", ""], 2),
        (["verify"], 2),
        (["verify", "sigmoid", "-e", "x = x"], 2),
        (["verify", "no-such-file"], 2),
        (["verify", "svr"], 2),
        (["verify", "sigmoid", "--markdown", "--json"], 2),
        (["derive", "svm-hard-margin"], 0),
        (["derive", "sigmoid"], 2),
        (["derive", "-e", "minimize x^3 over x; s.t. x <= 1"], 3),
    ],
)
def test_exit_status(run, arguments, status):
    result = run(*arguments)
    assert result.exit_code == status
    assert result.stderr.startswith("Error:") == (status == 2)


def test_an_error_names_the_file_the_line_and_the_column(run, write):
    path = write("a = a\nb = (c", "slip.claim")
    assert "slip.claim: Line 2, column 5" in run("verify", path).stderr


def test_json(run):
    data = json.loads(run("verify", "-", "--json", input="(a+b)^2 = (b+a)^2 = a^2 + b^2").stdout)
    assert data["verdict"] == "refuted"
    assert [step["verdict"] for step in data["steps"]] == ["proved", "refuted"]
    assert data["steps"][1]["difference"] == "2*a*b"
    data = json.loads(run("derive", "svm-three-points", "--json", "--steps").stdout)
    assert data["solution"]["points"][0]["variables"]["b"] == {"exact": "-2", "value": -2}
    assert {step["verdict"] for step in data["steps"]} == {data["verdict"]} == {"proved"}


def test_the_examples_are_listed(run):
    listing = run("examples").stdout
    assert all(example.name in listing for example in EXAMPLES.examples)
    assert "minimize" in run("examples", "svm-soft-margin").stdout


def test_saved_algebra_is_verified(run, tmp_path):
    assert run("derive", "enclosing-ball", "--save", tmp_path / "ball.claim").exit_code == 0
    assert run("verify", tmp_path / "ball.claim").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "label"),
    [
        (["verify", "svm-dual"], "proved by balance"),
        (["derive", "svm-hard-margin"], "Dual problem"),
        (["derive", "-e", "maximize x + y over x, y; s.t. x^2 + y^2 <= 2"], "infeasible"),
        (["derive", "-e", "minimize (x - 2)^2 over x; s.t. x <= 1"], "optimum"),
    ],
)
def test_pictures(run, tmp_path, arguments, label):
    assert run(*arguments, "--draw", tmp_path / "a.svg").exit_code == 0
    assert label in (tmp_path / "a.svg").read_text("utf-8")


def test_the_notebook_view_is_well_formed_mathml():
    for result in (verify("common-slips"), verify("lda"), dual("svr", kernel=True)):
        page = ElementTree.fromstring(result._repr_html_().replace("&emsp;", " "))
        for tag, children in {
            "mfrac": 2,
            "msub": 2,
            "msup": 2,
            "msubsup": 3,
            "munderover": 3,
        }.items():
            assert all(len(element) == children for element in page.iter(tag))
        assert len(list(page.iter("math"))) > 8


def test_markdown(run):
    text = run("derive", "svm-soft-margin", "--kernel", "--markdown").stdout
    assert "### Dual problem" in text
    assert r"0 \le \alpha_{i} \le C" in text
    assert r"a\[1\]" in verify("a[1]*b = a[1]").markdown()


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("abs(x) = x for x >= 0", r"\textrm{for all} \, x \ge 0"),
        ("a[i, j] = 0 for i=1..N, j=1..N, j != i", r"j \ne i"),
        ("2*(1/2) = 1", r"2 \cdot \frac{1}{2}"),
        ("(sum(a[i], i=1..N)/N)*b[i] = 0", r"a_{i} \Bigr) b_{i}"),
    ],
)
def test_a_typeset_step_says_what_was_checked(text, shown):
    (line,) = (line for line in verify(text).latex().splitlines() if "(1: " in line)
    assert shown in " ".join(line.split())


def test_brackets_that_change_an_inner_product_are_echoed():
    assert "A*(u · v*w) =" in str(verify("matrix A; vector u, v, w; A*(u·v*w) = dot(u, v)*A*w"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    odd = "function f; fact a_b: x_hat^* = 1; f'(x_1')^2*norm1 = kronecker(i, j)*x_hat^*^2 by a_b"
    results = [verify(name) for name in ("common-slips", "lda", "normal-equations", odd)]
    results += [dual("svr", kernel=True), dual("nearest-point")]
    body = "\n\n".join(result.latex(steps=True) for result in results)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-800:]


def test_a_plain_step_loads_no_heavy_library():
    code = "import sys, conceptlab.symbolic as s; s.verify('svm-dual'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "conceptlab.symbolic.checker" in loaded
    assert not {"sympy", "z3", "matplotlib"} & set(loaded)
