"""A network's page in Chromium, against Python's posteriors."""

import random
import re

import pytest

import bayesnet
from bayesnet import Network, Node
from conceptlab import LimitError

CARDS = """Object.fromEntries([...document.querySelectorAll(".variable")].map(card => [
    card.ariaLabel, [...card.querySelectorAll("button")].map(state => +state.dataset.p)]))"""


def click(page, net, name, state):
    card = page.locator(f'[data-number="{net.index[name]}"]')
    card.locator("button").nth(net.states[name].index(state)).click()


def assert_agree(page, net, given):
    expected = net.marginals(given=given)
    for name, shown in page.evaluate(CARDS).items():
        assert shown == pytest.approx(list(map(float, expected[name].values())), rel=1e-9, abs=0)


def assert_agree_under_clicks(page, net, clicks):
    chance, given = random.Random(0), {}
    case = next(iter(net.sample(1, seed=1)))
    assert_agree(page, net, given)
    for name in chance.choices(list(page.evaluate(CARDS)), k=clicks):
        click(page, net, name, case[name])
        if given.pop(name, None) is None:
            given[name] = case[name]
        assert_agree(page, net, given)


@pytest.mark.parametrize("name", ["asia", "burglary", "sprinkler"])
def test_textbook_posteriors_equal_pythons(visit, name):
    net = bayesnet.example(name)
    assert_agree_under_clicks(visit(net), net, 10)


@pytest.mark.parametrize("name", ["alarm", "insurance", "hepar2"])
def test_real_posteriors_equal_pythons(visit, shared, name):
    net = bayesnet.read(shared / "networks" / f"{name}.bif")
    assert_agree_under_clicks(visit(net), net, 5)


def test_the_burglary_is_the_books_by_keyboard(visit):
    page = visit("net", "show", "burglary")
    for name in ("JohnCalls", "MaryCalls"):
        page.locator(f"[aria-label={name}] button", has_text="true").focus()
        page.keyboard.press("Space")
    assert "28.4%" in page.inner_text("[aria-label=Burglary]")
    assert "P(evidence) = 0.002084" in page.inner_text(".status")


def test_impossible_evidence_is_named_and_can_be_taken_back(visit):
    net = bayesnet.example("asia")
    page = visit(net.query("dysp", given={"smoke": "yes", "lung": "yes"}))
    click(page, net, "either", "no")
    assert page.inner_text(".status") == (
        "Impossible: lung = yes and either = no cannot hold together."
    )
    page.click(".given >> text=lung")
    assert_agree(page, net, {"smoke": "yes", "either": "no"})
    page.click("text=Clear all")
    assert_agree(page, net, {})


def test_of_several_conflicts_one_minimal_one_is_named(visit):
    net = bayesnet.example("asia")
    page = visit(net.marginals(given={"tub": "yes", "asia": "no", "lung": "yes"}))
    click(page, net, "either", "no")
    named = dict(re.findall(r"(\w+) = (\w+)", page.inner_text(".status")))
    assert net.probability(named) == 0
    assert all(net.probability({k: v for k, v in named.items() if k != left}) for left in named)


def test_soft_evidence_and_interventions_hold(visit):
    net, soft = bayesnet.example("asia").do({"bronc": "no"}), {"xray": [0.8, 0.1]}
    page = visit(net.marginals(given=soft))
    click(page, net, "dysp", "yes")
    assert_agree(page, net, soft | {"dysp": "yes"})
    weight = net.marginals(given=soft | {"dysp": "yes"}).evidence_probability
    assert page.inner_text(".status") == f"P(evidence) = {weight:.4g}"
    assert "do(bronc=no)" in page.inner_text("aside")


def test_unlikely_evidence_is_not_impossible(visit):
    signs = [Node(f"sign{n}", ["on", "off"], [[1e-50, 1], [2e-50, 1]], ["cause"]) for n in range(8)]
    net = Network([Node("cause", ["a", "b"], [0.5, 0.5]), *signs])
    given = {f"sign{n}": "on" for n in range(8)}
    page = visit(net.marginals(given=given))
    assert page.evaluate(CARDS)["cause"] == pytest.approx([1 / 257, 256 / 257])
    assert "1.285e-398" in page.inner_text(".status")


def test_part_of_a_large_network_counts_the_rest(visit, shared):
    net = bayesnet.read(shared / "networks" / "win95pts.bif")
    given = dict(list(next(iter(net.sample(1, seed=2))).items())[5::6])
    page = visit(net.query(net.nodes[0].name, given=given))
    assert len(page.evaluate(CARDS)) < len(net)
    assert_agree(page, net, given)


def test_a_network_too_large_is_refused_with_an_alternative(tmp_path):
    links = [Node(f"x{n + 1}", ["a", "b"], [[0.9, 0.1], [0.2, 0.8]], [f"x{n}"]) for n in range(200)]
    net = Network([Node("x0", ["a", "b"], [0.5, 0.5]), *links])
    with pytest.raises(LimitError, match=r"too large for a page.*Name a variable.*\.svg"):
        net.draw(tmp_path / "all.html")
    net.draw(tmp_path / "part.html", around="x100")
    assert [path.name for path in tmp_path.iterdir()] == ["part.html"]


def test_names_stay_text(visit):
    name, state = "</script><b>好\"'", "<img src=x onerror=alert(1)>"
    net = Network([Node(name, [state, "&lt;"], [0.25, 0.75])])
    page = visit(net)
    click(page, net, name, state)
    assert page.inner_text(".given") == f"{name} = {state} ×"
    assert not page.locator("img, b").count()
