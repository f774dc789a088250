"""Marking a support vector machine: alpha, the support vectors, w, b and the margin."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, Self, Unpack

import numpy as np

from conceptlab.core.phrases import counted, listed
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.marking.answers import Line, Words, entries, parts_of, sides
from conceptlab.marking.marks import Finding
from conceptlab.marking.numbers import Written, required_number, shown, shown_all, vector
from conceptlab.marking.optimum import Optimum
from conceptlab.marking.problems import Dice, TableProblem, without
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.formulas import formula, root_text
from conceptlab.svm import SVM

_LABELS = {
    "alpha": r"(?:alphas?|α|a|λ|lambda|multipliers|乘子)(\d{0,4})",
    "the support vectors": r"(?:support(?:vectors?)?|svs?|支持向量)()",
    "w": r"(?:w|ω|weights?)(\d{0,4})",
    "b": r"(?:b|bias|intercept|偏置)()",
    "the hyperplane": r"(?:f\(x\)|hyperplane|boundary|(?:分离)?超平面)()",
    "the geometric margin": r"(?:geometricmargin|几何间隔)()",
    "the margin": r"(?:margin|width|2/\|+w\|+|间隔)()",
}
_BEFORE_LABEL = r"(?<=[\d)\]T])\s+(?=(?:[abwα]|alpha|margin)_?\d*\*?\s*=)"
_GRID = list(product(range(7), repeat=2))
_SIZES = {"hard": 3, "soft": 3, "five": 5}
Numbers = dict[int, Written]  # by place, since α1 may be given alone


class MachineProblem(TableProblem):
    """The margin is hard unless C is given. The kernel's options are those of `svm.fit`."""

    variants = tuple(_SIZES)

    def __init__(
        self,
        table: Any,
        C: Any = None,
        kernel: Any = None,
        gamma: Any = None,
        degree: int | None = None,
        coef0: Any = None,
        **options: Unpack[TableOptions],
    ) -> None:
        self.table, cost = read_table(table, **options), math.inf if C is None else C
        settings = {"kernel": kernel, "gamma": gamma, "degree": degree, "coef0": coef0}
        self.best = best = Optimum(self.table, cost, settings)
        self.title = "the hard-margin SVM" if best.is_hard else f"the SVM with C = {shown(best.C)}"
        self.parts = ["alpha", "the support vectors", *["w"] * best.is_linear, "b", "the margin"]

    def findings(self, lines: Sequence[Line]) -> Iterator[Finding]:
        said: dict[str, dict[str, Line]] = {part: {} for part in _LABELS}
        spaced = (Line(n, re.sub(_BEFORE_LABEL, "; ", text)) for n, text in lines)
        for entry in entries(spaced):
            for part, index, value in _statements(entry.text) or self._unlabelled(entry):
                line = Line(entry.number, value.strip())
                if said[part].setdefault(index, line).text != line.text:
                    raise entry.error(f"This gives {part} a second time. Keep one.")
        if not self.best.is_linear and (linear := said["w"] or said["the hyperplane"]):
            raise next(iter(linear.values())).error("Only a linear SVM has a w to list.")
        for part, values in said.items():
            if values:
                texts = (f"{part}{n} = " * bool(n) + line.text for n, line in values.items())
                number = min(line.number for line in values.values())
                yield Finding(part, number, ", ".join(texts), *self._judged(part, said))

    def _unlabelled(self, entry: Line) -> list[tuple[str, str, str]]:
        """Only an equation, as in x1 + x2 - 4 = 0, needs no label."""
        if len(sides(entry.text)) != 2 or not re.search(r"\w\s*[-+].*=", entry.text):
            raise entry.error(self.form())
        return [("the hyperplane", "", entry.text)]

    def _hyperplane(self, line: Line) -> tuple[list[Written], Written]:
        names = self.best.model.encoding.names
        columns, (left, right) = Words(names), [*sides(line.text), "0"][:2]
        left = re.sub(r"^si?gn\s*\((.*)\)$", r"\1", re.sub(r"x\^?\((\d)\)", r"x\1", left))
        terms: dict[int | None, Written] = {}
        for term in parts_of(left, r"(?<=[\w)])(?<!\de)\s*(?=[-+])"):
            factor, name = re.findall(r"^((?:\de[-+]|[\W\d])*)(.*)", term)[0]
            column = columns.find(name) if name else None
            if name and column is None:
                column = Words(f"x{n + 1}" for n in range(len(names))).require(
                    name, line, "a column"
                )
            if column in terms:
                raise line.error("Collect like terms, as in x1 + 2 x2 - 4 = 0.")
            factor = factor.strip(" *")
            terms[column] = required_number(factor + "1" * (factor in ("", "+", "-")), line)
        zero, moved = Written("0", 0), required_number(right, line)
        if moved.value:
            own = terms.get(None, zero)
            terms[None] = Written(right, own.value - moved.value, moved.unit)
        return [terms.get(column, zero) for column in range(len(names))], terms.get(None, zero)

    def _judged(self, part: str, said: dict[str, dict[str, Line]]) -> tuple[str, str]:
        """A fault and a note."""
        best, line = self.best, next(iter(said[part].values()))
        if part == "alpha":
            return best.judge_alpha(_numbers(said[part], len(best.y), "row"))
        if part == "the support vectors":
            return best.support_fault(self._rows(line)), ""
        if part == "the hyperplane":
            return best.boundary_fault(*self._hyperplane(line)), ""
        if part == "w":
            b = next((required_number(each.text, each) for each in said["b"].values()), None)
            return best.w_fault(_numbers(said[part], len(best.w), "coordinate"), b), ""
        if part != "b" and re.fullmatch("∞|inf(init[ey])?", line.text, re.I):  # where w is 0
            given = Written(line.text, math.inf)
        else:
            given = required_number(line.text, line)
        return best.judge_b(given) if part == "b" else (self._margin_fault(given, part), "")

    def _margin_fault(self, given: Written, part: str) -> str:
        square = self.best.margin_squared
        width = math.sqrt(square)
        if part == "the geometric margin":
            whole = [(width, "That is the whole width, 2/|w|.")]
            return given.fault(width / 2, whole, f"1/|w| = {root_text(square / 4)}")
        slips = [
            (width / 2, "That is 1/|w|, from the boundary to one side: half of the margin."),
            (square / 2, "That is 2/|w|², without the square root."),
            (2 / width, "That is |w|."),
        ]
        return given.fault(width, slips, f"2/|w| = {root_text(square)}")

    def _rows(self, line: Line) -> set[int]:
        """Rows from 0, named by their numbers or by their points."""
        points, size = self.best.points, len(self.best.y)
        text = re.sub(r"^\d+ of \d+ rows|x_?\d+\s*(?=\()", "", line.text)
        found = [vector(each, points.shape[1]) for each in re.findall(r"\([^()]*\)", text)]
        rows = set()
        if found and all(each and len(each) == points.shape[1] for each in found):
            for point in ([n.value for n in each or ()] for each in found):
                if not len(equal := np.flatnonzero((points == point).all(axis=1))):
                    raise line.error(f"No row is at {shown_all(point)}. Name rows as in x1, x3.")
                rows.update(equal.tolist())
            return rows
        if re.sub(r"rows?|points?|and|[][x_\d\s,;{}()和]", "", text, flags=re.I):
            raise line.error("Name the support vectors by their rows, as in 1, 3.")
        rows = {int(digits[:9]) - 1 for digits in re.findall(r"\d+", text)}
        if not rows or not rows <= set(range(size)):
            raise line.error(f"The rows count from 1 to {size}.")
        return rows

    def solution(self) -> SVM:
        return self.best.model

    def worked(self) -> Iterator[Block]:
        """On paper, reasoning from the support vectors takes the place of SMO."""
        for block in without(super().worked(), "SMO"):
            if block == Heading("w and b") and len(self.table) > 3:
                yield Heading("Solving it from a sketch")
                yield Paragraph(
                    f"The widest strip between the classes touches rows "
                    f"{listed(self.best.model.support)}, so every other α is 0. For these rows, "
                    "solve the linear equations below. The KKT table then confirms the guess."
                )
                yield formula("y f(x) = 1, w = Σ α y x, Σ α y = 0")
                yield formula(f"α = {shown_all(self.best.alpha)}")
            yield block

    @classmethod
    def drawn(cls, dice: Dice, variant: str) -> Self | None:
        """Choose the two margins first, and then whole-numbered points on and around them."""
        normal = dice.pick([(1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1)])
        sign, gap = dice.pick([1, -1]), dice.pick([2, 4, 5])
        w = [Fraction(2 * sign * n, gap) for n in normal]
        f = {x: w[0] * x[0] + w[1] * x[1] for x in _GRID}
        b = 1 - f[dice.pick(_GRID)]
        edge = {y: [x for x in _GRID if f[x] + b == y] for y in (1, -1)}
        if not (b and edge[-1]):
            return None
        chosen = {dice.pick(edge[y]): y for y in (1, -1)}
        for x in dice.some(
            (x for x in _GRID if abs(f[x] + b) in (1, 1.5, 2, 3)), _SIZES[variant] - 2
        ):
            chosen[x] = 1 if f[x] + b > 0 else -1
        if len(chosen) < _SIZES[variant] or (variant == "five" and abs(sum(chosen.values())) > 1):
            return None
        rows = [[*x, y] for x, y in sorted(chosen.items(), key=lambda pair: -pair[1])]
        cost = dice.pick([Fraction(1, n) for n in (1, 2, 4, 5, 10)]) if variant == "soft" else None
        made = cls([["x1", "x2", "y"], *rows], C=cost)
        return made if made._is_instructive else None

    @property
    def _is_instructive(self) -> bool:
        """Tidy, slanted and with just one solution; and a soft margin must matter."""
        best = self.best
        on_margin = best.points[best.functional == 1].astype(int).tolist()
        is_unique = best.b_low == best.b_high and len(on_margin) <= 3
        is_unique &= bool((best.alpha[best.functional == 1] > 0).all())
        if len(on_margin) == 3:
            (p, q), (r, s), (t, u) = on_margin
            is_unique &= (r - p) * (u - q) != (s - q) * (t - p)
        is_tidy = all(n.denominator <= 10 for n in (*best.alpha, *best.w, best.b))
        return (
            is_unique and is_tidy and all(best.w) and (best.is_hard or 0 < min(best.functional) < 1)
        )

    def question(self) -> Iterator[Block]:
        yield Paragraph(f"Find {self.title} for these points, with the linear kernel.")
        yield self.rows()
        yield formula("f(x) = w·x + b")
        yield Paragraph(
            "Give the multipliers alpha, the support vectors, w, b and the margin 2/|w|."
            + " A sketch will show which points matter." * (len(self.table) > 3)
        )

    def form(self) -> str:
        return (
            "Write lines such as alpha = (1/4, 0, 1/4), support = 1, 3, w = (0.5, 0.5), b = -2 "
            "and margin = 2√2."
        )

    def key(self) -> str:
        best = self.best
        lines = [f"alpha = {shown_all(best.alpha)}", f"support = {listed(best.model.support, 999)}"]
        lines += [f"w = {shown_all(best.w)}"] if best.is_linear else []
        return "\n".join(
            [*lines, f"b = {shown(best.b)}", f"margin = {root_text(best.margin_squared)}"]
        )


def _part_named(label: str) -> tuple[str, str] | None:
    key = re.sub(r"^the\s|[\s_*^\"']", "", label.strip().lower())
    found = ((part, re.fullmatch(pattern, key)) for part, pattern in _LABELS.items())
    return next(((part, match[1]) for part, match in found if match), None)


def _statements(text: str) -> list[tuple[str, str, str]]:
    """The part, index and value in `b -2`, `w = α y x = (1, 2)` or `α1 = α3 = 1/4`."""
    *labels, value = sides(text)
    if not labels:
        *labels, value = re.split(r"\s+(?=[-+.(\[\d])", text, maxsplit=1)
    if not (first := labels and _part_named(labels[0])):
        return []
    if first[0] == "the hyperplane":
        return [(*first, " = ".join([*labels[1:], value]))]
    return [(*named, value) for named in map(_part_named, labels) if named]


def _numbers(said: dict[str, Line], length: int, noun: str) -> Numbers:
    numbers: Numbers = {}
    for index, line in said.items():
        if index and len(said) > 1 and "" in said:
            raise line.error("Give either the whole list or its members, not both.")
        if index and not 1 <= int(index) <= length:
            raise line.error(f"There is no {noun} {index}: they count from 1 to {length}.")
        if index:
            numbers[int(index) - 1] = required_number(line.text, line)
        elif (whole := vector(line.text, length)) and len(whole) == length:
            numbers = dict(enumerate(whole))
        else:
            raise line.error(f"Give {counted(length, 'number')} here, one for each {noun}.")
    return dict(sorted(numbers.items()))
