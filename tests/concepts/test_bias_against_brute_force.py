from fractions import Fraction
from itertools import combinations, product
from math import comb
from random import Random

import pytest
import sympy
from concept_lists import LANGUAGES, Case, concepts, subsets
from sklearn.neighbors import KNeighborsClassifier
from test_languages_against_brute_force import SEEDS

import conceptlab
from conceptlab import bias

every_language = pytest.mark.parametrize("language", LANGUAGES)
SQUARE = {"a": ["x", "y"], "b": ["x", "y"]}
SUNNY_WEAK = ["Sunny", "Warm", "Normal", "Weak", "Warm", "Same"]
# Each assumption, with what it demands of a concept h over the instances xs.
ASSUMPTIONS = {
    "a0 = v0 -> positive": lambda h, xs: all(x in h for x in xs if x[0] == "v0"),
    "label = True -> a0 = v0": lambda h, xs: all(x[0] == "v0" for x in h),
    "irrelevant(a0)": lambda h, xs: all((x in h) == (("v0", *x[1:]) in h) for x in xs),
}


def cases(language, share=2):
    seeds = SEEDS[: len(SEEDS) // share]
    return (Case.random(language, Random(f"bias {language} {seed}"), gaps=False) for seed in seeds)


def formula_of(h):
    terms = (" and ".join(f"a{n} = {v}" for n, v in enumerate(x)) for x in sorted(h))
    return " or ".join(terms) or "nothing"


def labels_allowed(case, x, rows, assumptions):
    rows = [case.rows[row - 1] for row in rows]
    demands = [ASSUMPTIONS[text] for text in assumptions if text in ASSUMPTIONS]
    every = (
        case.concepts if len(demands) < len(assumptions) else concepts("power-set", case.domains)
    )
    fitting = (h for h in every if not case.errors(h, rows))
    return {x in h for h in fitting if all(demand(h, case.instances) for demand in demands)}


@every_language
def test_entailment_and_its_proofs(language):
    verdicts = {
        (): "contradictory",
        (True,): "positive",
        (False,): "negative",
        (False, True): "open",
    }
    for number, case in enumerate(c for c in cases(language, 1) if len(c.instances) < 10):
        random = Random(number)
        x, assume = random.choice(case.instances), random.sample(list(ASSUMPTIONS), number % 3)
        found = bias.entails(case.table, x, assume=assume, **case.options)
        allowed = labels_allowed(case, x, range(1, len(case.rows) + 1), [*assume, "the language"])
        assert found.verdict == verdicts[tuple(sorted(allowed))]
        if found.proof is None:
            for label, h in ((True, found.covering), (False, found.excluding)):
                h = frozenset(y for y in case.instances if h.covers(y))
                assert (h in case.members(), x in h) == (True, label)
                assert all(ASSUMPTIONS[text](h, case.instances) for text in assume)
            continue
        rows, texts = found.proof.rows, found.proof.assumptions
        assert labels_allowed(case, x, rows, texts) <= allowed
        lesser = [(set(rows) - {row}, texts) for row in rows]
        lesser += [(rows, set(texts) - {text}) for text in texts]
        assert not any(labels_allowed(case, x, *premises) <= allowed for premises in lesser)


@every_language
def test_expressing_a_target(language):
    for number, case in enumerate(cases(language)):
        random = Random(number)
        target = frozenset(x for x in case.instances if random.random() < 0.5)
        found = bias.expresses(case.table, formula_of(target), **case.options)
        assert bool(found) == (target in case.concepts)
        if found:
            assert {x for x in case.instances if found.hypothesis.covers(x)} == target
        else:
            rows = [(tuple(x.values()), label) for x, label in found.obstacles]
            assert (case.errors(target, rows), case.members(rows=rows)) == (0, set())


@every_language
def test_vc_dimension_and_teaching(language):
    for number, case in enumerate(c for c in cases(language) if len(c.instances) < 10):
        groups = list(map(frozenset, subsets(case.instances)))
        shattered = [g for g in groups if len({h & g for h in case.concepts}) == 2 ** len(g)]
        found = bias.capacity(case.table, **case.options)
        assert (found.vc_bounds.exact, found.size) == (len(shattered[-1]), len(case.concepts))
        assert {tuple(x.values()) for x in found.data()["shattered"]} in shattered
        target = Random(number).choice(sorted(case.concepts, key=sorted))
        enough = next(g for g in groups if sum(h & g == target & g for h in case.concepts) == 1)
        lesson = bias.teaching_sequence(case.table, formula_of(target), **case.options)
        assert (len(lesson), lesson.is_shortest) == (len(enough), True)
        assert case.members(rows=[(tuple(x.values()), label) for x, label in lesson]) == {target}


@every_language
def test_active_learning_finds_the_target(language):
    for case in cases(language, 4):
        for target in sorted(case.members(), key=sorted)[-1:]:
            found = bias.active_learning(
                case.table, lambda x, t=target: tuple(x.values()) in t, **case.options
            )
            assert {x for x in case.instances if found.hypothesis.covers(x)} == target


@pytest.mark.parametrize(
    ("language", "k"), [("conjunctions", 1), ("2-term-dnf", 2), ("3-term-dnf", 3)]
)
def test_occam(language, k):
    for case in cases(language, 1):
        terms = [
            (
                sum(v is not None for v in term),
                frozenset(
                    product(*([v] if v else d for v, d in zip(term, case.domains, strict=True)))
                ),
            )
            for term in product(*([None, *domain] for domain in case.domains))
        ]
        members = case.members()
        lengths = [
            sum(length for length, _ in chosen)
            for count in range(k + 1)
            for chosen in combinations(terms, count)
            if frozenset().union(*(h for _, h in chosen)) in members
        ]
        found = bias.occam(case.table, language=language)
        assert (found.length, found.is_proved) == (min(lengths, default=None), True)
        assert {case.extension(h) for h in found.shortest} <= members


def test_mitchells_three_learners_and_their_biases():
    assert bias.check_bias("rote", SQUARE, language="power-set").verdict == "holds"
    assert bias.check_bias("candidate-elimination", SQUARE).verdict == "holds"
    assert bias.check_bias("find-s", SQUARE, assume="negative by default").verdict == "holds"
    # The rote learner's bias allows all 3^4 labelled subsets.
    assert (
        bias.check_bias("rote", SQUARE, language="power-set", assume="positive or negative").tried
        == 81
    )


@pytest.mark.parametrize(
    ("learner", "language"),
    [
        ("candidate-elimination", "power-set"),
        ("find-s", "conjunctions"),
        ("id3", "conjunctions"),
        (KNeighborsClassifier(1), "2-term-dnf"),
        (lambda table: lambda x: True, "value-sets"),
    ],
)
def test_a_false_claim_gets_a_counterexample(learner, language):
    check = bias.check_bias(learner, SQUARE, language=language)
    found = check.counterexample
    assert check.verdict == "refuted"
    assert found.hypothesis.covers(found.instance) != found.label
    assert all(found.hypothesis.covers(x) == label for x, label in found.examples)


def test_a_fault_that_needs_many_rows_is_found_at_random():
    def late(table):
        return lambda x: True if len(table) > 6 else None

    assert bias.check_bias(late, "enjoysport", budget=30).verdict == "refuted"
    assert bias.check_bias("rote", "enjoysport", budget=0.2).verdict == "undecided"


@pytest.mark.parametrize("learner", ["rote", "find-s", "id3", "rules", conceptlab.version_space])
def test_no_free_lunch(learner):
    assert bias.no_free_lunch(learner, {"x": [1, 2, 3]}, [[1], [3]]).total_error == Fraction(4, 3)
    lunch = bias.no_free_lunch(learner, {"a": range(2), "b": range(3)}, 2)
    assert (lunch.total_error, sum(lunch.targets.values())) == (Fraction(2**5 * 4, 6), 2**6)


@pytest.mark.parametrize("learner", ["find-s", "id3", "svm"])
def test_errors_off_the_training_set_are_binomial(learner):
    lunch = bias.no_free_lunch(learner, {"a": range(2), "b": range(3)}, 2)
    assert lunch.targets == {errors: 2**2 * comb(4, errors) for errors in range(5)}
    assert bias.no_free_lunch("rote", {"a": range(2), "b": range(3)}, 2).targets == {2: 2**6}


def test_the_empty_training_set_is_tried():
    def rash(table):
        return lambda x: None if len(table) else True

    check = bias.check_bias(rash, SQUARE)
    assert (check.verdict, check.counterexample.examples) == ("refuted", ())
    assert "Given no examples" in str(check)


@pytest.mark.parametrize(
    "assume", [["a = x -> positive", "b = x -> negative"], "positive <-> (a = x <-> b = x)"]
)
def test_a_bias_that_nothing_meets_is_refused(assume):
    with pytest.raises(conceptlab.ConceptLabError, match="meets all the assumptions"):
        bias.check_bias("find-s", SQUARE, assume=assume)


def test_an_oracle_that_cannot_be_learnt_is_named():
    rainy = bias.active_learning("enjoysport", "Rainy")
    assert (rainy.contradicted_rows, rainy.is_inexpressible) == ((1, 2, 3, 4), False)
    assert "contradicts rows 1, 2, 3, 4" in str(rainy)
    either = bias.active_learning("enjoysport", "Sunny or Weak", most=None)
    assert (either.contradicted_rows, either.is_inexpressible) == ((), True)
    assert "cannot express it" in str(either)
    assert "not learnt" not in str(bias.active_learning("enjoysport", "Sunny"))


def test_calls_that_need_rows_read_a_dict_as_a_table():
    table = {"a": ["p", "q"], "y": ["yes", "no"]}
    assert list(map(str, bias.occam(table).shortest)) == ["a = p"]
    assert bias.entails(table, ["q"]).proof.rows == (2,)
    assert bias.capacity(table).size == 1 + 3 * 3


def test_sympys_connectives_mean_what_they_do_in_sympy():
    symbols = a, b, c = sympy.symbols("a b c")
    domains = {name: ["yes", "no"] for name in "abc"}
    for formula in (
        a ^ b ^ c,
        sympy.Equivalent(a, b, c),
        sympy.ITE(a, b, c),
        sympy.Nand(a, b >> c),
    ):
        target = bias.expresses(domains, formula, language="power-set").target
        for truths in product([True, False], repeat=3):
            expected = bool(formula.subs(dict(zip(symbols, truths, strict=True))))
            assert target.covers(["yes" if truth else "no" for truth in truths]) == expected


def answering(answer):
    return lambda table: lambda x: answer


MANY = {f"s{n}": ["yes", "no"] for n in range(22)}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bias.no_free_lunch("rote", SQUARE, seen=2.5), "seen takes"),
        (lambda: bias.no_free_lunch("rote", SQUARE, seen="ab"), "seen takes"),
        (lambda: bias.no_free_lunch(KNeighborsClassifier, SQUARE), "not its class"),
        (lambda: bias.no_free_lunch(answering([True]), SQUARE), "must answer"),
        (lambda: bias.no_free_lunch(answering({}), SQUARE), "must answer"),
        (lambda: bias.compare_learners("xor", seed=-1), "seed"),
        (lambda: bias.futility("xor", seed="a"), "seed"),
        (lambda: bias.check_bias("rote", SQUARE, seed=[]), "seed"),
        (lambda: bias.occam("xor", hierarchy=3.5), "path or a dict"),
        (lambda: bias.entails("xor", [0, 0], assume=sympy.Matrix([1])), "Cannot use"),
        (lambda: bias.expresses(MANY, sympy.Xor(*sympy.symbols(list(MANY)))), "1,000 terms"),
        (lambda: bias.entails("enjoysport", ["Suny", *SUNNY_WEAK[1:]]), "'Suny'.*Sunny, Cloudy"),
    ],
)
def test_bad_input_says_what_to_do(call, message):
    with pytest.raises(conceptlab.ConceptLabError, match=message):
        call()


def test_no_more_hypotheses_are_left_than_exist():
    (row,) = bias.compare_languages("enjoysport", ["3-term-dnf"], budget=0.6).rows
    exist, left = (
        int(t.split()[-1].replace(",", "")) for t in (row.expressible_text, row.left_text)
    )
    assert exist >= left


def test_enjoysport_side_by_side():
    """Of the 96 instances, 8 get all six votes and 32 none; the rows show 3 and 1 of those."""
    rows = {row.name: row for row in bias.compare_learners("enjoysport").rows}
    assert [(row.positive, row.negative) for row in rows.values()][:3] == [(0, 0), (5, 31), (5, 87)]
    assert rows["id3"].decided == 92
    languages = bias.compare_languages("enjoysport", ["conjunctions", "power-set"]).rows
    assert [(r.expressible, r.left, r.decided) for r in languages] == [
        (973, 6, 36),
        (2**96, 2**92, 0),
    ]
    assert (languages[0].sample_bound, bias.sample_bound(3**10, 0.1, 0.05)) == (99, 140)
    assert bias.futility("enjoysport").verdicts == {"split": 92}


def test_assumptions_in_sympy():
    weak, sport = sympy.Symbol("Wind=Weak"), sympy.Symbol("EnjoySport")
    assert bias.entails("enjoysport", SUNNY_WEAK).verdict == "open"
    assert bias.entails("enjoysport", SUNNY_WEAK, assume=weak >> ~sport).verdict == "negative"
    same = sympy.Equivalent(sympy.Eq(sympy.Symbol("Sky"), sympy.Symbol("Sunny")), sport)
    assert bias.entails("enjoysport", SUNNY_WEAK, assume=[same]).proof.rows == ()
    rows = [["x", "y"], [1, "no"], [5, "yes"]]
    assume = (sympy.Symbol("x") < 2.5) >> ~sympy.Symbol("y")
    found = [
        bias.entails(rows, [x], language="intervals", assume=assume).verdict for x in (2.4, 2.5)
    ]
    assert found == ["negative", "open"]


def test_teaching_among_thousands_of_instances():
    """Two positives and a negative for each constraint (Goldman and Kearns, 1995)."""
    domains = {f"a{n}": range(4) for n in range(5)}
    lesson = bias.teaching_sequence(domains, "a0 = 1 and a3 = 2", budget=60)
    assert ([label for _, label in lesson], lesson.left[-1]) == ([True, True, False, False], 1)
