"""Exercises' own answers are right, and perturbed ones are wrong just where brute force says."""

import math
import re
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from random import Random

import numpy as np
import pytest

from conceptlab import marking, read_table

SEEDS = range(6)


def cells(table):
    return [tuple(row.values()) for row in table]


def random_table(random, size, gaps=0.0):
    domains = {name: [f"{name}{n}" for n in range(random.choice([2, 3]))] for name in "pqr"}
    rows = [
        [*("?" if random.random() < gaps else random.choice(v) for v in domains.values()), label]
        for label in ["Yes", "No", *random.choices(["Yes", "No"], k=size - 2)]
    ]
    return read_table([[*domains, "class"], *rows], domains=domains, header=True)


def covers(h, instance):
    return h is not None and all(a in ("?", b) for a, b in zip(h, instance, strict=True))


def fits(h, row, domains):
    """For some filling of the row's gaps."""
    fillings = product(*([v] if v else d for v, d in zip(row, domains, strict=False)))
    return any(covers(h, instance) == (row[-1] == "Yes") for instance in fillings)


def boundaries(rows, domains):
    every = [None, *product(*(("?", *d) for d in domains))]
    space = [h for h in every if all(fits(h, row, domains) for row in rows)]
    below = {(a, b) for a in space for b in space if a != b and (a is None or covers(b, a))}
    specific = {h for h in space if not any((other, h) in below for other in space)}
    general = {h for h in space if not any((h, other) in below for other in space)}
    return every, {"S": specific, "G": general}, len(space)


def typed(members):
    texts = sorted("<∅>" if h is None else f"<{', '.join(h)}>" for h in members)
    return "{" + ", ".join(texts) + "}"


@pytest.mark.parametrize("seed", range(24))
def test_boundaries(seed):
    random = Random(seed)
    table = random_table(random, 4, gaps=0.15 * (seed % 2))
    table = marking.exercise("space", seed).problem.table if seed < 4 else table
    problem, rows = marking.problem("space", table), cells(table)
    domains = [column.values for column in table.attributes]
    truths = [boundaries(rows[:n], domains) for n in range(len(rows) + 1)]
    right = {(name, n): truth[1][name] for n, truth in enumerate(truths) for name in "SG"}

    def mark(answer):
        lines = [f"{name}{n} = {typed(members)}" for (name, n), members in answer.items()]
        return problem.check("\n".join([*random.sample(lines, len(lines)), size]))

    size = f"size = {truths[-1][2]}"
    assert mark(right)
    for _ in range(8):
        (name, n), h = random.choice(list(right)), random.choice(truths[0][0])
        later = {key: set() for key in right if key[1] > n}
        mistake = mark(right | later | {(name, n): right[name, n] ^ {h}}).mistake
        when = "" if n == len(rows) else f" after row {n}" if n else " at the start"
        assert mistake.part == name + when
        misfits = [place for place, row in enumerate(rows[:n], 1) if not fits(h, row, domains)]
        if misfits:
            kind = "positive" if rows[misfits[0] - 1][-1] == "Yes" else "negative"
            assert f"{kind} row {misfits[0]}" in mistake.fault
        else:
            assert ("missing" if h in right[name, n] else "not maximally") in mistake.fault


def entropy(labels, log=math.log2):
    return -sum(n / len(labels) * log(n / len(labels)) for n in Counter(labels).values())


def gini(labels):
    return 1 - sum((n / len(labels)) ** 2 for n in Counter(labels).values())


def fall(rows, column, groups, impurity):
    parts = [[row[-1] for row in rows if row[column] in group] for group in groups]
    after = sum(len(part) / len(rows) * impurity(part) for part in parts if part)
    return impurity([row[-1] for row in rows]) - after


def score(measure, rows, column):
    groups = [[value] for value in {row[column] for row in rows}]
    if measure == "gini":
        return gini([row[-1] for row in rows]) - fall(rows, column, groups, gini)
    gain = fall(rows, column, groups, entropy)
    return gain if measure == "gain" else gain / entropy([row[column] for row in rows])


@pytest.mark.parametrize(("measure", "seed"), list(product(["gain", "ratio", "gini"], SEEDS)))
def test_gains(measure, seed):
    task = marking.exercise("gains", seed, measure)
    rows, names = cells(task.problem.table), task.problem.table.attribute_names
    scores = {name: score(measure, rows, n) for n, name in enumerate(names)}
    best = (min if measure == "gini" else max)(scores, key=scores.get)
    right = {name: f"{value:.3f}" for name, value in scores.items()} | {"best": best}
    assert task.check(task.key) and task.check(right)
    for line, name in enumerate(names, 1):
        mistake = task.check(right | {name: f"{scores[name] + 0.01:.3f}"}).mistake
        assert mistake.line == line and mistake.part.endswith(name)
        assert bool(task.check(right | {"best": name})) == (name == best)
        if measure == "gain":
            slip = task.check({name: f"{scores[name] * math.log(2):.4f}"}).mistake
            assert "natural logarithm" in slip.fault
    assert task.check({names[0]: right[names[0]]}).verdict == "incomplete"


def candidates(rows, algorithm):
    """Every test that divides the rows, and whether some book would choose it."""
    tests = []
    for column in range(len(rows[0]) - 1):
        values = sorted({row[column] for row in rows})
        if algorithm == "cart":
            sides = (side for n in range(1, len(values)) for side in combinations(values, n))
            tests += [(column, (side, tuple(v for v in values if v not in side))) for side in sides]
        elif len(values) > 1:
            tests.append((column, tuple((value,) for value in values)))
    gains = {t: fall(rows, *t, gini if algorithm == "cart" else entropy) for t in tests}
    fields = [gains]
    if algorithm == "c45" and tests:
        ratios = {test: score("ratio", rows, test[0]) for test in tests}
        average = sum(gains.values()) / len(gains) - 1e-9
        fields = [ratios, {t: ratios[t] for t in tests if gains[t] >= average}]
    return {t: any(f.get(t, -1) >= max(f.values()) - 1e-9 for f in fields) for t in tests}


def grow(rows, names, algorithm, random, errors, lines, depth=0):
    """Break ties at random, and now and then err. Yields whether each node is right."""
    counts, tests = Counter(row[-1] for row in rows), candidates(rows, algorithm)
    errs = random.random() < errors
    if len(counts) == 1 or not tests:
        label = random.choice(
            [c for c in ("Yes", "No") if errs or counts[c] == max(counts.values())]
        )
        lines[-1] += f": {label}"
        yield counts[label] == max(counts.values()), len(lines)
        return
    test = column, groups = random.choice([t for t in tests if errs or tests[t]])
    yield tests[test], len(lines) + 1
    for group in groups:
        lines.append(f"{'  ' * depth}{names[column]} in {{{', '.join(group)}}}")
        below = [row for row in rows if row[column] in group]
        yield from grow(below, names, algorithm, random, errors, lines, depth + 1)


@pytest.mark.parametrize(("algorithm", "seed"), list(product(["id3", "c45", "cart"], SEEDS)))
def test_trees(algorithm, seed):
    random, problem = Random(seed), marking.exercise("tree", seed, algorithm).problem
    assert problem.check(problem.key())
    if seed > 1:  # random tables are full of ties and of rows that contradict each other
        problem = marking.problem("tree", random_table(random, 9), algorithm=algorithm)
    rows, names = cells(problem.table), problem.table.attribute_names
    for errors in (0, 0, 0.2, 0.5):
        lines = []
        verdicts = list(grow(rows, names, algorithm, random, errors, lines))
        mark = problem.check(lines)
        assert [(not finding.fault, finding.line) for finding in mark.findings] == verdicts


@pytest.mark.parametrize(("algorithm", "seed"), list(product(["id3", "cart"], range(4))))
def test_a_rules_conditions_may_come_in_any_order(algorithm, seed):
    random, task = Random(seed), marking.exercise("tree", seed, algorithm)
    table, lines, path, rules = task.problem.table, [], [], []
    assert all(grow(cells(table), table.attribute_names, algorithm, random, 0, lines))
    for line in lines:
        condition, _, label = line.strip().partition(": ")
        path[line.count("  ") :] = [condition]
        if label:
            order = random.sample(table.attribute_names, 3)
            mixed = sorted(path, key=lambda each: order.index(each.split()[0]))
            rules.append(f"IF {' AND '.join(mixed)} THEN {label}")
    assert task.check(random.sample(rules, len(rules))).right == len(lines) + 1


def test_gains_of_named_subsets():
    problem, table = marking.problem("gains", "playtennis"), read_table("playtennis")
    for above, tested in product(range(4), repeat=2):
        for value in table.attributes[above].values:
            gain = score("gain", [row for row in cells(table) if row[above] == value], tested)
            label = f"Gain({value}, {table.attribute_names[tested]})"
            assert problem.check(f"{label} = {gain:.4f}")
            assert problem.check(f"{label} = {gain + 0.003:.4f}").mistake


@pytest.mark.parametrize(("algorithm", "impurity"), [("id3", entropy), ("cart", gini)])
def test_cuts_of_numbers(algorithm, impurity):
    random = Random(0)
    for _ in range(4):
        rows = [(random.randrange(5), random.randrange(5), label) for label in "aaabbbcc"]
        problem = marking.problem("tree", [("p", "q", "class"), *rows], algorithm=algorithm)
        falls = {
            (column, cut): fall(rows, column, [range(cut + 1), range(cut + 1, 5)], impurity)
            for column, cut in product(range(2), range(4))
        }
        for (column, cut), value in falls.items():
            name, edge = "pq"[column], cut + random.choice([0.1, 0.5, 1])
            root = problem.check(f"{name} < {edge}: a\n{name} >= {edge}: b").findings[0]
            assert (not root.fault) == (value > max(falls.values()) - 1e-9)


@pytest.mark.parametrize(("variant", "seed"), list(product(["network", "bayes"], SEEDS)))
def test_posteriors(variant, seed):
    task = marking.exercise("posterior", seed, variant)
    nodes, given = task.problem.network.nodes, task.problem.given

    def chance(**fixed):
        worlds = product(range(2), repeat=len(nodes))
        named = (dict(zip((node.name for node in nodes), w, strict=True)) for w in worlds)
        return sum(
            math.prod(n.table[tuple(w[name] for name in (*n.parents, n.name))] for n in nodes)
            for w in named
            if all(("yes", "no")[w[name]] == state for name, state in fixed.items())
        )

    event = {task.problem.node.name: "yes"}
    joint, prior = chance(**event, **given), chance(**event)
    truth = joint / chance(**given)
    assert truth.denominator <= 50
    for answer in (task.key, truth, f"{float(truth):.3f}", f"{float(truth):.1%}"):
        assert task.check(answer)
    slips = {1 - truth: "posterior of", joint / prior: "likelihood", joint: "normalised"}
    for value, words in (slips | {prior: "prior"}).items():
        assert words in task.check(value).mistake.fault
    assert not task.check(f"{float(truth) + 0.002:.3f}")
    assert task.solution.explain().endswith(f"= {truth} = {float(truth):.3f}")
    random = Random(seed)
    for _ in range(6):  # any other chance is marked as what it says
        pairs = [(node.name, random.choice(["yes", "no"])) for node in nodes]
        pairs, cut = random.sample(pairs, random.randint(1, len(pairs))), random.randint(1, 2)
        value = chance(**dict(pairs)) / chance(**dict(pairs[cut:]))
        sides = (", ".join(map("=".join, side)) for side in (pairs[:cut], pairs[cut:]) if side)
        label = f"{task.key}\nP({' | '.join(sides)})"
        assert task.check(f"{label} = {value}").right == 2
        assert task.check(f"{label} = {value + Fraction(1, 500)}").mistake.line == 2


def is_optimal(points, y, alpha, C):
    """The KKT conditions, in fractions: is there a b that suits every row?"""
    if alpha @ y or min(alpha) < 0 or max(alpha) > C:
        return False
    asked = y - points @ ((alpha * y) @ points)
    rises = np.where(y > 0, alpha < C, alpha > 0)
    falls = np.where(y > 0, alpha > 0, alpha < C)
    return max(asked[rises], default=-math.inf) <= min(asked[falls], default=math.inf)


@pytest.mark.parametrize(("variant", "seed"), list(product(["hard", "soft", "five"], range(4))))
def test_machines(variant, seed):
    task = marking.exercise("svm", seed, variant)
    rows, C = np.array(cells(task.problem.table)).astype(int), task.problem.best.C
    points, y = rows[:, :2], rows[:, 2]
    alpha = np.array([*map(Fraction, re.search(r"\((.*)\)", task.key)[1].split(","))])
    assert task.check(task.key) and is_optimal(points, y, alpha, C)
    w, free = (alpha * y) @ points, np.flatnonzero((alpha > 0) & (alpha < C))
    right = {"alpha": alpha, "support": np.flatnonzero(alpha) + 1, "w": w}
    right |= {"b": y[free[0]] - points[free[0]] @ w} if len(free) else {}
    right |= {"margin": f"{2 / math.hypot(*w):.3f}"}
    assert task.check(right).mistake is None
    changes = {"w": 2 * w, "b": right.get("b", 99) + 1, "support": right["support"][1:]}
    for part, value in (changes | {"margin": f"{1 / math.hypot(*w):.3f}"}).items():
        assert part in task.check(right | {part: value}).mistake.part
    for i, j in combinations(range(len(y)), 2):
        moved = alpha.copy()
        moved[[i, j]] += Fraction(1, 20) * np.array([1, -y[i] * y[j]])
        assert not is_optimal(points, y, moved, C)
        assert task.check(right | {"alpha": moved}).mistake.part == "alpha"


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_kernels_against_libsvm(kernel):
    peers = pytest.importorskip("sklearn.svm")
    rows = np.array(cells(read_table("lihang-five-points"))).astype(int)
    options = {"kernel": kernel, "gamma": 0.5, "C": 2}
    options |= {"degree": 2, "coef0": 1} if kernel == "poly" else {}
    peer = peers.SVC(tol=1e-10, **options).fit(rows[:, :2], rows[:, 2])
    problem = marking.problem("svm", "lihang-five-points", **options)
    for row, value in enumerate(peer.decision_function(rows[:, :2]), 1):
        assert problem.check(f"f(x{row}) = {value:.3f}")
        assert not problem.check(f"f(x{row}) = {value + 0.01:.3f}")


@pytest.mark.parametrize("C", [math.inf, Fraction(1, 2), Fraction(1, 4)])
def test_every_optimal_alpha_is_accepted(C):
    rows = np.array([[0, 0, -1], [0, 1, -1], [2, 0, 1], [2, 1, 1]])
    problem = marking.problem("svm", [["a", "b", "y"], *rows.tolist()], C=C)
    optima = 0
    for alpha in map(np.array, product([Fraction(n, 4) for n in range(3)], repeat=4)):
        optima += (expected := is_optimal(rows[:, :2], rows[:, 2], alpha, C))
        assert bool(problem.check({"alpha": alpha})) == expected
    assert optima == (1 if C < 0.5 else 3)


def parts_at(points, y, alpha, b):
    """What a student would write of one solution."""
    w = (alpha * y) @ points
    f = points @ w + b
    parts = {"alpha": tuple(alpha), "b": b, "slack": tuple(np.maximum(0, 1 - y * f))}
    parts |= {"f(x1)": f[0], "y f(x2)": y[1] * f[1]}
    return parts | ({"hyperplane": f"{3 * w[0]} x1 = {-3 * b}"} if w[0] else {})


@pytest.mark.parametrize("seed", range(12))
def test_parts_must_share_one_optimum(seed):
    random, C, y = Random(seed), Fraction(1, 2), np.array([1, -1, 1, -1])
    points = np.array([[random.randrange(3)] for _ in y])
    problem = marking.problem("svm", [["p", "y"], *np.c_[points, y].tolist()], C=C)
    grid = map(np.array, product([Fraction(n, 8) for n in range(5)], repeat=4))
    alphas = [alpha for alpha in grid if is_optimal(points, y, alpha, C)]
    scores = points @ ((alphas[0] * y) @ points)
    offsets = [Fraction(n, 4) for n in range(-12, 13)]
    losses = {b: np.maximum(0, 1 - y * (scores + b)).sum() for b in offsets}
    best = [b for b in offsets if losses[b] == min(losses.values())]
    optima = [parts_at(points, y, alpha, b) for alpha, b in product(alphas, best)]
    near = [parts_at(points, y, alphas[0], b) for b in (best[0] - C / 2, best[-1] + C / 2)]
    for _ in range(20):
        names = random.sample(sorted(optima[0]), 2)
        answer = {name: random.choice([*optima, *optima, *near])[name] for name in names}
        expected = any(answer.items() <= optimum.items() for optimum in optima)
        assert bool(problem.check(answer)) == expected, answer
        alpha, b = random.choice(alphas), random.choice(best)
        rows = np.array(sorted(random.sample(range(4), random.randint(2, 4))))
        expected = alpha[rows].sum() == alpha.sum() and (y * (scores + b))[rows].max() <= 1
        assert bool(problem.check({"alpha": alpha, "support": rows + 1, "b": b})) == expected
