import pytest
import sympy
from sympy import Derivative, Eq, Function, IndexedBase, MatrixSymbol, Sum, symbols

from conceptlab import ConceptLabError
from conceptlab.symbolic import verify

i, j, N = symbols("i j N", integer=True)
x, y, C = symbols("x y C")
a, mu = IndexedBase("a"), IndexedBase("mu")
A, v = MatrixSymbol("A", N, N), MatrixSymbol("v", N, 1)
positive, f = sympy.Symbol("p", positive=True), Function("f")
q, count = IndexedBase("q", positive=True), sympy.Symbol("n", integer=True, positive=True)


def equal(left, right):
    return Eq(left, right, evaluate=False)


def test_ranges_that_mean_something_else_in_sympy_are_refused():
    k = sympy.Idx("k", (2, 5))
    with pytest.raises(ConceptLabError, match="free Idx"):
        verify(sympy.Ge(k + a[k] ** 2, 2, evaluate=False))
    with pytest.raises(ConceptLabError, match="backwards"):
        verify(equal(Sum(1, (i, 3, 1)), -1))
    assert verify(equal(Sum(2 * a[k], (k, 2, 5)), 2 * Sum(a[k], (k, 2, 5)))).verdict == "proved"


@pytest.mark.parametrize(
    ("relation", "verdict"),
    [
        (equal(Sum(a[i], (i, 1, N)), Sum(a[j], (j, 1, N))), "proved"),
        (equal(Sum(a[i], (i, 1, N)) ** 2, Sum(a[i] ** 2, (i, 1, N))), "refuted"),
        (equal(Derivative(Sum((C - mu[i]) * a[i], (i, 1, N)), a[i]), C - mu[i]), "proved"),
        (equal(Derivative(f(x) ** 2, x), 2 * f(x) * Derivative(f(x), x)), "proved"),
        (equal(sympy.sqrt(x**2), x), "refuted"),
        (sympy.Ge(positive + 1 / positive, 2), "proved"),
        (sympy.Ge(x + 1 / x, 2), "refuted"),
        (equal(0.1 * x + 0.4 * y, (x + 4 * y) / 10), "proved"),
        (equal(A.T * v + A * v, (A + A.T) * v), "proved"),
        (equal(A.T * v, A * v), "refuted"),
        (sympy.Gt(Sum(q[i], (i, 1, count)), 0, evaluate=False), "proved"),
        (sympy.Gt(Sum(q[i], (i, 1, N)), 0, evaluate=False), "refuted"),
        (sympy.Ge(Sum(i, (i, N, N + 2)), 3, evaluate=False), "refuted"),
        (equal(Sum(C, (i, 1, N)), N * C), "proved"),
        (equal(Sum(a[sympy.Idx("k")], (sympy.Idx("k"), 1, N)), Sum(a[i], (i, 1, N))), "proved"),
    ],
    ids=range(15),
)
def test_sympy_goes_in(relation, verdict):
    assert verify(relation).verdict == verdict


def test_assumptions_and_lists():
    result = verify([x**2 > x, x**2 > 2 * x], given=[x > 1])
    assert [step.verdict for step in result.steps] == ["proved", "refuted"]


def test_the_same_symbols_come_out():
    left = sympy.log(positive) * Sum(a[i] * x**2, (i, 1, N))
    (step,) = verify(equal(left, left + y)).steps
    assert step.left.sympy() == left
    assert step.difference.sympy() == -y


def test_vectors_come_out_entry_by_entry():
    (step,) = verify("vector w, u in R^2; diff(norm(w - u)^2, w) = 2*(w - u)").steps
    w, u, k = IndexedBase("w"), IndexedBase("u"), sympy.Symbol("k")
    for side in (step.left, step.right):
        assert sympy.expand(side.sympy().subs(k, 2).doit()) == 2 * w[2] - 2 * u[2]


@pytest.mark.parametrize(
    "claim",
    [
        Eq(x, x),
        x + 1,
        None,
        b"x = x",
        equal(sympy.gamma(x), x),
        equal(sympy.I * x, x),
        equal(x, sympy.Symbol("x", positive=True)),
        equal(sympy.Symbol("n", even=True), x),
        equal(sympy.Symbol("a b"), x),
        equal(Sum(a[i], (i, 1, sympy.oo)), x),
        equal(x**1000, x),
    ],
    ids=range(11),
)
def test_what_cannot_be_said_is_refused(claim):
    with pytest.raises(ConceptLabError):
        verify(claim)
