"""Redraw the manual's pictures. Those of pages need chromium."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import bayesnet
import conceptlab
import trees
from conceptlab import bias, evaluation, linear, neural, svm
from conceptlab.symbolic import dual

HERE = Path(__file__).parent

conceptlab.version_space("enjoysport").draw(HERE / "enjoysport.png")
calls = {"JohnCalls": "true", "MaryCalls": "true"}
bayesnet.example("burglary").query("Burglary", calls).draw(HERE / "burglary.png")
melon = trees.id3("watermelon-2.0-en", prefer="navel", holdout=[4, 5, 8, 9, 11, 12, 13])
melon.draw(HERE / "melon.png")
dual("nearest-point").draw(HERE / "nearest-point.png")
svm.fit("watermelon-3.0a-en", kernel="rbf", C=100).draw(HERE / "melon-svm.png")
asia = bayesnet.example("asia")
bayesnet.learn(asia.sample(5000, seed=0)).compare(asia).draw(HERE / "against-asia.png")
bayesnet.HMM.read("lihang-boxes").decode("red white red").draw(HERE / "trellis.png")
points = [(4, 4), (5, 3), (6, 5), (1, 3), (2, 6), (5, 1), (5, 8), (9, 4)]
rows = [["x", "y", "label"], *([*xy, "+" if n < 3 else "-"] for n, xy in enumerate(points))]
conceptlab.version_space(rows, language="intervals").draw(HERE / "rectangles.png")
day = ["Sunny", "Warm", "Normal", "Strong", "Cool", "Change"]
bias.entails("enjoysport", day).draw(HERE / "proof.png")
trees.oblique("watermelon-3.0a-en").plot(HERE / "oblique.png")
linear.lda("watermelon-3.0a-en", priors="equal").draw(HERE / "melon-lda.png")
neural.delta_rule("lihang-regression").draw(HERE / "descent.png")
neural.backprop("encoder-8", hidden=3).draw(HERE / "encoder.png")
evaluation.evaluate("naive-bayes", "watermelon-3.0-en").draw(HERE / "curves.png")
zhou = {"A": [1, 1, 1, 1], "B": [2, 2.5, 2, 2], "C": [3, 2.5, 3, 3]}
evaluation.friedman(zhou).draw(HERE / "critical-difference.png")
random = np.random.default_rng(0)
x = random.uniform(0, 6, 2000)
wave = {"x": x, "f": np.sin(x), "y": np.sin(x) + random.normal(0, 0.4, 2000)}
depths = evaluation.bias_variance("cart:max_depth=0|1|2|3|4|6|8", wave, truth="f", size=60)
depths.draw(HERE / "trade-off.png")


def screenshot(result, name, *clicks):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        result.draw(path := Path(folder, "page.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 680}, reduced_motion="reduce")
        page.goto(path.as_uri(), wait_until="networkidle")
        for selector in clicks:
            page.click(selector)
        page.screenshot(path=HERE / name)


screenshot(trees.id3("playtennis"), "tree-page.png", "#n0 > .node")
screenshot(asia.marginals({"xray": "yes", "smoke": "no"}), "network-page.png")
