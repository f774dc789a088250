"""Text with two likely readings gets no verdict that only one of them supports."""

import pytest

from conceptlab import ConceptLabError
from conceptlab.symbolic import dual, verify

A, B, C = r"\prod_{i=1}^N a_i", r"\prod_{j=1}^N b_j", r"\prod_{k=1}^N c_k"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("assume h[t] > 0; sum(h[k], k=1..t) > 0", "undecided"),
        ("assume a[t] > 0; let s[t] = sum(a[k], k=1..t); s[t] > 0", "undecided"),
        ("fact f: a[i] = b[i]; sum(a[j], j=1..i) = sum(b[j], j=1..i) by f", "undecided"),
        ("assume h[i] > 0; sum(h[k], k=1..t) > 0", "proved"),
        ("assume h[t] > 0; sum(h[k], k=1..t) > sum(h[k], k=1..t) - h[t]", "proved"),
        ("integer t; assume h[t] > 0; sum(h[k], k=1..t) > 0", "refuted"),
        ("function f; assume f(x) > 0; f(x)*f(2*x) > 0", "undecided"),
        ("function f; assume f(x) > 0; f(x) > 1", "refuted"),
        (r"\sum_{j \le i} 1 + a_i = i + a_i", "undecided"),
        (r"\sum_i (a_i + b) = \sum_i a_i + N b", "undecided"),
        (r"\sum_i (a_i + b) = \sum_i a_i + b", "refuted"),
        (r"\sum_{i=1}^N \sum_{j \ne i} a_i = (N-1) \sum_{i=1}^N a_i", "proved"),
        (r"\sum_{i=1}^N \sum_{j \ne i} a_i = N \sum_{i=1}^N a_i", "refuted"),
        (r"\sum_i \sum_{j \ne i} a_i b_j = \sum_i a_i \sum_j b_j - \sum_k a_k b_k", "proved"),
        (f"{A} {B} {C} = ({A}) ({B}) ({C})", "proved"),
        (r"\sqrt[3]{x} \ge 0", "refuted"),
        (r"\sqrt[3]{-8} = -2", "proved"),
    ],
)
def test_verdict(text, verdict):
    assert verify(text).verdict == verdict


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"2\frac{1}{2} = 2.5", "mixed number"),
        ("a - {b + c} = a - b + c", "does not print"),
        ("a - {b - c} = a - b - c", "does not print"),
        (r"\frac{\Delta y}{\Delta x} = y/x", "a change"),
        (f"{A} / {B} = 1", "whole product"),
        (r"random X; \mathbb{E}(X - 1)^2 = 0", "inside the expectation"),
        (r"\sum_{i \ge 0} a_i = a_0 + \sum_{i=1}^N a_i", "one end"),
        (r"\sum_{k \le N} 1 = N", "one end"),
    ],
)
def test_refusal(text, message):
    with pytest.raises(ConceptLabError, match=message):
        verify(text)


@pytest.mark.parametrize(
    "text", ["minimize -log(x) over x; s.t. x <= 2", "minimize x over x; s.t. x^2 <= 1"]
)
def test_a_multiplier_has_one_sign_condition(text):
    assert list(map(str, dual(text).constraints)) == ["alpha > 0"]


def test_a_counterexample_shows_the_size_that_an_assumption_stops_at():
    (step,) = verify("assume a[i] > 0 for i=1..N; a[2] > 0").steps
    assert step.counterexample.values["N"] == "1"


def test_kkt_is_not_called_necessary_at_the_edge_of_a_root():
    assert "away from the edge" in str(dual("minimize (x + 1)^2 over x; s.t. sqrt(x) >= 0"))
    assert "away from the edge" not in str(dual("minimize (x + 1)^2 over x; s.t. x >= 0"))
