"""Marking a table of gains, gain ratios or Gini indices at one node."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.learning.options import given
from conceptlab.marking.answers import AnswerError, Line, entries, parts_of, sides, tidy, unadorned
from conceptlab.marking.marks import Finding
from conceptlab.marking.numbers import Written, number, required_number, vector
from conceptlab.marking.problems import Dice, TableProblem, without
from conceptlab.show.document import Block, Paragraph
from trees.marking import slips
from trees.marking.conditions import LONGEST_NAME, Condition, Vocabulary
from trees.marking.drawing import drawn_table, is_clear
from trees.marking.growing import MEASURES, books_tree
from trees.marking.places import NAMES, Place, Split, choice_fault, winners
from trees.settings import ALGORITHMS
from trees.tree import Tree

# In the order of the working.
_SPELLINGS = {
    "entropy": "h|e|ent|entropy|info|熵|信息熵|经验熵",
    "after": "entropyafter|conditionalentropy|remainder|条件熵",
    "gain": "g|ig|(info(rmation)?)?gain|(信息)?增益",
    "split": "iv|si|ha|split(info(rmation)?)?|固有值",
    "ratio": "gr|(gain)?ratio|(信息)?增益[率比]",
    "gini": "gini(index)?|基尼(指数|值)?",
    "best": "best(attribute|split|test)?|root|choose|test|spliton|最优(属性|特征)?|根节点|根结点",
}
_REMARK = re.compile(r"(?<=\d)[\s|]*(\*|✓|(<-+|←)?\s*\(?(best|max|min|最大|最小)\)?)$", re.I)
_TITLES = NAMES | {"after": "entropy after", "split": "split information"}
_ALGORITHMS = {measure: algorithm for algorithm, measure in MEASURES.items()}


class Claim(NamedTuple):
    """`subject` is a column, a condition on one, or None for the node itself."""

    quantity: str
    subject: int | Condition | None
    line: Line
    value: Written | None = None


def _quantity(text: str) -> str | None:
    key = re.sub(r"^the\s|[\s_\"'-]", "", text.strip().lower())
    return next((name for name, forms in _SPELLINGS.items() if re.fullmatch(forms, key)), None)


def _cells(text: str) -> list[str]:
    """A table's line, parted by the first of the usual separators that it has."""
    text = text.replace("**", "").strip(" ")
    text = text[1:-1] if text[:1] == text[-1:] == "|" else text
    for separator in ("\t", r"\|", ";", " {2,}", ",", " "):
        if len(cells := parts_of(text, rf'{separator}(?=[^"]*(?:"[^"]*"[^"]*)*$)')) > 1:
            return cells
    return cells


def _is_header(cells: Sequence[str], names: Sequence[int]) -> bool:
    return not names and any(_quantity(cell) not in (None, "best") for cell in cells)


class GainsProblem(TableProblem):
    """`measure` is gain, ratio or gini; `at` is a path such as "Outlook = Sunny", or a dict."""

    variants = tuple(NAMES)

    def __init__(
        self, table: Any, measure: str = "gain", at: Any = None, **options: Unpack[TableOptions]
    ) -> None:
        given({"measure": measure}, {"measure": self.variants})
        self.table, self.measure = read_table(table, **options), measure
        self.root = place = Place.root(self.table)
        self.words = Vocabulary(place.rows)
        if isinstance(at, Mapping):
            at = ", ".join(f"{name} = {value}" for name, value in at.items())
        try:
            path = self.words.everything.shielded([Line(1, tidy(str(at)))] if at else [])
            for condition in self.words.path(path[0]) if path else ():
                place = place.below(condition)
        except AnswerError as error:
            raise OptionError(str(error).replace("Line 1,", "In --at", 1)) from None
        self.place, self.splits = place, place.best_splits()
        if not self.splits:
            rows = place.tally or "none"
            raise OptionError(f"No test divides the rows at {place.name} ({rows}): it is a leaf.")
        self.title = f"the {NAMES[measure]} of each attribute at {place.name}"
        self.parts = [self._part(measure, column) for column in self.splits]

    @cached_property
    def _in_two(self) -> dict[int, Split]:
        return self.place.best_splits(in_two=True)

    def _part(self, quantity: str, column: int) -> str:
        return f"the {_TITLES[quantity]} of {self.words.names.words[column]}"

    def findings(self, lines: Sequence[Line]) -> list[Finding]:
        def turn(claim: Claim) -> tuple[bool, bool, int, int]:
            subject, order = claim.subject, list(_SPELLINGS).index(claim.quantity)
            column = subject.column if isinstance(subject, Condition) else subject
            return claim.quantity == "best", subject is not None, column or 0, order

        claims = list(self._claims(self.words.everything.shielded(lines)))
        return [self._judged(claim) for claim in sorted(claims, key=turn)]

    def _claims(self, lines: Sequence[Line]) -> Iterator[Claim]:
        header: list[str] = []
        for line in lines:
            cells, text = _cells(line.text), re.sub(_REMARK, "", unadorned(line.text))
            names = [n for n, cell in enumerate(cells) if self._column(cell) is not None]
            headings = [name for name in map(_quantity, header) if name not in (None, "best")]
            if len(cells) > 1 and not re.search(r"[\d=]", text) and _is_header(cells, names):
                header = cells
            elif names and len(cells) == len(header) and _quantity(header[names[0]]) is None:
                yield from self._cells_under(header, cells, names[0], Line(line.number, text))
            elif row := self._row(text, [*filter(None, headings)] or [self.measure], line):
                yield from row
            else:
                yield from map(self._stated, entries([Line(line.number, text)]))

    def _cells_under(
        self, header: Sequence[str], cells: Sequence[str], name: int, line: Line
    ) -> Iterator[Claim]:
        """A column of remarks is passed over, but not one of numbers."""
        column = self._column(cells[name])
        for place, (heading, cell) in enumerate(zip(header, cells, strict=True)):
            quantity, cell = _quantity(heading), re.sub(_REMARK, "", cell.rpartition("=")[2])
            if quantity == "best" or place == name or cell in ("", "-"):
                continue
            if quantity is not None:
                yield Claim(quantity, column, line, required_number(cell, line))
            elif number(cell) is not None and not cell.isdecimal():
                raise line.error(f"What is {heading!r}? Head it gain, split info, ratio or Gini.")

    def _row(self, text: str, headings: Sequence[str], line: Line) -> list[Claim]:
        """A name and then a number for each heading, however they are spaced."""
        for gap in islice(re.finditer(r"[\s|;,]+", text), LONGEST_NAME):
            if (column := self._column(text[: gap.start()])) is not None:
                rest = re.sub(r"\s*\|\s*", ";", text[gap.end() :])
                if len(values := vector(rest, len(headings)) or ()) == len(headings):
                    pairs = zip(headings, values, strict=True)
                    return [Claim(name, column, Line(line.number, text), v) for name, v in pairs]
        return []

    def _column(self, text: str) -> int | None:
        """Li Hang calls the attributes A1, A2 and so on."""
        column, numbered = self.words.names.find(text), re.fullmatch(r"A_?(\d{1,3})", text.strip())
        if column is None and numbered and 0 < int(numbered[1]) <= len(self.words.columns):
            return int(numbered[1]) - 1
        return column

    def _subject(self, text: str, line: Line) -> int | Condition:
        if (column := self._column(text)) is not None:
            return column
        if (named := re.match(r"\s*A_?\d+", text)) and (n := self._column(named[0])) is not None:
            return self.words.condition(text[named.end() :], line, n) or n
        found = self.words.condition(text, line)
        return found or self.words.names.require(text, line, "an attribute")

    def _stated(self, entry: Line) -> Claim:
        """Read `Wind = 0.05`, `Gain(S, Wind) = 0.94 - 0.89 = 0.05`, `H = 0.94` or `best: Wind`."""
        label, *rest = sides(entry.text)
        if rest and _quantity(label) == "best":
            return Claim("best", self._subject("=".join(rest), entry), entry)
        if not rest:
            label, *rest = entry.text.rsplit(None, 1)
        if not rest:
            raise entry.error(self.form())
        value, measure = required_number(re.sub(r"\s*bits?$", "", rest[-1]), entry), self.measure
        if len(rest) > 1 and _quantity(rest[0]) not in (None, "best"):  # Wind: ratio = 0.049
            measure = str(_quantity(rest[0]))
        elif len(rest) > 1 and self._column(label) is not None and re.search("=.*:", entry.text):
            label = entry.text.partition(":")[0]  # age = young: 0.44
        quantity, inside = self._called(label) or (measure, label)
        *rows, last = re.split(r"[,|](?![^{]*\})", inside)
        if (subset := self._subset(rows[0] if rows else last)) and subset not in self.place.path:
            if rows or quantity != "entropy":
                raise entry.error(f"This is below {self.place.name}. Name its node with --at.")
            return Claim(quantity, subset, entry, value)
        is_node = (
            subset or re.fullmatch("[SDY]?", last.strip()) or self.words.target.find(last) == 0
        )
        if is_node and not rows and self._column(last) is None:
            if quantity not in ("entropy", "gini"):
                raise entry.error("Name the attribute, as in Gain(S, Wind).")
            return Claim(quantity, None, entry, value)
        subject = self._subject(last, entry)
        is_after = quantity == "entropy" and not isinstance(subject, Condition)
        return Claim("after" if is_after else quantity, subject, entry, value)

    def _called(self, label: str) -> tuple[str, str] | None:
        """The quantity that a label starts with, and what it is taken of."""
        if self._column(label) is not None:
            return None
        for gap in reversed(list(islice(re.finditer(r"[\s(\[]|$", label), 5))):
            if (quantity := _quantity(label[: gap.start()])) not in (None, "best"):
                inside = re.sub(
                    r"^(of|for)\s|^[(\[](.*)[)\]]$", r"\2", label[gap.start() :].strip()
                )
                return str(quantity), inside
        return None

    def _subset(self, text: str) -> Condition | None:
        """Mitchell writes Ssunny for the rows whose Outlook is Sunny."""
        name = text.strip()[1:] if text.strip()[:1] in ("S", "D") else ""
        codes = enumerate(values.find(name) for values in self.words.values)
        found = [Condition(column, (code,)) for column, code in codes if code is not None]
        known = [condition for condition in found if condition in self.place.path] or found
        return known[0] if len(known) == 1 and self._column(text) is None else None

    def _readings(self, claim: Claim) -> list[Split]:
        """Zhou's Gini index has a branch for each value, and CART's has two. Either will do."""
        subject, columns = claim.subject, self.words.columns
        if isinstance(subject, Condition):
            return [self.place.split([subject, subject.opposite(columns)])]
        assert subject is not None
        whole = Split(columns[subject].name, self.place.counts()[None])
        found = [self.splits.get(subject, whole)]
        if self.measure == "gini" if claim.quantity == "best" else claim.quantity == "gini":
            in_two = self._in_two.get(subject, whole)
            return [*found, in_two] if self.words.values[subject].words else [in_two]
        return found

    def _judged(self, claim: Claim) -> Finding:
        quantity, subject, line, value = claim
        if value is None:
            return Finding("the choice of test", *line, self._choice_fault(claim))
        if subject is None or quantity == "entropy":
            place = self.place.below(subject) if isinstance(subject, Condition) else self.place
            part = f"the {'Gini value' if quantity == 'gini' else quantity} at {place.name}"
            if not place.weights.any():
                return Finding(part, *line, value.fault(0))
            return Finding(part, *line, value.fault(*slips.of_node(quantity, place.counts())))
        readings = self._readings(claim)
        if not readings[0].counts.any():
            raise line.error("No row here has a value of this attribute.")
        faults = [self._fault(claim, value, split) for split in readings]
        column = subject.column if isinstance(subject, Condition) else subject
        fault = min(faults, key=lambda words: (bool(words), words.startswith("It should")))
        return Finding(self._part(quantity, column), *line, fault)

    def _fault(self, claim: Claim, value: Written, split: Split) -> str:
        truth, errors, working = slips.of_split(claim.quantity, split)
        if value.slack:
            digits = round(-math.log10(value.unit))
            rough = slips.roughly(claim.quantity, split, digits)
            if digits > 1 and any(abs(value.value - r) <= value.unit / 2 for r in rough):
                return ""
        errors = list(errors)
        if self.place.path and isinstance(claim.subject, int) and not value.agrees(truth):
            whole = slips.of_split(claim.quantity, self.root.best_splits()[claim.subject])[0]
            errors += [(whole, f"That is for the whole table, not the rows at {self.place.name}.")]
            if claim.quantity == "gain":
                start, own = (
                    slips.of_node("entropy", p.counts())[0] for p in (self.root, self.place)
                )
                errors += [(truth + start - own, "That starts from the root's entropy.")]
        return value.fault(truth, errors, working)

    def _choice_fault(self, claim: Claim) -> str:
        readings = self._readings(claim)
        fields = [self.splits, self._in_two] if self.measure == "gini" else [self.splits]
        if len(readings) < len(fields):
            fields = [self._in_two]
        if not readings[0].divides:
            return f"{readings[0].name} does not divide the rows here."
        pairs = zip(readings, fields, strict=True)
        faults = [choice_fault(split, list(field.values()), self.measure) for split, field in pairs]
        return faults[0] if all(faults) else ""

    def solution(self) -> Tree:
        return books_tree(self.place.table(), _ALGORITHMS[self.measure], 1)

    def worked(self) -> Iterator[Block]:
        return without(super().worked(), "Summary", ALGORITHMS[_ALGORITHMS[self.measure]])

    @classmethod
    def drawn(cls, dice: Dice, variant: str) -> Self | None:
        """Scores that are far apart, with uneven branches, so that each slip shows."""
        arities = (2, 2, 2) if variant == "gini" else (2, 2, 3)
        if (table := drawn_table(dice, arities, dice.pick([8, 10, 12]), repeats=True)) is None:
            return None
        made = cls(table, variant)
        splits = list(made.splits.values())
        merits = sorted(split.merit(variant) for split in splits)
        is_spread = min(np.diff([0, *merits])) > 0.01003 and max(s.gain for s in splits) < 0.7
        is_uneven = sum(np.ptp(split.sizes) > 0 for split in splits) > 1
        if not (is_spread and is_uneven and is_clear(made.place, variant)):
            return None
        made.parts = [*made.parts, "the choice of test"]
        return made

    def question(self) -> Iterator[Block]:
        name = "information gain" if self.measure == "gain" else NAMES[self.measure]
        yield Paragraph(
            f"To predict {self.words.target.words[0]}, find the {name} of each attribute, to three "
            f"decimals{' and with logarithms in base 2' * (self.measure != 'gini')}. "
            "Which is the best test for the root?"
        )
        yield self.rows()

    def form(self) -> str:
        name = self.words.names.words[0]
        return f"Write a line for each attribute, such as {name} = 0.123, and then best = its name."

    def key(self) -> str:
        splits = self._in_two if self.measure == "gini" else self.splits
        names, best = self.words.names.words, winners(list(splits.values()), self.measure)[0]
        lines = [f"{names[n]} = {float(getattr(s, self.measure)):.4f}" for n, s in splits.items()]
        return "\n".join([*lines, *(f"best = {names[n]}" for n in splits if splits[n] is best)])
