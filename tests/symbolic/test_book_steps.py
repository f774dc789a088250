"""The books' derivations, their common slips, and three sets of single steps."""

from pathlib import Path

import pytest

from conceptlab.symbolic import verify
from conceptlab.symbolic.examples import DERIVATIONS

STEPS = [
    line.split(" ", 1)
    for path in sorted(Path(__file__).with_name("steps").glob("*.txt"))
    for line in path.read_text("utf-8").splitlines()
    if not line.startswith("#")
]
ENTROPY = "assume 0 < p < 1; let H(p) = -p*log(p, 2) - (1 - p)*log(1 - p, 2); "


@pytest.mark.parametrize("name", [example.name for example in DERIVATIONS.examples])
def test_built_in_derivations(name):
    verdicts = {step.verdict for step in verify(name).steps}
    assert verdicts == {"refuted" if name == "common-slips" else "proved"}


@pytest.mark.parametrize(("truth", "text"), STEPS, ids=range(len(STEPS)))
def test_single_steps(truth, text):
    assert verify(text, budget=20).verdict == {"true": "proved", "false": "refuted"}[truth]


def test_the_shared_samples(shared):
    expected = {
        "logistic-bound": ["refuted"],
        "square-of-sum": ["proved", "refuted"],
        "svm-sign-slip": ["refuted", "proved"],
    }
    for path in (shared / "derivations").glob("*.claim"):
        verdicts = [step.verdict for step in verify(path).steps]
        assert verdicts == expected.get(path.stem, ["proved"] * len(verdicts))


# What is given, the formula as it is miscopied, and the formula as it should be.
ERRATA = {
    "entropy's sign": (ENTROPY, "H(p) = p*log(p, 2) + (1 - p)*log(1 - p, 2)", "H(p) > 0"),
    "entropy's weights": (
        ENTROPY + "assume a > 0, b > 0; let n = a + b; ",
        "H(a/n) = -log(a/n, 2) - log(b/n, 2)",
        "H(a/n) = -a/n*log(a/n, 2) - b/n*log(b/n, 2)",
    ),
    "gain ratio": ("let ratio = g/H; ", "g = g/H", "ratio*H = g"),
    "constraint without x": (
        "fact positive: w*x + b >= 1; ",
        "w + b >= 1 by positive",
        "w*x + b > 0 by positive",
    ),
    "unsquared bias": (
        "random f, noise; independent f, noise; assume E[noise] = 0; let bias = E[f] - y; ",
        "E[(f - y - noise)^2] = bias + var(f) + var(noise)",
        "E[(f - y - noise)^2] = bias^2 + var(f) + var(noise)",
    ),
    "stratified split": ("", "1000/1300 = 0.7", "700/1000 = 0.7"),
    "gain as a rise": (
        "let gain = before - after; ",
        "gain = after - before",
        "gain + after = before",
    ),
    "distance for squares": (
        "let D(w, b) = (abs(b) + abs(2 - w - b) + abs(1 - 2*w - b))/sqrt(1 + w^2); "
        "let S(w, b) = b^2 + (2 - w - b)^2 + (1 - 2*w - b)^2; ",
        "D(w, b) >= D(1/2, 1/2)",
        "S(w, b) >= S(1/2, 1/2)",
    ),
    "SMO's directions": (
        "assume y1 in {-1, 1}, y2 in {-1, 1}; fact line: y1*d1 + y2*d2 = 0; ",
        "d2 = -d1 by line",
        "d2 = -y1*y2*d1 by line",
    ),
    "b from any point": (
        "vector w, x; assume y in {-1, 1}; fact support: alpha > 0; "
        "fact slackness: alpha*(y*(dot(w, x) + b) - 1) = 0; ",
        "b = y - dot(w, x) by slackness",
        "b = y - dot(w, x) by slackness, support",
    ),
    "margin without constraints": (
        "fact feasible: 3*w1 + 3*w2 + b >= 1, w1 + w2 + b <= -1; ",
        "(w1^2 + w2^2)/2 >= 1/4",
        "(w1^2 + w2^2)/2 >= 1/4 by feasible",
    ),
    "entropy of unequal outcomes": (ENTROPY, "H(p) = log(2, 2)", "H(p) <= log(2, 2)"),
    "Gini without replacement": (
        "assume a >= 1, b >= 1; let n = a + b; let differ = a/n*b/(n - 1) + b/n*a/(n - 1); ",
        "differ = 2*a*b/n^2",
        "differ = 2*a*b/(n*(n - 1))",
    ),
    "logistic bound": ("assume z < 0; ", "log(1 + exp(-z)) >= 1", "log(1 + exp(-z), 2) >= 1"),
    "precision must fall": (
        "assume TP >= 1, FP >= 1; ",
        "(TP + 1)/(TP + 1 + FP) <= TP/(TP + FP)",
        "TP/(TP + FP + 1) <= TP/(TP + FP)",
    ),
    "a free lunch": (
        "assume f in {0, 1}; let error(h, f) = indicator(h != f); ",
        "error(0, f) = error(1, f)",
        "error(0, 0) + error(0, 1) = error(1, 0) + error(1, 1)",
    ),
    "many least-squares solutions": (
        "matrix X; vector u, v; fact same: X^T*X*u = X^T*X*v; fact full: det(X^T*X) != 0; ",
        "det(X^T*X) = 0",
        "inv(X^T*X)*X^T*X*u = v by same, full",
    ),
}


@pytest.mark.parametrize("erratum", ERRATA)
def test_errata(erratum):
    given, wrong, right = ERRATA[erratum]
    assert verify(given + wrong).verdict == "refuted"
    assert verify(given + right).verdict == "proved"
