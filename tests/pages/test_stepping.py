"""Pages in Chromium, against the books' worked examples."""

import re

import pytest

import conceptlab
import trees
from conceptlab import neural, svm
from conceptlab.symbolic import verify

PHONE = {"viewport": {"width": 360, "height": 740}}
COMMANDS = [
    "space enjoysport",
    "space playtennis",
    "space playtennis --language value-sets --tolerate 2",
    "space watermelon-3.0a-en --language intervals",
    "space watermelon-1-en --language 3-term-dnf",
    "tree watermelon-3.0",
    "tree lihang-regression --algorithm cart",
    "tree watermelon-3.0a-en --algorithm oc1",
    "tree playtennis --algorithm id5r",
    "tree playtennis --algorithm optimal",
    "net show asia",
    "net mpe asia --given xray=yes",
    "svm lihang-five-points -C inf --exact",
    "fit perceptron lihang-points --dual",
    "verify common-slips",
    "derive nearest-point",
    "fit naive-bayes playtennis",
    "compare playtennis --learners c45,naive-bayes",
]


def notes(page):
    return " ".join(" ".join(visible(page, "aside section")).split())


def go(page, slide):
    page.locator("nav input").fill(str(slide))


def visible(page, selector):
    return [part.inner_text() for part in page.locator(f"{selector}:visible").all()]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_slide_shows_something_and_fits_a_phone(visit, command):
    page = visit(*command.split(), color_scheme="dark", **PHONE)
    slides = int(page.get_attribute("nav input", "max")) if page.locator("nav").count() else 0
    seen = set()
    for _ in range(slides + 1):
        seen.add(page.inner_text("main"))
        assert page.locator(".canvas > :visible").count() == page.locator("figure").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.keyboard.press("ArrowLeft")
    assert len(seen) == slides + 1
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 17, 17)"


def test_enjoysport_steps_as_in_mitchell(visit):
    page = visit("space", "enjoysport")
    assert "6 of 973" in notes(page)
    page.keyboard.press("Home")
    assert "S0 <∅, ∅, ∅, ∅, ∅, ∅>" in notes(page)
    for _ in range(3):
        page.keyboard.press("PageDown")
    assert "covers this negative" in notes(page)
    assert "G3 <Sunny, ?, ?, ?, ?, ?> <?, Warm, ?, ?, ?, ?> <?, ?, ?, ?, ?, Same>" in notes(page)
    page.click("tr[data-go='4']")
    assert "<?, ?, ?, ?, ?, Same> does not cover this positive, so remove it" in notes(page)
    lattice = page.locator(".image:visible")
    assert lattice.locator("text", has_text="<").count() == 6
    assert lattice.locator("ellipse").count() == 28 - 6


def test_play_runs_from_the_start_to_the_end(visit):
    page = visit("space", "enjoysport")
    page.clock.install()
    page.click("[data-do=play]")
    assert page.inner_text("nav output") == "0 / 5"
    page.clock.run_for(60_000)
    assert (page.inner_text("nav output"), page.inner_text("[data-do=play]")) == ("5 / 5", "Play")


def test_picking_a_node_stops_play_and_keys_still_work_in_the_working(visit):
    page = visit(trees.id3("playtennis"))
    page.clock.install()
    page.click("[data-do=play]")
    page.click("#g0 > .node")
    page.clock.run_for(60_000)
    assert page.inner_text("nav output") == "0 / 4" and "At the root" in notes(page)
    page.click("summary >> nth=0")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("nav output") == "1 / 4"


def test_a_tree_grows_and_gives_its_candidates(visit):
    page = visit(trees.id3("playtennis"))
    go(page, 0)
    assert visible(page, ".faces b") == ["?"]
    go(page, 1)
    assert visible(page, ".faces b") == ["Outlook", "?", "Yes", "?"]
    page.keyboard.press("End")
    page.locator(".node:visible", has_text="Humidity").focus()
    page.keyboard.press("Enter")
    assert "At Outlook = Sunny" in notes(page)
    assert all(gain in notes(page) for gain in ("0.97095", "0.57095", "0.01997"))
    page.locator("#n0 > .fold").click()
    assert visible(page, ".faces b") == ["Outlook"]


def test_a_followed_row_is_lit_to_the_leaf_that_predict_gives(visit):
    table = conceptlab.example("watermelon-3.0-en")
    page = visit(tree := trees.c45(table), **PHONE)
    for row, label in enumerate(tree.predict(table)):
        page.select_option("select", f"row{row}")
        assert visible(page, ".lit > .node .leaf") == [label]


def test_a_followed_row_shows_only_the_cells_that_are_tested():
    rows = [{"age": n, "pin": 7310 + n % 2, "old": "yes" if n > 4 else "no"} for n in range(10)]
    assert "Row 10: 9</option>" in trees.cart(rows).page().html


def test_a_row_with_a_gap_takes_every_branch(visit):
    page = visit(trees.c45("playtennis").why([None, "Hot", "High", "Weak"]))
    assert visible(page, ".lit > .node .leaf") == ["No", "Yes", "Yes"]
    assert "Outlook is missing" in notes(page)


def test_pruning_greys_what_the_answer_lacks(visit):
    table = conceptlab.example("watermelon-2.0-en")
    held = [3, 4, 7, 8, 10, 11, 12]  # Zhou's table 4.2
    rows = table.take([n for n in range(17) if n not in held])
    page = visit(
        tree := trees.id3(
            rows, prune="post", prefer=["navel", "colour"], validation=table.take(held)
        )
    )
    last = int(page.get_attribute("nav input", "max"))
    go(page, last - 1)
    standing = page.evaluate(
        """[...document.querySelectorAll("li[id^=g]")].filter(item =>
            !item.parentNode.closest("li:has(> .cuts:not(.off))")).length"""
    )
    assert standing == len(tree.structure) < page.locator("li[id^=g]").count()
    assert "5/7 (71.4%)" in notes(page)


def test_pre_pruning_judges_each_test_before_it_grows_further(visit):
    held = [4, 5, 8, 9, 11, 12, 13]  # Zhou's figure 4.6
    page = visit(trees.id3("watermelon-2.0-en", prefer="navel", holdout=held, prune="pre"))
    go(page, 2)
    assert "3/7 (42.9%) → 5/7 (71.4%)" in notes(page)
    go(page, int(page.get_attribute("nav input", "max")) - 1)
    assert page.locator("li[id^=g] li li li").count() == 0
    assert page.locator(".cuts:not(.off)").count() == 2


def test_a_saved_tree_has_a_page_without_steps(visit, tmp_path):
    trees.c45("playtennis").save(tmp_path / "tree.json")
    page = visit(conceptlab.load(tmp_path / "tree.json"))
    page.locator(".node", has_text="Yes").first.click()
    assert "A leaf: Yes (2)" in notes(page)
    assert not page.locator("nav, select").count()


def test_the_perceptron_updates_as_in_li_hang(visit):
    page = visit(neural.perceptron("lihang-points"))
    book = [(1, 3, 1), (3, 2, 0), (3, 1, -1), (3, 0, -2), (1, 3, -1), (3, 2, -2), (3, 1, -3)]
    for slide, (row, w, b) in enumerate(book, 1):
        go(page, slide)
        assert re.search(rf"row {row} .* → \({w}, {w}\) b \S+ → {b}$", notes(page))
        layers = page.locator("svg [data-from]:not(.off)").all()
        assert {layer.get_attribute("data-from") for layer in layers} == {str(slide)}


def test_each_smo_slide_has_the_w_of_its_multipliers(visit):
    table = conceptlab.example("lihang-five-points")
    *columns, labels = (list(map(float, (c[n] for n in range(5)))) for c in table.columns)
    page, alpha = visit(svm.fit(table, C=float("inf"))), [0.0] * 5
    for slide in range(1, int(page.get_attribute("nav input", "max"))):
        go(page, slide)
        for row, value in re.findall(r"α(\d) = ([-\d./e]+)", notes(page)):
            alpha[int(row) - 1] = number(value)
        w = [sum(a * y * x for a, y, x in zip(alpha, labels, xs, strict=True)) for xs in columns]
        shown = re.search(r"w \((\S+), (\S+)\)", notes(page)).groups()
        assert list(map(number, shown)) == pytest.approx(w, abs=1e-3)
    assert slide > 1


def number(text):
    top, _, bottom = text.partition("/")
    return float(top) / float(bottom or 1)


def test_a_derivation_shows_each_verdict_in_turn(visit):
    page = visit(verify("(a + b)^2 = (a + b)*(a + b)\n = a^2 + b^2"))
    assert visible(page, ".verdict") == ["✓ 1: proved", "✗ 2: refuted"]
    assert "The left side is" in page.inner_text(".step.refuted")
    assert page.locator(".step msup").first.bounding_box()["height"] > 0
    go(page, 1)
    assert visible(page, ".verdict") == ["✓ 1: proved"]


def test_a_viewer_without_scripts_gets_the_answer_and_every_step(visit):
    page = visit("space", "enjoysport", java_script_enabled=False)
    assert page.locator(".image:visible").count() == 1
    assert "Row 1, positive" in notes(page) and "6 of 973" in notes(page)


NASTY = ["</script><script>alert(1)</script>", "\"'><img src=x onerror=alert(2)>", "好瓜 &amp; \\N"]


@pytest.mark.parametrize("learner", [conceptlab.version_space, trees.id3])
def test_users_text_stays_text(visit, learner):
    a, b, c = NASTY
    rows = [{a: b, b: a, "$x$ -->": c, c: "yes"}, {a: c, b: a, "$x$ -->": b, c: "no"}]
    page = visit(learner(rows))
    page.keyboard.press("ArrowLeft")
    assert page.locator("script").count() == 1 and not page.locator("img").count()
    assert c in page.title()
    assert all(text in page.text_content("main") for text in NASTY)


def test_users_text_stays_text_on_a_plot(visit):
    a, b, c = NASTY
    page = visit(svm.fit([{a: 0, b: 0.5, c: a}, {a: 1, b: 2, c: b}, {a: 3, b: 1, c: b}]))
    assert page.locator("script").count() == 1 and not page.locator("img").count()
    assert c in page.inner_text("h1")
