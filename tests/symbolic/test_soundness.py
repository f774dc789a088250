"""No false `proved` and no false `refuted`, judged by an evaluator that shares no code with ours.

Set SOUNDNESS_ROUNDS to run more seeds.
"""

import ast
import copy
import os
import re
from collections import Counter
from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest
from numeric_oracle import (
    INDICES,
    SIZES,
    NotDefined,
    World,
    entries,
    mp,
    read_value,
    to_notation,
    to_python,
)

from conceptlab import ConceptLabError
from conceptlab.symbolic import findings, verify
from conceptlab.symbolic.algebra.translation import translate
from conceptlab.symbolic.errors import Undefined, Unsupported
from conceptlab.symbolic.limits import OutOfTime, time_limit
from conceptlab.symbolic.proof.prover import prove
from conceptlab.symbolic.views.plain import plain

ROUNDS = int(os.environ.get("SOUNDNESS_ROUNDS", 1))
VECTORS, MATRICES = ("w", "u", "x"), ("A", "B")
HEADER = "vector w, u, x in R^n\nmatrix A, B in R^(n*n)\nassume y[i] in {-1, 1}, p[i] > 0, c > 0\n"
NUMBERS = [mp.mpf(n) / d for n in (-3, -2, -1, -1, 0, 0, 1, 1, 2, 3) for d in (1, 1, 2)]

# Each step is true, given what follows `if`.
TRUE_STEPS = """
sum(a[i], i=1..N)^2 = sum(sum(a[i]*a[j], j=1..N), i=1..N)
sum(a[i], i=1..N)^2 = sum(a[i]^2, i=1..N) + 2*sum(sum(a[i]*a[j], j=1..i-1), i=1..N)
sum(sum(a[i]*b[j], j=1..N, j != i), i=1..N) = sum(a[i]*(sum(b[k], k=1..N) - b[i]), i=1..N)
sum(sum(d[i, j]*b[j], j=1..M), i=1..N) = sum(b[i]*sum(d[j, i], j=1..N), i=1..M)
sum(a[i+1] - a[i], i=1..N) = a[N+1] - a[1]
sum(a[i]/p[i], i=2..N) = sum(a[i]/p[i], i=1..N) - a[1]/p[1]
sum((a[i] - sum(a[j], j=1..N)/N)^2, i=1..N) = sum(a[i]^2, i=1..N) - sum(a[i], i=1..N)^2/N
sum(y[i]^2*a[i], i=1..N) = sum(a[k], k=1..N)
sum(a[i]*b[i], i=1..N)^2 <= sum(a[i]^2, i=1..N)*sum(b[i]^2, i=1..N)
abs(sum(a[i], i=1..N)) <= sum(abs(a[i]), i=1..N)
p[j]/sum(p[i], i=1..N) <= 1
prod(c*a[i], i=1..N) = c^N*prod(a[i], i=1..N)
log(prod(p[i]^a[i], i=1..N)) = sum(a[i]*log(p[i]), i=1..N)
diff(prod(a[i], i=1..N), a[j]) = prod(a[i], i=1..N, i != j)
diff(sum(a[i]*b[i]^2, i=1..N), b[j]) = 2*a[j]*b[j]
diff(log(sum(exp(a[i]), i=1..N)), a[j]) = exp(a[j])/sum(exp(a[k]), k=1..N)
diff(sum(log(1 + exp(dot(w, x[i]))), i=1..N), w) = sum(x[i]*sigmoid(dot(w, x[i])), i=1..N)
norm(sum(a[i]*x[i], i=1..N))^2 = sum(sum(a[i]*a[j]*dot(x[i], x[j]), j=1..N), i=1..N)
norm(w - u)^2 = norm(w)^2 - 2*dot(w, u) + norm(u)^2
norm(s*w) = abs(s)*norm(w)
norm(w + u) <= norm(w) + norm(u)
diff(w^T*A*w, w) = (A + A^T)*w
diff(norm(A*w - u)^2, w) = 2*A^T*(A*w - u)
trace(A*B^T) = trace(B*A^T)
inv(A)*A*w = w
sqrt(s^2*t^2) = abs(s)*abs(t)
sqrt(s*t)*sqrt(s/t) = abs(s)
log(s^2*c) = 2*log(abs(s)) + log(c)
(c^s)^t = c^(s*t)
s^t*s^2 = s^(t + 2)
diff(s^t, s) = t*s^(t - 1)
diff(abs(s)*t, s) = sign(s)*t
diff(max(0, 1 - s)^2, s) = -2*max(0, 1 - s)
max(s, t) - min(s, t) = abs(s - t)
diff(tanh(s), s) = 1 - tanh(s)^2
(s^2 - t^2)/(s - t) = s + t
log(1 + exp(s)) >= max(0, s)
log(c) <= c - 1
exp(-y[j]*s) >= indicator(y[j]*s <= 0)
s^2 + t^2 >= 2*s*t
sum(a[i]*(y[i]*s + 1), i=1..N) = sum(a[i], i=1..N) if sum(a[i]*y[i], i=1..N) = 0
s = t if c*s = c*t
s*t = 0 if s*t^2 = 0
s^2 >= t^2 if s >= abs(t)
dot(w, u) = s*norm(u)^2 if w = s*u
b[j] + log(a[i]) = abs(a[j]) + log(b[i]) if b[i] = abs(a[i])
sum(b[k], k=1..N) >= sum(a[k], k=1..N) if b[i] = abs(a[i])
y[j]*a[j] > -abs(a[i]) if y[i]*a[i] > 0
a[j] > 0 if a[i-1] > 0
a[j] + a[j+1] > s if 2*a[i] > s
b[j+1] >= a[j] if b[i] = abs(a[i-1])
a[j+2] = a[j] + 2*s if a[i+1] = a[i] + s
""".strip().splitlines()


def random_world(random, given=None):
    dimension = next((v.rows for v in (given or {}).values() if hasattr(v, "rows")), 0)
    dimension = dimension or random.randint(1, 3)

    def draw(name, subscripts):
        if name in SIZES or name in INDICES:
            return mp.mpf(random.randint(1, 3))
        if name in VECTORS + MATRICES:
            columns = dimension if name in MATRICES else 1
            return mp.matrix([random.choices(NUMBERS, k=columns) for _ in range(dimension)])
        pool = {"y": [-1, 1], "p": [0.5, 1, 3], "c": [0.25, 1, 2]}.get(name, NUMBERS)
        return mp.mpf(random.choice(pool))

    world = World(draw)
    world.values |= given or {}
    return world


def is_in_range(world, step):
    """The notation's conventions: a free index, or a number, lies in its family's range."""
    for binder in step.question.indices:
        if binder.args[2].op != "open":
            low, high = (world.value(to_python(plain(limit))) for limit in binder.args[1:3])
            if not low <= world.get((binder.name, ())) <= high:
                return False
    return all(world.holds(to_python(plain(node))) for node in step.question.conventions)


def instances(fact, values):
    bound = {
        n.args[0].id for n in ast.walk(fact) if getattr(getattr(n, "func", 0), "id", 0) == "over"
    }
    free = sorted({n.id for n in ast.walk(fact) if getattr(n, "id", 0) in INDICES} - bound)
    return [
        dict(zip(free, at, strict=True)) for at in product(map(mp.mpf, values), repeat=len(free))
    ]


def fact_holds(world, fact):
    """Mend each instance in turn, as few worlds would satisfy them all by chance."""
    scopes = instances(fact, range(-2, 9))
    for scope in scopes if len(scopes) > 1 else ():
        known = set(world.values)
        for _ in range(20):
            if world.holds(fact, scope):
                break
            world.values = {key: world.values[key] for key in known}
            if isinstance(fact.left, ast.Subscript) and isinstance(fact.ops[0], ast.Eq):
                world.values[world.key(fact.left, scope)] = world.value(fact.comparators[0], scope)
    return all(world.holds(fact, scope) for scope in scopes)


def members(world, node, scope):
    return {world.key(n, scope) for n in ast.walk(node) if isinstance(n, ast.Subscript)}


def assert_no_counterexample(step, claim, fact, random):
    for _ in range(60 if fact else 25):
        world = random_world(random)
        with suppress(NotDefined):
            if is_in_range(world, step) and (not fact or fact_holds(world, fact)):
                assert world.holds(claim), (to_notation(claim), world.values)


def assert_is_counterexample(step, claim, fact, random):
    given = {}
    for label, text in step.counterexample.values.items():
        name, _, subscripts = label.rstrip("]").partition("[")
        given[name, tuple(int(n) for n in subscripts.split(",") if n)] = read_value(
            text.replace("about ", "")
        )
    world = random_world(random, given)
    assert all(abs(v) == 1 for (name, _), v in given.items() if name == "y")
    assert all(v > 0 for (name, _), v in given.items() if name in "pc")
    assert is_in_range(world, step)
    if "about" in str(step.counterexample):  # rounded values can only give about the same sides
        sides = (world.value(side) for side in (claim.left, *claim.comparators))
        for side, text in zip(
            sides, (step.counterexample.left, step.counterexample.right), strict=True
        ):
            shown = read_value(text.replace("about ", ""))
            assert mp.norm(mp.matrix(entries(side - shown))) < 1e-3 * (
                1 + max(map(abs, entries(side)))
            )
        return
    assert not world.holds(claim), (to_notation(claim), step.counterexample)
    used = set(world.values)
    for scope in instances(fact, range(1, 12)) if fact else ():
        touched = members(world, fact, scope) if scope else set()
        if touched <= set(given):
            assert world.holds(fact, scope), (to_notation(fact), step.counterexample)
        elif not isinstance(fact.left, ast.Subscript) or world.key(fact.left, scope) in used:
            # Only a member that the fact gives a value to may be left out.
            assert not touched & used & set(given), (to_notation(fact), step.counterexample)


def proved_without_trying_numbers(step):
    """`verify` looks for a counterexample first, which would hide a flaw in the prover."""
    with suppress(Unsupported, Undefined, OutOfTime), time_limit(0.25):
        goal = translate(step.question)
        gap = goal.left - goal.right
        return any(prove(goal.algebra, gap, goal.allowed, solver) for solver in (False, True))
    return False


def checked(claim, fact, budget=5):
    cited = (f"fact f: {to_notation(fact)}\n", " by f") if fact else ("", "")
    return verify(HEADER + cited[0] + to_notation(claim) + cited[1], budget=budget).steps[0]


def mutated(node, random):
    node = copy.deepcopy(node)
    part = random.choice([n for n in ast.walk(node) if isinstance(n, ast.expr)])
    groups = (
        INDICES,
        SIZES,
        VECTORS[:2],
        MATRICES,
        "st",
        "abp",
        ("max", "min"),
        ("abs", "sqrt", "exp"),
    )
    match part:
        case ast.Constant(value):
            part.value = random.choice([n for n in (0, 1, 2, 3) if n != value])
        case ast.Name(name):
            group = next((group for group in groups if name in tuple(group)), [name])
            part.id = random.choice(group)
        case ast.BinOp(left, _, right) if random.random() < 0.3:
            part.left, part.right = right, left
        case ast.BinOp():
            part.op = random.choice([ast.Add, ast.Sub, ast.Mult, ast.Div])()
        case ast.Compare():
            part.ops = [random.choice([ast.Eq, ast.Lt, ast.LtE, ast.Gt, ast.GtE])()]
        case ast.Call(ast.Name("abs" | "sqrt" | "exp" | "sign" | "tanh"), [argument]):
            part.args = [ast.UnaryOp(ast.USub(), argument)]
    return node


def parsed(line):
    claim, _, fact = line.partition(" if ")
    return to_python(claim), to_python(fact) if fact else None


@pytest.mark.parametrize("line", TRUE_STEPS)
def test_true_steps_are_proved(line):
    claim, fact = parsed(line)
    step = checked(claim, fact)
    assert step.verdict == "proved"
    assert_no_counterexample(step, claim, fact, Random(0))


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_mutated_steps_get_no_false_verdict(seed):
    random, verdicts = Random(seed), Counter()
    for line in TRUE_STEPS * 3:
        claim, fact = original = parsed(line)
        while [*map(str, map(_dump, (claim, fact)))] == [*map(str, map(_dump, original))]:
            is_fact = fact and random.random() < 0.4
            claim, fact = (
                (claim, mutated(fact, random)) if is_fact else (mutated(claim, random), fact)
            )
        try:
            step = checked(claim, fact, budget=0.5)
        except ConceptLabError:  # a vector was added to a scalar, say
            continue
        verdicts[step.verdict] += 1
        if step.verdict == "refuted":
            assert_is_counterexample(step, claim, fact, random)
            assert not proved_without_trying_numbers(step), to_notation(claim)
        elif step.verdict == "proved":
            assert_no_counterexample(step, claim, fact, random)
    assert verdicts["refuted"] > 60
    assert verdicts["proved"] > 2


@pytest.mark.parametrize("kind", ["symmetric", "positive semidefinite", "positive definite"])
@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_a_random_matrix_is_of_its_kind_at_every_outcome(kind, seed):
    text = f"{kind} matrix A in R^(2*2); random A; E[A] = A"
    shown = verify(text, seed=seed).steps[0].counterexample.values["A"]
    cells = [read_value(cell) for cell in re.findall(r"[-\d/]+", shown)]
    for a, b, c, d in zip(*np.reshape(cells, (4, -1)), strict=True):
        assert b == c
        assert kind == "symmetric" or min(a, d, a * d - b * c) >= 0


def _dump(node):
    return node and ast.dump(node)


def random_formula(random, depth, indices=()):
    """Anything at all, with the rules that have side conditions well represented."""
    if not depth:
        members = [f"{name}[{index}]" for name in "aapy" for index in indices]
        return random.choice(["s", "t", "s", "c", "1", "2", "(-1)", *members, *members])
    a, b = (random_formula(random, random.randint(depth // 2, depth - 1), indices) for _ in "ab")
    if random.random() < 0.25 and len(indices) < 2:
        index = INDICES[len(indices)]
        body = random_formula(random, depth - 1, (*indices, index))
        limits = ["1..N", "1..N", "2..N", "0..N", "1..N+1", "1..M", "1..N-1", "3..N", "1..2"]
        limits += [text.format(i) for i in indices for text in ("1..{}", "{}+1..N", "1..{}-1")]
        return f"{random.choice(['sum', 'sum', 'prod'])}({body}, {index}={random.choice(limits)})"
    forms = (
        *("({} + {})", "({} - {})", "({}*{})", "({}*{})", "({}/{})", "({})^({})", "({0})^2"),
        *("({0})^(1/2)", "({0})^(-1)", "({0})^(3/2)", "({0})^N", "sqrt({0}^2)", "sqrt({}*{})"),
        *("log({}*{})", "log({0})", "exp({0})", "abs({0})", "sign({0})", "max({}, {})"),
        *("indicator({} < {})", "diff(s*{}, s)"),
    )
    return random.choice(forms).format(a, b)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_the_normal_form_keeps_the_value_of_any_formula(seed):
    random, compared = Random(seed), 0
    for _ in range(150):
        text = random_formula(random, random.randint(2, 4))
        try:
            question = verify(f"{HEADER}{text} = {text}", budget=1e-6).steps[0].question
        except ConceptLabError:
            continue
        for form in findings.normal_forms(question):
            claim = to_python(f"{text} = {plain(form)}")
            for world in (random_world(random) for _ in range(12)):
                with suppress(NotDefined):
                    assert world.holds(claim), (text, plain(form), world.values)
                    compared += 1
    assert compared > 500
