"""Writing pages, and clicking evidence on one in Chromium. No other tool does these jobs."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import bayesnet
import conceptlab
import trees
from benchmarks.decision_trees import TABLES
from benchmarks.networks import FOLDER
from benchmarks.race import Race
from conceptlab import svm
from conceptlab.symbolic import dual

TEXTBOOK = {
    "EnjoySport's version space": partial(conceptlab.version_space, "enjoysport"),
    "C4.5 on the watermelons": partial(trees.c45, "watermelon-3.0-en"),
    "30 updates of an RBF SVM": partial(svm.fit, "watermelon-3.0a-en", kernel="rbf", C=100),
    "the soft-margin dual": partial(dual, "svm-soft-margin"),
}
NETWORKS = ("alarm.bif", "insurance.bif", "pathfinder.bif.gz")
# Observe the last variable's first state, read the first variable's, and take it back.
_CLICKS = """([observed, asked]) => {
  const state = (number) => document.querySelector(`[data-number="${number}"] button`);
  state(observed).click();
  const p = +state(asked).dataset.p;
  state(observed).click();
  return p;
}"""


def writing(learn: Callable[[], Any]) -> Race:
    result = learn()
    return Race(
        lambda: result.page().html.startswith("<!doctype html>"),
        expected=True,
        note=lambda: f"{len(result.page().html.encode()) // 1000:,} kB",
    )


def clicking(path: Path, scratch: Path, opened: ExitStack) -> Race:
    from playwright.sync_api import sync_playwright

    net = bayesnet.read(path)
    net.draw(file := scratch / "page.html")
    opened.close()
    chromium = opened.enter_context(sync_playwright()).chromium
    page = chromium.launch(executable_path=shutil.which("chromium")).new_page()
    page.goto(file.as_uri())
    page.wait_for_selector("[data-p]")
    first, last = net.nodes[0], net.nodes[-1]
    return Race(
        partial(page.evaluate, _CLICKS, [len(net) - 1, 0]),
        expected=net.query(first.name, {last.name: last.states[0]})[first.states[0]],
        agree=lambda shown, exact: abs(shown - exact) < 1e-9,
    )


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    for name, learn in TEXTBOOK.items():
        yield f"a page: {name}", partial(writing, learn)
    if not FOLDER.is_dir():
        return
    yield "a page: C4.5 on adult", partial(writing, partial(trees.c45, TABLES / "adult.data.gz"))
    with ExitStack() as opened:
        for file in NETWORKS:
            name, path = file.partition(".")[0], FOLDER / file
            yield f"a page: {name}", partial(writing, partial(bayesnet.read, path))
            if shutil.which("chromium"):
                yield f"two clicks on the page: {name}", partial(clicking, path, scratch, opened)
