"""C4.5 against Weka's J48: its saved trees, and the program itself where it is installed."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import conceptlab
import trees

EXAMPLES, JAR = Path("/usr/share/doc/weka/examples"), Path("/usr/share/java/weka.jar")
NAMES = [
    "breast-cancer",
    "contact-lenses",
    "credit-g",
    "diabetes",
    "glass",
    "ionosphere",
    "iris",
    "labor",
    "soybean",
    "vote",
    "weather.nominal",
    "weather.numeric",
]

pytestmark = pytest.mark.skipif(
    not (EXAMPLES.is_dir() and shutil.which("java")), reason="needs Debian's weka package"
)


def as_ours(printed):
    body = printed.split("------------------")[1].split("Number of Leaves")[0].strip()
    body = re.sub(r"(?<=\d)\.0(?=[/)])", "", re.sub("^:", "every row:", body))
    return body.replace("/0)", ")").splitlines()


def j48(*arguments):
    command = ["java", "-cp", JAR, "weka.classifiers.trees.J48", *arguments]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


@pytest.mark.parametrize("pruned", [True, False])
@pytest.mark.parametrize("name", NAMES)
def test_reference_trees(shared, name, pruned):
    printed = (shared / "j48" / f"{name}{'' if pruned else '.U'}.txt").read_text()
    tree = trees.c45(EXAMPLES / f"{name}.arff", prune=None if pruned else "none")
    assert tree.text().splitlines() == as_ours(printed)
    sizes = re.findall(r"(?:Leaves|tree) +: \t(\d+)", printed)
    assert [tree.leaves, tree.nodes] == list(map(int, sizes))


def test_plain_and_compiled_alike(shared, either_engine):
    printed = (shared / "j48" / "vote.txt").read_text()
    assert trees.c45(EXAMPLES / "vote.arff").text().splitlines() == as_ours(printed)


def with_gaps(name, share, path):
    """A copy of a file with some cells blanked."""
    head, rows = re.split(r"(?im)^@data\s*$", (EXAMPLES / f"{name}.arff").read_text())
    random, lines = np.random.default_rng(0), []
    for line in rows.splitlines():
        if line.strip() and not line.startswith("%"):
            *cells, label = line.split(",")
            lines.append(",".join([*("?" if random.random() < share else c for c in cells), label]))
    path.write_text(head + "@data\n" + "\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize("name", NAMES[:-2])
def test_predictions_with_gaps(name, tmp_path):
    training, rows = EXAMPLES / f"{name}.arff", with_gaps(name, 0.2, tmp_path / "rows.arff")
    lines = j48("-t", training, "-T", rows, "-p", "0", "-distribution").splitlines()
    lines = [line for line in lines if "*" in line]
    shares = [line.split()[-1].replace("*", "").split(",") for line in lines]
    chosen = [int(re.findall(r" (\d+):", line)[1]) - 1 for line in lines]
    tree = trees.c45(training)
    assert tree.probabilities(rows) == pytest.approx(np.array(shares, float), abs=5.1e-4)
    assert tree.predict(rows).tolist() == [tree.classes[code] for code in chosen]


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("credit-g", [], {}),
        ("soybean", ["-C", "0.1"], {"confidence": 0.1}),
        ("diabetes", ["-M", "5"], {"min_leaf": 5}),
        ("glass", ["-S"], {"raising": False}),
        ("breast-cancer", ["-C", "0.45", "-M", "1"], {"confidence": 0.45, "min_leaf": 1}),
    ],
)
def test_other_settings_with_gaps(name, flags, options, tmp_path):
    path = with_gaps(name, 0.1, tmp_path / "rows.arff")
    tree = trees.c45(conceptlab.read_table(path), **options)
    assert tree.text().splitlines() == as_ours(j48("-t", path, "-no-cv", *flags))
