"""Output codes and rebalancing, around several learners."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from sklearn import linear_model, multiclass, svm
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_predict

from conceptlab import ConceptLabError, estimators, linear
from conceptlab.linear.wrappers import codes

X, Y = make_classification(240, 5, n_informative=4, n_redundant=0, n_classes=4, random_state=0)
RARE = np.arange(240) % 8 == 0
ROWS = [
    ["a", "b", "y"],
    *(
        [a, b, "rare" if rare else "usual"]
        for (a, b), rare in zip(X[:, :2].tolist(), RARE, strict=True)
    ),
]


def spy(seen):
    def learner(table):
        seen.append(table)
        return linear.lda(table)

    return learner


def test_zhous_figure_3_5():
    binary = linear.decode(["-+-++", "+--+-", "-++-+", "--++-"], "--+-+")
    assert binary.hamming == [3, 4, 1, 2] and binary.prediction == "3"
    assert binary.euclidean == approx([2 * 3**0.5, 4, 2, 2 * 2**0.5])
    ternary = linear.decode(["--++-++", "-000+-0", "++---+-", "-+0+-0+"], "-++-+-+")
    assert ternary.hamming == [4, 2, 5, 3] and ternary.prediction == "2"
    assert ternary.euclidean == approx([4, 2, 2 * 5**0.5, 10**0.5])


@pytest.mark.parametrize("name", ["OneVsOneClassifier", "OneVsRestClassifier"])
@pytest.mark.parametrize(
    ("learner", "peer"),
    [
        ("logistic:ridge=1", linear_model.LogisticRegression(tol=1e-10)),
        (linear_model.LogisticRegression(), linear_model.LogisticRegression()),
        ("svm:tol=1e-6", svm.SVC(kernel="linear", tol=1e-6)),
    ],
)
def test_splits_equal_scikit_learns(name, learner, peer):
    ours, theirs = getattr(estimators, name)(learner), getattr(multiclass, name)(peer)
    assert np.array_equal(ours.fit(X, Y).predict(X), theirs.fit(X, Y).predict(X))


@pytest.mark.parametrize("classes", [2, 3, 5, 8, 26])
@pytest.mark.parametrize("is_ternary", [False, True])
def test_a_drawn_code_corrects_what_it_claims(classes, is_ternary):
    code = codes.random_code(classes, is_ternary, None, seed=0)
    assert ((code > 0).any(axis=0) & (code < 0).any(axis=0)).all()
    assert len({tuple(column) for column in (*code.T, *-code.T)}) == 2 * code.shape[1]
    random, least = np.random.default_rng(0), min(sum(a != b) for a, b in combinations(code, 2))
    assert is_ternary or codes.least_distance(code) == least
    for number, word in enumerate(code):
        output = np.where(word == 0, random.choice([-1, 1], len(word)), word)
        if not is_ternary:
            output[random.permutation(len(word))[: (least - 1) // 2]] *= -1
            assert linear.decode(code, output).choice == number
        counted = [
            sum(0.5 if c == 0 else c != o for c, o in zip(w, output, strict=True)) for w in code
        ]
        assert linear.decode(code, output).hamming == counted


def test_a_zero_leaves_a_class_out():
    seen = []
    estimators.OutputCodeClassifier(spy(seen), code="3=0+,0=++,1=-0,2=0-").fit(X, Y)
    assert [len(table) for table in seen] == [np.isin(Y, ks).sum() for ks in ([0, 1], [0, 2, 3])]


def test_easy_ensemble_averages_balanced_samples():
    seen = []
    model = linear.easy_ensemble(ROWS, spy(seen), subsets=3)
    assert [np.bincount(table.target.codes).tolist() for table in seen] == [[30, 30]] * 3
    assert len({tuple(table["a"].numbers) for table in seen}) == 3
    mean = np.mean([linear.lda(table).probabilities(ROWS) for table in seen], axis=0)
    assert model.probabilities(ROWS) == approx(mean)


def test_smote_rows_lie_between_near_neighbours_of_their_class():
    seen = []
    linear.smote(ROWS, spy(seen), neighbours=3)
    assert np.bincount(seen[0].target.codes).tolist() == [210, 210]
    spread = X[:, :2].std(axis=0)
    rare = X[RARE, :2] / spread
    gaps = np.linalg.norm(rare[:, None] - rare, axis=2)
    near = gaps.argsort(axis=1)[:, 1:4]
    for new in np.column_stack([seen[0][name].numbers[240:] for name in "ab"]) / spread:
        reach = np.linalg.norm(rare - new, axis=1)
        assert (reach[:, None] + reach[near] - np.take_along_axis(gaps, near, 1)).min() < 1e-12
        assert reach.min() > 0


@pytest.mark.parametrize("kind", [estimators.SMOTEClassifier, estimators.UndersamplingClassifier])
def test_resampling_never_sees_the_test_rows(kind):
    seen, halves = [], (np.arange(120), np.arange(120, 240))
    marked = np.column_stack([np.repeat([0.0, 1.0], 120), X])
    cross_val_predict(kind(spy(seen)), marked, RARE, cv=[halves, halves[::-1]])
    assert [set(table["x0"].numbers) for table in seen] == [{0}, {1}]


def test_threshold_moving_is_zhous_rescaling_or_least_risk():
    p = linear.logistic(ROWS).probabilities(ROWS)[:, 0]
    moved = linear.threshold_moving(ROWS).predict(ROWS) == "rare"
    assert np.array_equal(moved, p / (1 - p) > 30 / 210) and 0 < moved.sum() < 240
    losses = {"usual": {"rare": 6, "usual": 0}, "rare": {"rare": 0, "usual": 1}}
    costed = linear.threshold_moving(ROWS, losses=losses).predict(ROWS) == "rare"
    assert np.array_equal(costed, 6 * p > 1 - p) and costed.any()


@pytest.mark.parametrize("name", ["one_vs_one", "one_vs_rest", "ecoc", "threshold_moving"])
def test_a_weight_counts_as_so_many_rows(name):
    wrapper, weights = getattr(linear, name), (1 + Y + np.arange(240) % 2).tolist()
    rows = [[*x, "abcd"[y]] for x, y in zip(X[:, :2].tolist(), Y, strict=True)]
    rows.sort(key=lambda row: row[-1])
    pairs = list(zip(weights, rows, strict=True))
    copied = wrapper([ROWS[0], *(row for weight, row in pairs for _ in range(weight))])
    weighed = [["n", *ROWS[0]], *([weight, *row] for weight, row in pairs)]
    for model in (
        wrapper([ROWS[0], *rows], weights=weights),
        wrapper(weighed, weights="n"),
        wrapper(weighed, "logistic:weights=n"),
    ):
        assert list(model.schema.names) == ["a", "b"]
        assert np.array_equal(model.predict(X[:, :2]), copied.predict(X[:, :2]))
        assert model.members[-1].weights == approx(copied.members[-1].weights)


@pytest.mark.parametrize("wrapper", [linear.smote, linear.undersample, linear.easy_ensemble])
def test_resampling_refuses_weights(wrapper):
    with pytest.raises(ConceptLabError, match="resampled"):
        wrapper(ROWS, weights="a")


def test_an_estimator_inside_gives_reasons_but_no_file(tmp_path):
    model = linear.smote(ROWS, linear_model.LogisticRegression())
    assert model.why([0, 0]).to_json()["prediction"] == model.predict([[0, 0]])[0]
    with pytest.raises(ConceptLabError, match="no saved form"):
        model.save(tmp_path / "m.json")
