"""The books' worked examples, with their numbers recomputed."""

from fractions import Fraction

import pytest
from pytest import approx
from tree_oracle import nested

import conceptlab
import trees

VALIDATION = [4, 5, 8, 9, 11, 12, 13]
ROOTS = {
    "playtennis": (0.94029, "45/98"),
    "watermelon-2.0": (0.99750, "144/289"),
    "lihang-loan": (0.97095, "12/25"),
}
MEASURES = """
playtennis Outlook 0.24675 1.57741 0.15643 12/35
playtennis Temperature 0.02922 1.55666 0.01877 37/84
playtennis Humidity 0.15184 1 0.15184 18/49
playtennis Wind 0.04813 0.98523 0.04885 3/7
watermelon-2.0 色泽 0.10813 1.57986 0.06844 109/255
watermelon-2.0 根蒂 0.14267 1.40208 0.10176 201/476
watermelon-2.0 敲声 0.14078 1.33282 0.10563 36/85
watermelon-2.0 纹理 0.38059 1.44665 0.26309 212/765
watermelon-2.0 脐部 0.28916 1.54857 0.18673 41/119
watermelon-2.0 触感 0.00605 0.87398 0.00692 42/85
lihang-loan 年龄 0.08301 1.58496 0.05237 32/75
lihang-loan 有工作 0.32365 0.91830 0.35245 8/25
lihang-loan 有自己的房子 0.41997 0.97095 0.43254 4/15
lihang-loan 信贷情况 0.36299 1.56560 0.23185 64/225
"""


def close(value, digits=5):
    return approx(value, abs=0.6 * 10**-digits)


def shape(tree):
    def of(node):
        if not node["test"]:
            return node["prediction"]
        keys = [
            c["condition"].get("in") or [c["condition"].get("at_most")] for c in node["children"]
        ]
        return node["test"], {k[0]: of(c) for k, c in zip(keys, node["children"], strict=True)}

    return of(nested(tree))


def candidates(tree, place="the root"):
    step = next(s for s in tree.to_json(steps=True)["steps"] if s["at"] == place)
    return {candidate["attribute"]: candidate for candidate in step["candidates"]}


def tied(tree, place):
    found = candidates(tree, place).items()
    return {name: c["gain"] for name, c in found if c["status"] in ("best", "tied")}


def right(tree, rows=VALIDATION):
    table = conceptlab.example("watermelon-2.0").take([row - 1 for row in rows])
    return sum(p == row["好瓜"] for p, row in zip(tree.predict(table), table, strict=True))


@pytest.mark.parametrize("name", ROOTS)
def test_impurity_of_a_table(name):
    assert trees.entropy(name) == close(ROOTS[name][0])
    assert trees.gini(name) == Fraction(ROOTS[name][1])


@pytest.mark.parametrize("line", MEASURES.strip().splitlines())
def test_measures_at_the_root(line):
    name, column, *numbers, gini = line.split()
    expected = [close(float(number)) for number in numbers]
    functions = (trees.gain, trees.split_information, trees.gain_ratio)
    assert [function(name, column) for function in functions] == expected
    assert trees.gini_index(name, column) == Fraction(gini)
    assert trees.entropy(name) - trees.conditional_entropy(name, column) == expected[0]
    shown = candidates(trees.c45(name, plain=True))[column]
    assert [shown[key] for key in ("gain", "split_information", "gain_ratio")] == expected


def test_gini_of_each_value_against_the_rest():
    working = trees.cart("lihang-loan").explain()
    for line in (
        "青年: 11/25",
        "中年: 12/25",
        "老年: 11/25",
        "非常好: 4/11",
        "好: 64/135",
        "一般: 8/25",
    ):
        assert line in working
    assert "= 8/25 = 0.32" in working
    assert "= 4/15" in working
    melon = trees.cart("watermelon-2.0")
    assert melon.text().startswith("纹理 in {稍糊, 模糊}") or melon.text().startswith("纹理 = 清晰")
    assert 144 / 289 - candidates(melon)["纹理"]["gain"] == approx(175 / 612)


def test_playtennis(either_engine):
    tree = trees.id3("playtennis")
    sunny, rain = (
        ("Humidity", {"High": "No", "Normal": "Yes"}),
        ("Wind", {"Weak": "Yes", "Strong": "No"}),
    )
    assert shape(tree) == ("Outlook", {"Sunny": sunny, "Overcast": "Yes", "Rain": rain})
    gains = {name: c["gain"] for name, c in candidates(tree, "Outlook = Sunny").items()}
    assert gains == close({"Humidity": 0.97095, "Temperature": 0.57095, "Wind": 0.01997})
    assert "Ties" not in str(tree)


@pytest.mark.parametrize("learner", [trees.id3, trees.c45, trees.cart])
def test_loan(learner):
    job = ("有工作", {"是": "是", "否": "否"})
    assert shape(learner("lihang-loan")) == ("有自己的房子", {"是": "是", "否": job})


def test_watermelon_and_its_ties():
    tree, touch = trees.id3("watermelon-2.0"), ("触感", {"硬滑": "是", "软粘": "否"})
    colour = ("色泽", {"青绿": "是", "乌黑": touch, "浅白": "是"})
    clear = ("根蒂", {"蜷缩": "是", "稍蜷": colour, "硬挺": "否"})
    blurry = ("触感", {"硬滑": "否", "软粘": "是"})
    assert shape(tree) == ("纹理", {"清晰": clear, "稍糊": blurry, "模糊": "否"})
    assert (tree.leaves, tree.nodes) == (9, 14)
    assert tied(tree, "纹理 = 清晰") == close(dict.fromkeys(["根蒂", "脐部", "触感"], 0.45811))
    assert tied(tree, "纹理 = 清晰, 根蒂 = 稍蜷") == close({"色泽": 0.2516, "触感": 0.2516}, 4)
    assert "at 纹理 = 清晰: 根蒂 over 脐部, 触感" in str(tree)
    by_ratio = candidates(trees.c45("watermelon-2.0", plain=True), "纹理 = 清晰")["触感"]
    assert (by_ratio["status"], by_ratio["gain_ratio"]) == ("best", close(0.4989, 4))


def test_restaurant():
    tree, friday = trees.id3("restaurant"), ("FriSat", {"No": "No", "Yes": "Yes"})
    kind = ("Type", {"French": "Yes", "Italian": "No", "Burger": "Yes", "Thai": friday})
    full = ("Hungry", {"No": "No", "Yes": kind})
    assert shape(tree) == ("Patrons", {"None": "No", "Some": "Yes", "Full": full})
    assert trees.entropy("restaurant") == 1
    assert trees.gain("restaurant", "Patrons") == close(0.54085)
    assert trees.gain("restaurant", "Type") == close(0)
    assert len(tied(tree, "Patrons = Full")) == 5
    assert len(tied(tree, "Patrons = Full, Hungry = Yes, Type = Thai")) == 3
    assert "Type = French: No (0)" in trees.id3("restaurant", prefer_class="no").text()


def test_the_hold_out_tree():
    rows = [row for row in range(17) if row + 1 not in VALIDATION]
    table = conceptlab.example("watermelon-2.0").take(rows)
    tree = trees.id3(table, prefer="脐部")
    texture = ("纹理", {"清晰": "否", "稍糊": "是", "模糊": "是"})
    root = {
        "蜷缩": "否",
        "硬挺": "是",
        "稍蜷": ("色泽", {"青绿": "是", "浅白": "是", "乌黑": texture}),
    }
    hollow = ("色泽", {"青绿": "是", "乌黑": "是", "浅白": "否"})
    assert shape(tree) == ("脐部", {"凹陷": hollow, "稍凹": ("根蒂", root), "平坦": "否"})
    assert tied(tree, "the root") == close({"色泽": 0.2755, "脐部": 0.2755}, 4)
    assert (right(tree), right(trees.id3(table))) == (3, 2)


def test_pre_pruning():
    tree = trees.id3("watermelon-2.0", prefer="脐部", prune="pre", holdout=VALIDATION)
    assert shape(tree) == ("脐部", {"凹陷": "是", "稍凹": "是", "平坦": "否"})
    decisions = tree.to_json(steps=True)["pruning_steps"][0]["decisions"]
    changes = [(d["at"], d["as_leaf"] - d["as_subtree"], d["decision"]) for d in decisions]
    assert changes == [
        ("the root", 2, "keep"),
        ("脐部 = 凹陷", -1, "make a leaf"),
        ("脐部 = 稍凹", 0, "make a leaf"),
    ]
    assert "at the start: 3/7 (42.9%)" in tree.explain()
    assert right(tree) == 5


def test_post_pruning():
    options = {"prefer": "脐部", "holdout": VALIDATION}
    tree = trees.id3("watermelon-2.0", prune="post", **options)
    root = {
        "蜷缩": "否",
        "硬挺": "是",
        "稍蜷": ("色泽", {"青绿": "是", "浅白": "是", "乌黑": "是"}),
    }
    assert shape(tree) == ("脐部", {"凹陷": "是", "稍凹": ("根蒂", root), "平坦": "否"})
    cuts = [line.split() for line in tree.explain().splitlines() if "make a leaf" in line]
    assert [(cut[0], cut[-2]) for cut in cuts] == [("纹理", "4/7"), ("色泽", "5/7")]
    assert trees.id3("watermelon-2.0", prune="reduced-error", **options).leaves == 3


@pytest.mark.parametrize("method", ["pre", "post"])
def test_pruning_with_colour_at_the_root(method):
    assert right(trees.id3("watermelon-2.0", prune=method, holdout=VALIDATION)) == 4


def test_entropy_cost_never_stops_at_two_leaves():
    leaves = [trees.id3("lihang-loan", alpha=alpha).leaves for alpha in (0, 7.282, 7.283, 8, 9)]
    assert leaves == [3, 3, 1, 1, 1]
    root = trees.id3("lihang-loan", alpha=8).to_json(steps=True)["pruning_steps"][0]["decisions"]
    assert [(d["as_leaf"], d["as_subtree"]) for d in root] == [
        close((8.26466 + 8, 16)),
        close((22.56426, 24)),
    ]
    path = trees.id3("lihang-loan", prune="entropy-cost").to_json(steps=True)["pruning_steps"][0]
    assert path["path"]["alphas"] == close([0, 7.28213])


def test_numbers():
    tree = trees.id3("watermelon-3.0")
    root = candidates(tree)
    assert (root["密度"]["threshold"], root["密度"]["gain"]) == (0.3815, close(0.26244))
    assert (root["含糖率"]["threshold"], root["含糖率"]["gain"]) == (0.126, close(0.34929))
    assert trees.gain("watermelon-3.0", "密度", 0.3815) == close(0.26244)
    cuts = next(line for line in tree.explain().splitlines() if "of each test" in line)
    assert cuts.count(";") == 15
    clear, blurry = ("密度", {0.3815: "否", None: "是"}), ("触感", {"硬滑": "否", "软粘": "是"})
    assert shape(tree) == ("纹理", {"清晰": clear, "稍糊": blurry, "模糊": "否"})
    assert set(tied(tree, "纹理 = 稍糊")) == {"触感", "密度"}


def test_a_number_is_tested_again():
    tree, last = trees.id3("watermelon-3.0a"), ("密度", {0.56: "是", None: "否"})
    dense = ("密度", {0.3815: "否", None: ("含糖率", {0.2045: last, None: "是"})})
    assert shape(tree) == ("含糖率", {0.126: "否", None: dense})
    sugar = candidates(tree, "含糖率 > 0.126, 密度 > 0.3815, 含糖率 <= 0.2045")["含糖率"]
    assert (sugar["status"], sugar["threshold"]) == ("tied", 0.155)


def test_fractional_rows(either_engine):
    tree = trees.id3("watermelon-2.0a")
    gains = [0.25197, 0.17118, 0.14480, 0.42356, 0.28883, 0.00571]
    assert [c["gain"] for c in candidates(tree).values()] == close(gains)
    assert [trees.gain("watermelon-2.0a", name) for name in candidates(tree)] == close(gains)
    for share in ("7/15", "1/3", "1/5"):
        assert f"8 (×{share})" in tree.explain()
    assert tied(tree, "纹理 = 清晰") == close({"根蒂": 0.3878}, 4)
    assert tied(tree, "纹理 = 稍糊") == close({"敲声": 0.3814}, 4)
    assert tied(tree, "纹理 = 模糊") == close(dict.fromkeys(["色泽", "根蒂", "脐部"], 0.3228), 4)


def test_regression(either_engine):
    root = nested(trees.cart("lihang-regression", max_depth=2))
    assert (root["prediction"], root["squared_error"]) == close((6.618, 27.63236))
    left, right = root["children"]
    assert (left["condition"]["at_most"], left["prediction"], right["prediction"]) == close(
        (5.5, 5.06, 8.176)
    )
    assert left["squared_error"] + right["squared_error"] == close(3.35872)
    leaves = left["children"] + right["children"]
    assert [leaf["prediction"] for leaf in leaves] == close([4.72, 5.57, 7.475, 8.64333])
    assert [leaf["condition"].get("at_most") for leaf in leaves] == [3.5, None, 7.5, None]
