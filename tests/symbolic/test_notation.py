"""What is read as what, and what is refused."""

import re
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from conceptlab import ConceptLabError
from conceptlab.core.errors import FileError, LimitError
from conceptlab.symbolic import NotationError, dual, verify
from conceptlab.symbolic.examples import DERIVATIONS, PROBLEMS
from conceptlab.symbolic.notation.reader import parse
from conceptlab.symbolic.views.plain import plain

STEPS = Path(__file__).with_name("steps")
SVM = """vector w, x
norm(w)^2/2 - sum(alpha[i]*dot(w, x[i]), i=1..N)
  >= -sum(alpha[i]*dot(x[i], w), i=1..N)
"""


def read(text):
    return plain(parse(f"{text} = 0").of("step")[0].node.args[0])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\sum_{i=1}^N \alpha_i y_i", "sum(alpha[i]*y[i], i=1..N)"),
        (r"\sum\limits_{i=1}^{n} a_i b + c", "sum(a[i]*b, i=1..n) + c"),
        (r"\sum_{i,j=1}^N a_{ij}", "sum(sum(a[i, j], j=1..N), i=1..N)"),
        (r"\sum_{d \in D} t_d", "sum(t[d], d=1..D)"),
        (r"\sum_{i<j} a_i a_j", "sum(sum(a[i]*a[j], i=1..N, i < j), j=1..N)"),
        (r"\prod_{i=1}^N a_i \prod_{j=1}^M b_j", "prod(a[i], i=1..N)*prod(b[j], j=1..M)"),
        (r"\|w\|^2 + ||w||_2^2 + \lVert w \rVert_1", "norm(w)^2 + norm(w)^2 + norm(w, 1)"),
        (r"w^T x_i + \mathbf{w}^\top \mathbf{x}_i", "w^T*x[i] + w^T*x[i]"),
        (r"\langle u, v \rangle", "dot(u, v)"),
        (r"\frac{\partial L}{\partial b}", "diff(L, b)"),
        (r"\frac{\partial}{\partial x} x y + z", "diff(x*y, x) + z"),
        (r"\frac{d^2 f}{dx^2}", "diff(diff(f, x), x)"),
        (r"\nabla_w L", "diff(L, w)"),
        (r"\frac12 ab", "1/2*a*b"),
        (r"\log_2 p \ln q", "log(p, 2)*log(q)"),
        (r"e^{-z} + \exp\left\{ z \right\}", "exp(-z) + exp(z)"),
        (r"\sigma^2_j + x^{T}_{i} w", "sigma[j]^2 + x[i]^T*w"),
        (r"\sum_{1 \le i \le n} a_i", "sum(a[i], i=1..n)"),
        (r"\tanh^2 x", "tanh(x)^2"),
        (r"\hat{y}_i - \bar x + \alpha_2^{new} + w^*", "y_hat[i] - x_bar + alpha_new[2] + w_star"),
        (r"S_w + n_c + x^{(i)}", "S_w + n_c + x[i]"),
        (r"\alpha_i [1 - p] y_i(a + b)", "alpha[i]*(1 - p)*y[i]*(a + b)"),
        (r"\left| |a| - |b| \right|", "abs(abs(a) - abs(b))"),
        (r"\mathbb{I}(y \ne h)", "indicator(y != h)"),
        ("α₁ × β² − ½", "alpha[1]*beta^2 - 1/2"),
        ("sin^2(x) + cos^2 x - ln x*log₂ y", "sin(x)^2 + cos(x)^2 - log(x)*log(y, 2)"),
        ("ln|x| + |var| + log_p + sign[i]", "log(abs(x)) + abs(var) + log_p + sign[i]"),
        ("xⁱ + ⅕ + ŷ + ℎ + ϑ", "x^i + 1/5 + y_hat + h + vartheta"),
        ("a\u00a0‒\u202fb\u200e ﹣ c\u00ad\u2062d", "a - b - c*d"),
        ("∑ᵢ₌₁ⁿ aᵢ", "sum(a[i], i=1..n)"),
        ("p^x_i", "p^x[i]"),
        ("（a ＋ b）", "a + b"),
        ("-x^2 + 2^-1 + a/b*c + x**3", "-x^2 + 2^(-1) + a/b*c + x^3"),
        ("gamma^T*sum(r[t], t=1..T)", "gamma^T*sum(r[t], t=1..T)"),
        ("N*S*E*I*beta*lambda + 0.10", "N*S*E*I*beta*lambda + 0.1"),
    ],
)
def test_reading(written, meant):
    assert read(written) == meant


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("a = (b + c", (1, 5), "never closed"),
        ("a = b\n  = b +", (2, 8), "Expected a number"),
        (r"a = \int f", (1, 5), "Integrals"),
        (r"a \approx b", (1, 3), "exact relations"),
        ("a = 1/2b", (1, 8), "denominator"),
        (r"\log 2\pi = a", (1, 7), "argument of `log`"),
        (r"\ln (1-p)^2 = a", (1, 10), "inside the logarithm"),
        (r"\sigma(z) = 1 - \sigma(-z)", (1, 1), "function or a product"),
        ("(a+b)^2 = a^2 + 2ab + b^2", (1, 18), "one name or a product"),
        (r"\frac{TP}{TP + FP} = 1", (1, 7), "one name or a product"),
        (r"\sum_{i=1}^N a_i + b_i = c", (1, 20), "ends before it"),
        ("sum(a[i]*b[j], j=1..N, i != j) = c", (1, 24), "condition on j"),
        (r"x^T A x = 1", (1, 5), "scalar, a vector or a matrix"),
        ("vector w; w + 1 = w", (1, 11), "joins a vector and a scalar"),
        ("vector u, v; u*v = 1", (1, 14), "inner product"),
        ("vector u in R^m; vector v in R^n; u = v", (1, 37), "needs m = n"),
        ("diff(L, b) = 1", (1, 9), "not defined in terms of b"),
        ("let r = y[i]; sum(r, i=1..N) = 0", (1, 19), "free i"),
        ("let a = a + 1; a = 0", (1, 9), "itself"),
        ("let a = 1; let a = 2; a = 0", (1, 16), "twice"),
        ("a = b by nothing", (1, 3), "no fact named nothing"),
        (r"a = b\ \text{obviously}", (1, 8), "remark"),
        ("Therefore a = b", (1, 11), "remark"),
        (r"\mathbb{E}[X] = 1", (1, 1), "random X"),
        ("Σ_i a_i = Σ_j a_j", (1, 1), "no sum"),
        ("sum_i a_i = sum_j a_j", (1, 1), "no sum"),
        ("let y = x^2; dy/dx = 2*x", (1, 14), "diff(y, x)"),
        ("1½ = 3/2", (1, 2), "mixed number"),
        ("b + " + "a" * 101 + " = 0", (1, 5), "100 characters"),
        ("sin(pi) = 0", (1, 1), "pi is a variable"),
        ("__import__('os') = 1", (1, 1), "Expected"),
    ],
)
def test_refusals(text, place, cause):
    with pytest.raises(NotationError, match=re.escape(cause)) as caught:
        verify(text)
    assert (caught.value.line, caught.value.column) == place


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + SVM.encode(),
        SVM.replace("\n", "\r\n").encode("utf-16"),
        SVM.replace("\n", "\r").encode(),
        SVM.replace("  ", "\t").replace("\n", " \n\n").encode(),
        SVM.replace("-", "−").replace("*", "×").replace(">=", "≥").replace("alpha", "α").encode(),
        ("# 间隔的推导，见第六章。\n" + SVM).encode("gbk"),
        f"```\n{SVM.rstrip()}.\n```".encode(),
        SVM.replace("\n", "\u2028").encode(),
        SVM.replace("\n", "\v").encode() + b"\x1a",
        SVM.replace("*", " × ").replace("^2", "²").replace("-", "–").encode("cp1252"),
        SVM.replace("*", "×").replace(">=", "≥").replace("alpha", "α").encode("gbk"),
    ],
    ids=range(11),
)
def test_files_as_people_save_them(content, write):
    assert str(verify(write(content, "a.claim"))) == str(verify(SVM))


@pytest.mark.parametrize("encoding", ["cp1252", "gbk", "mac-roman"])
@pytest.mark.parametrize("text", ["a × b = b × a", "a ÷ b = a/b", "a – b = a - b", "x³ = x*x²"])
def test_a_few_signs_are_never_read_as_other_letters(text, encoding, write):
    with suppress(UnicodeError, FileError):
        assert str(verify(write(text, "a.claim", encoding))) == str(verify(text))


@pytest.mark.parametrize("w", ["𝐰", "𝒘", "𝛂"])
def test_bold_letters_are_vectors(w):
    assert verify(f"({w}·𝐱)² = ({w}·{w})*(𝐱·𝐱)").verdict == "refuted"


@pytest.mark.parametrize("path", ["my notes (2).claim", r"C:\notes\first.tex"])
def test_a_missing_file_is_not_read_as_a_formula(path):
    with pytest.raises(FileError):
        verify(path)


def test_an_align_block():
    result = verify(
        r"""
        \begin{align*}
          \left\| \boldsymbol{u} - \boldsymbol{v} \right\|^2
            &= (\bm{u} - \bm{v})^{\mathrm{T}} (\mathbf u - \mathbf v) \nonumber \\
            &= \|\boldsymbol{u}\|^2 + \|\boldsymbol{v}\|^2 \\[2pt] % the sum goes on
            &\quad - 2\, \boldsymbol{u} \cdot \boldsymbol{v}, \label{eq:one} \\
          -\|\boldsymbol{u}\| &\le 0 && \text{(a norm is not negative)}.
        \end{align*}
        $$ (a+b)^2 = a^2 + b^2 $$
        """
    )
    assert [step.verdict for step in result.steps] == ["proved"] * 3 + ["refuted"]
    assert [step.relation.at.line for step in result.steps] == [4, 5, 7, 9]


@pytest.mark.parametrize("example", DERIVATIONS.examples, ids=lambda example: example.name)
def test_the_echo_reads_back_as_the_same_steps(example):
    result = verify(example.path, budget=1e-6)
    lines = [*result.to_json()["given"], *(plain(step.statement.node) for step in result.steps)]
    again = verify("\n".join(lines), budget=1e-6)
    assert list(map(repr, again.steps)) == list(map(repr, result.steps))


def test_damaged_text_gives_a_result_or_a_message():
    random, outcomes = Random(0), set()
    lines = [
        line.split(" ", 1)[1] for line in (STEPS / "first.txt").read_text("utf-8").splitlines()
    ]
    pieces = [re.findall(r"\\?\w+|.", line) for line in lines]
    for _ in range(600):
        damaged = list(random.choice(pieces))
        damaged[random.randrange(len(damaged))] = random.choice(["", *random.choice(pieces)])
        try:
            outcomes.add(type(verify("".join(damaged) + "\n", budget=0.01).latex()).__name__)
        except ConceptLabError as error:
            outcomes.add(type(error).__name__)
    assert outcomes >= {"Text", "NotationError"}


def test_a_damaged_problem_gives_a_sound_result_or_a_message():
    random, outcomes = Random(0), set()
    texts = [re.sub("#.*", "", example.path.read_text("utf-8")) for example in PROBLEMS.examples]
    pieces = [re.findall(r"\w+|\s+|.", text) for text in texts]
    for _ in range(50):
        damaged = list(random.choice(pieces))
        damaged[random.randrange(len(damaged))] = random.choice(["", *random.choice(pieces)])
        try:
            found = dual("".join(damaged), budget=0.5)
            assert found.check.verdict != "refuted"
            assert found.to_json()["lagrangian"] in found.explain()
        except ConceptLabError as error:
            outcomes.add(type(error).__name__)
    assert "NotationError" in outcomes


@pytest.mark.parametrize(
    ("within", "past"),
    [
        ("a = a" + " " * 99_995, "a = a" + " " * 99_996),
        ("(" * 40 + "a" + ")" * 40 + " = a", "(" * 41 + "a" + ")" * 41 + " = a"),
        ("9" * 100 + " > 0", "9" * 101 + " > 0"),
        ("a = a " + "&" * 20_000, "a = a\n" * 201),
    ],
    ids=range(4),
)
def test_the_stated_limits(within, past):
    assert verify(within).verdict == "proved"
    with pytest.raises(LimitError):
        verify(past)
