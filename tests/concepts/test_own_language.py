"""A language that a user wrote: thresholds, whose version spaces are easy to list by hand."""

import json

import pytest

from conceptlab import ConceptLabError, bias, version_space

ROWS = [["x", "label"], [2, "no"], [7, "yes"]]
DIGITS = {"x": range(10)}


class Thresholds:
    """x >= t, for whole numbers t up to 10."""

    def most_specific(self):
        return [10]

    def most_general(self):
        return [0]

    def covers(self, h, x):
        return x["x"] >= h

    def is_more_general(self, g, h):
        return g <= h

    def generalise(self, h, x):
        return [x["x"]]

    def specialise(self, h, x):
        return [x["x"] + 1]


def test_a_language_of_ones_own(tmp_path):
    rows = [["x", "label"], [2, "no"], [7, "yes"], [8, "yes"]]
    options = {"language": Thresholds(), "domains": {"x": range(10)}}
    space = version_space(rows, **options)
    assert (set(space.specific), set(space.general), set(space)) == ({7}, {3}, {3, 4, 5, 6, 7})
    assert (space.vote([4]).positive, space.vote([4.5]).positive, 5 in space, 2 in space) == (
        2,
        2,
        True,
        False,
    )
    assert space.ask().instance["x"] in ("4", "5")
    assert set(version_space(rows, tolerate=1, **options)) == set(range(9))
    assert [step.size for step in space.steps()] == [8, 5, 5]
    assert space.add([9], False).conflict.rows == (2, 4)
    assert json.dumps(space.to_json(steps=True))
    space.draw(tmp_path / "own.html")


def test_numbers_without_a_domain_get_verdicts_but_no_counts():
    space = version_space(ROWS, language=Thresholds())
    assert (set(space.specific), set(space.general), space.converged) == ({7}, {3}, False)
    assert [space.vote([x]).verdict for x in (1, 4, 8)] == ["negative", "split", "positive"]
    assert space.to_json()["size"] is None
    assert "domains=" in str(space)
    assert bias.entails(ROWS, [4], language=Thresholds()).verdict == "open"
    assert space.add([3], True).converged
    assert version_space([*ROWS, [8, "no"], [9, "yes"]], language=Thresholds()).best.errors == 1
    assert set(version_space([ROWS[0], ROWS[2]], language=Thresholds()).specific) == {7}


@pytest.mark.parametrize(
    "call",
    [
        lambda: version_space(ROWS, language=Thresholds()).size,
        lambda: version_space(ROWS, language=Thresholds()).ask(),
        lambda: bias.entails(ROWS, [4], language=Thresholds(), assume="x > 3 -> positive"),
        lambda: version_space(ROWS, language=Thresholds()).vote([None]),
        lambda: bias.expresses(ROWS, "x > 3", language=Thresholds()),
        lambda: bias.vc_dimension(ROWS, language=Thresholds()),
        lambda: bias.occam(ROWS, language=Thresholds()),
    ],
)
def test_what_needs_a_domain_asks_for_it(call):
    with pytest.raises(ConceptLabError, match="domains="):
        call()


def test_with_a_domain_assumptions_hold():
    found = bias.entails(
        ROWS, [4], language=Thresholds(), domains=DIGITS, assume="x > 3 -> positive"
    )
    assert found.verdict == "positive"


def test_one_extension_is_not_convergence_while_s_and_g_differ():
    space = version_space(ROWS, language=Thresholds(), domains={"x": [2, 7]})
    assert (space.size, space.converged) == (1, False)


def test_teaching_takes_the_users_own_hypothesis():
    lesson = bias.teaching_sequence(DIGITS, 5, language=Thresholds())
    assert list(lesson) == [({"x": "5"}, True), ({"x": "4"}, False)]


def changed(**methods):
    return type("Changed", (Thresholds,), {k: staticmethod(m) for k, m in methods.items()})()


def test_moves_of_one_step_are_repeated():
    language = changed(generalise=lambda h, x: [h - 1], specialise=lambda h, x: [h + 1])
    space = version_space(ROWS, language=language, domains=DIGITS)
    assert (set(space.specific), set(space.general), set(space)) == ({7}, {3}, {3, 4, 5, 6, 7})


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"specialise": lambda h, x: [x["x"]]}, r"specialise\(2, .*same hypothesis"),
        ({"generalise": lambda h, x: [h + 1]}, "falls short"),
        ({"generalise": lambda h, x: x["x"]}, "generalise must return a list"),
        ({"most_general": lambda: None}, "most_general must return a list"),
        ({"most_specific": lambda: [[10]]}, "hashable"),
    ],
)
def test_a_faulty_language_is_named(methods, message):
    with pytest.raises(ConceptLabError, match=message):
        str(version_space(ROWS, language=changed(**methods), domains=DIGITS))


def test_with_errors_a_gap_is_not_filled_to_suit_its_label():
    space = version_space([*ROWS, [None, "yes"]], language=Thresholds(), domains=DIGITS, tolerate=1)
    assert (set(space), space.best.errors, space.best.is_proved) == ({0, 3, 4, 5, 6, 7}, 1, True)
