"""Slow, plain trees over lists of dicts, sharing no code with the package, and random tables."""

import math
from collections import Counter
from itertools import combinations, pairwise

import numpy as np


def random_rows(seed, size=30, gaps=0.0, classes=3, regress=False):
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(size):
        row = {
            "colour": str(random.choice(["red", "green", "blue", "grey", "pink"])),
            "shape": str(random.choice(["round", "flat"])),
            "size": float(random.integers(0, 6)),
            "mass": round(float(random.normal()), 3),
        }
        score = row["mass"] + row["size"] / 3 + (row["colour"] < "grey") + random.normal() / 2
        row = {name: None if random.random() < gaps else cell for name, cell in row.items()}
        rows.append(
            row
            | {
                "y": score
                if regress
                else f"class {int(np.clip(score / 2.5 * classes, 0, classes - 1))}"
            }
        )
    return rows


def mass(items, impurity):
    """Weight times impurity, of (row, weight) pairs."""
    total = sum(weight for _, weight in items)
    if impurity == "squared error":
        mean = sum(weight * row["y"] for row, weight in items) / total
        return sum(weight * (row["y"] - mean) ** 2 for row, weight in items)
    shares = [count / total for count in counts(items).values()]
    if impurity == "gini":
        return total * (1 - sum(share**2 for share in shares))
    return -total * sum(share * math.log2(share) for share in shares)


def counts(items):
    found = Counter()
    for row, weight in items:
        found[row["y"]] += weight
    return found


def divisions(items, name, in_two):
    """Every way in which a column can divide the rows that have it."""
    known = [(row, weight) for row, weight in items if row[name] is not None]
    values = sorted({row[name] for row, _ in known})
    if len(values) < 2:
        groups = []
    elif isinstance(values[0], float):
        groups = [[values[:n], values[n:]] for n, _ in enumerate(pairwise(values), 1)]
    elif in_two:
        subsets = (s for size in range(1, len(values)) for s in combinations(values, size))
        groups = [[subset, set(values) - set(subset)] for subset in subsets]
    else:
        groups = [[[value] for value in values]]
    return [[[item for item in known if item[0][name] in g] for g in group] for group in groups]


def fall(parts, impurity):
    known = [item for part in parts for item in part]
    return mass(known, impurity) - sum(mass(part, impurity) for part in parts)


def nested(tree):
    """The root of the JSON form, with each node's children in it."""
    nodes = [node | {"children": []} for node in tree.to_json()["tree"]]
    for node in nodes[1:]:
        nodes[node["parent"]]["children"].append(node)
    return nodes[0]


def meets(condition, cell):
    if "in" in condition:
        return cell in condition["in"]
    return condition.get("above", -math.inf) < cell <= condition.get("at_most", math.inf)


def visits(node, items):
    """Each node with the rows that reach it, and each branch's rows whose value is known."""
    name, children = node["test"], [child for child in node["children"] if child["weight"]]
    known = [item for item in items if name and item[0][name] is not None]
    parts = [[i for i in known if meets(child["condition"], i[0][name])] for child in children]
    yield node, items, parts
    for child, part in zip(children, parts, strict=True):
        share = sum(weight for _, weight in part) / sum(weight for _, weight in known)
        gaps = [(row, weight * share) for row, weight in items if row[name] is None]
        yield from visits(child, part + gaps)


def output(node, row, known_values):
    """Class shares, or a mean, mixing the branches where the value is missing or leads nowhere."""
    own = np.array(node["counts"]) / node["weight"] if "counts" in node else node["prediction"]
    if not node["test"]:
        return own
    cell = row[node["test"]]
    if isinstance(cell, float) or cell in known_values:
        for child in node["children"]:
            if meets(child["condition"], cell):
                return output(child, row, known_values) if child["weight"] else own
    full = [child for child in node["children"] if child["weight"]]
    return sum(c["weight"] / node["weight"] * output(c, row, known_values) for c in full)


def subtrees(node):
    """The leaves of every tree that pruning can make."""
    forms = [[]]
    for child in node["children"]:
        forms = [leaves + more for leaves in forms for more in subtrees(child)]
    return [[node], *forms] if node["children"] else [[node]]
