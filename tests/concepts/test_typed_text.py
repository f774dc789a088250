"""Formulas and hierarchy files, written at random in every style and then damaged."""

import sys
from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest

from conceptlab import ConceptLabError, bias, hypothesis_space, version_space

DOMAINS = {"Sky": ["Sunny", "Light rain", "it’s (odd)"], "x": [-2, 0, 1.5]}
INSTANCES = [dict(zip(DOMAINS, cells, strict=True)) for cells in product(*DOMAINS.values())]
CONNECTIVES = {
    ("and", "AND", "&", "∧"): lambda a, b: a and b,
    ("or", "||", "∨"): lambda a, b: a or b,
    ("->", "–>", "=>", "⇒", "implies"): lambda a, b: b or not a,
    ("<->", "⇔", "iff"): lambda a, b: a == b,
}
JUNK = ["", *"\"'“”‘()[]{}<>,:;#-\\\t\r\n\0é？", "->", " not ", "irrelevant("]


def random_formula(random, depth):
    """Its text, and its truth on each instance."""
    space = random.choice([" ", "\u00a0", "\r\n", "\t "])
    if depth and random.random() < 0.8:
        (a, left), (b, right) = (random_formula(random, depth - 1) for _ in range(2))
        signs, truth = random.choice(list(CONNECTIVES.items()))
        text = space.join([f"({a})", random.choice(signs), random.choice(["not", "¬"]), f"({b})"])
        return text, [truth(p, not q) for p, q in zip(left, right, strict=True)]
    if random.random() < 0.5:
        sign, minus = random.choice(["<=", "≤", "⩽"]), random.choice("-−")
        return f"{minus}2 <{space}x {sign} 0", [x["x"] == 0 for x in INSTANCES]
    value, quotes = random.choice(DOMAINS["Sky"]), random.choice(['""', "''", "“”"])
    form, is_equal = random.choice([("= {}", True), ("<> {}", False), ("∉ {{{}}}", False)])
    text = f"Sky{space}{form.format(value.join(quotes))}"
    return text, [(x["Sky"] == value) == is_equal for x in INSTANCES]


def damaged(random, text):
    start = random.randrange(len(text))
    return text[:start] + random.choice(JUNK) + text[start + random.randrange(3) :]


def test_formulas_mean_what_they_say():
    random, space = Random(0), hypothesis_space(DOMAINS, language="power-set")
    for _ in range(40):
        text, truths = random_formula(random, 3)
        h = space.hypothesis(text)
        assert list(map(h.covers, INSTANCES)) == truths
        assert h >= space.hypothesis(str(h)) >= h
        for _ in range(20):
            with suppress(ConceptLabError):
                space.hypothesis(damaged(random, text))


def test_damaged_assumptions_give_a_verdict_or_a_message():
    random, day = Random(0), ["Sunny", "Warm", "Normal", "Weak", "Warm", "Same"]
    sound = [
        "irrelevant(“Wind”; Water)",
        "positive by default.",
        "Sunny ∧ AirTemp = Warm ⇒ positive",
    ]
    for text in sound:
        assert bias.entails("enjoysport", day, assume=text).verdict == "positive"
        for _ in range(30):
            with suppress(ConceptLabError):
                bias.entails("enjoysport", day, assume=damaged(random, text))


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="later Pythons have the stack for it")
def test_a_deep_formula_is_refused():
    text = "(Sunny or x = 0 and " * 59 + "Sunny" + " -> x = 0 <-> Sunny)" * 59
    with pytest.raises(ConceptLabError, match="too deep"):
        bias.expresses(DOMAINS, text)


GROUPS = {"polygon": ["square", "kite, flat"], "round": ["circle", "12:30"]}
SHAPES = [["shape", "good"], ["square", 1], ["kite, flat", 1], ["circle", 0], ["12:30", 0]]


def random_outline(random):
    indent, bullet = random.choice(["  ", "\t", "\u00a0\u00a0"]), random.choice("-*•–◦")
    lines = [random.choice(["shape", "Shape:", "---\nshape:  # of a tile"])]
    for group, values in GROUPS.items():
        names = [value.join(random.choice(['""', "“”", "''"])) for value in values]
        if random.random() < 0.5:
            lines.append(f"{indent}{group}: " + random.choice([", ", ";", "，"]).join(names))
        else:
            lines.append(f"{indent}{group}:")
            start = random.choice([f"{indent}{bullet} ", indent * 2, f"{indent * 2}{bullet} "])
            lines += [start + name for name in names]
    return "\n".join(lines).replace("\n", random.choice(["\n", "\r\n", "\r", " \n\n"]))


def test_outlines_in_every_style(write):
    random = Random(0)
    for _ in range(40):
        text, encoding = random_outline(random), random.choice(["utf-8", "utf-8-sig", "utf-16"])
        space = version_space(SHAPES, hierarchy=write(text, "shapes.txt", encoding))
        assert (list(map(str, space)), space.notes()[1:]) == (["shape = polygon"], []), text
        for _ in range(5):
            with suppress(ConceptLabError):
                version_space(SHAPES, hierarchy=write(damaged(random, text), "shapes.txt"))


@pytest.mark.parametrize(
    ("outline", "message"),
    [
        ("shape\n  polygon:square\n  round: circle", "but not 'square'"),
        ("shape\n  polygon: sqare\n  round: circle", "but not 'square'"),
        ('{"shape": {"round": ["circle"], "round": ["square"]}}', "twice"),
        ("shape\n  round: circle\nShape\n  polygon: square", "one column"),
        ("shape\n  round: circle, " + ",".join(map(str, range(50_000))), "50,000 names"),
    ],
    ids=range(5),
)
def test_a_hierarchy_that_would_lose_a_value_is_refused(outline, message, write):
    with pytest.raises(ConceptLabError, match=message):
        version_space(SHAPES, hierarchy=write(outline, "shapes.txt"))


def test_a_group_of_thousands_is_read_whole(write):
    values = [f"a value numbered {n}" for n in range(7000)]
    rows = [["v", "good"], [values[0], 1], [values[-1], 1], ["other", 0]]
    space = version_space(rows, hierarchy=write(f"v\n  most: {', '.join(values)}", "v.txt"))
    assert list(map(str, space.specific)) == ["v = most"]


@pytest.mark.parametrize("language", ["conjunctions", "value-sets"])
def test_numbers_and_seeds_of_any_kind(language):
    space = version_space("enjoysport", language=language)
    assert space.sample(np.int8(3), seed=np.int64(1)) == space.sample(3, seed=1)
    assert len(space.first(10**30)) == space.size
    with pytest.raises(ConceptLabError, match="whole number"):
        space.general.first(1.5)
