"""Marking S, G and the size of a version space of conjunctions (Mitchell, 2.5)."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from typing import Any, Self, Unpack

import numpy as np

from conceptlab.concepts.choosing import version_space
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.space import VersionSpace
from conceptlab.core.phrases import counted
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.core.table import ABSENT
from conceptlab.marking.answers import Line
from conceptlab.marking.boundaries import FORM, TERMS, Claim, Notation, claims, size_in
from conceptlab.marking.dice import Dice
from conceptlab.marking.marks import Finding
from conceptlab.marking.problems import TableProblem
from conceptlab.marking.stories import story, table_of
from conceptlab.show.document import Block, Bullets, Paragraph, count_text

_ORDER = ("S", "G", "size")
_EMPTY = ("∅", "none", "(none)", "empty", "空", "空集")


class SpaceProblem(TableProblem):
    """With `each_row`, a whole answer has S and G after every row, and not just the last."""

    variants = ("steps", "final")

    def __init__(self, table: Any, each_row: bool = False, **options: Unpack[TableOptions]) -> None:
        self.table, self.each_row = read_table(table, **options), each_row
        self.space = version_space(self.table)
        self.title = f"the version space of {self.space.examples.concept}"
        self.terms = [*TERMS, *self.space.attributes.names, *chain(*self.space.attributes.values)]
        self._spaces = {len(self.table): self.space}
        self._asked = range(1 if each_row else len(self.table), len(self.table) + 1)
        self.parts = [*(self._part(name, row) for row in self._asked for name in "SG"), "the size"]

    def _part(self, name: str, row: int) -> str:
        when = "" if row == len(self.table) else f" after row {row}" if row else " at the start"
        return ("the size" if name == "size" else name) + when

    def _after(self, row: int) -> VersionSpace:
        if row not in self._spaces:
            self._spaces[row] = VersionSpace(self.space.examples.take(slice(row)))
        return self._spaces[row]

    def findings(self, lines: Sequence[Line]) -> Iterator[Finding]:
        last, notation = len(self.table), Notation(self.space.attributes)

        def place(claim: Claim) -> tuple[int, int]:
            return last if claim.row is None else claim.row, _ORDER.index(claim.name)

        for claim in sorted(claims(lines, self.space.attributes), key=place):
            if (row := place(claim)[0]) > last:
                raise claim.line.error(f"The table has only {counted(last, 'row')}.")
            if claim.name == "size":
                fault = self._size_fault(size_in(claim), row)
            elif claim.text.lower() in _EMPTY and (not self._after(row) or claim.name == "G"):
                fault = self._boundary_fault(claim.name, [], row)
            else:
                fault = self._boundary_fault(claim.name, notation.members(claim), row)
            yield Finding(self._part(claim.name, row), claim.line.number, claim.text, fault)

    def _boundary_fault(self, name: str, members: Sequence[Hypothesis], row: int) -> str:
        space = self._after(row)
        right = space.specific if name == "S" else space.general
        other = space.general if name == "S" else space.specific
        if wrong := [h for h in members if h not in right]:
            fault = _member_fault(name, wrong[0], members, space)
            if len(wrong) == len(members) == other.size_bounds.exact and set(wrong) <= other:
                return f"That is {'G' if name == 'S' else 'S'}, not {name}. {fault}"
            return fault if space else f"{fault} No conjunction fits, so S and G are empty."
        absent = next((h for h in islice(right, len(members) + 1) if h not in members), None)
        if absent is None:
            return ""
        beyond = "more specific" if name == "S" else "more general"
        return f"A member is missing: {absent} fits every row so far, and nothing {beyond} does."

    def _size_fault(self, size: int, row: int) -> str:
        space, attributes = self._after(row), self.space.attributes
        if size == space.size:
            return ""
        edges = [space.specific.first(1000), space.general.first(1000)]
        on_edges = len({*edges[0], *edges[1]})
        slips = [
            (attributes.hypothesis_count, "That counts every hypothesis, consistent or not. "),
            (attributes.syntactic_count, "That counts each way to write a hypothesis with ∅. "),
            (attributes.instance_count, "That counts the instances, not the hypotheses. "),
            (on_edges, "That counts only S and G, and nothing between them. "),
            (space.size - on_edges, "That leaves out S and G, which are members too. "),
        ]
        if len(edges[0]) == 1 and (bottom := edges[0][0].constraints) is not None:
            each = sum(2 ** (len(bottom) - len(g.constraints or ())) for g in edges[1])
            slips.append((each, "That counts a hypothesis again for each member of G above it. "))
        elif edges[0] and edges[0][0].values is None:
            slips.insert(0, (space.size - 1, "That leaves out ∅, which covers nothing. "))
        slip = next((words for count, words in slips if count == size), "")
        return f"{slip}It should be {count_text(space.size)}: all that lie from S up to G."

    def solution(self) -> VersionSpace:
        return self.space

    @classmethod
    def generated(cls, dice: Dice, variant: str) -> Self | None:
        """Every row must tell, and a positive row must remove a member of G."""
        target, domains = story(dice, (2, 2, 3, 3))
        hidden = {place: dice.pick(v) for place, v in dice.some(enumerate(domains.values()), 2)}
        groups: dict[bool, list[tuple[str, ...]]] = {True: [], False: []}
        for row in product(*domains.values()):
            groups[all(row[place] == value for place, value in hidden.items())].append(row)
        labels = [True, *dice.some([True, False, False], 3), dice.pick([True, False])]
        pools = {label: dice.some(rows, 3) for label, rows in groups.items()}
        table = table_of(target, domains, [pools[label].pop() for label in labels], labels)
        made = cls(table, each_row=variant == "steps")
        if made.space.size < 3:
            return None
        steps = list(made.space.steps())
        tells = all(step.after.size < step.before.size for step in steps)
        prunes = any(step.positive and step.general != step.before.general for step in steps)
        return made if tells and prunes and len(made.space.general) > 1 else None

    def question(self) -> Iterator[Block]:
        domains = self.space.attributes.domains
        yield Paragraph(
            f"Learn {self.space.examples.concept} by candidate elimination, taking the rows in "
            "order. A hypothesis is a conjunction: a value or ? for each of these attributes."
        )
        yield Bullets([f"{name}: {', '.join(values)}" for name, values in domains.items()])
        yield self.rows()
        when = "after each row" if self.each_row else "after the last row"
        yield Paragraph(f"Give S and G {when}, and the size of the final version space.")

    def form(self) -> str:
        return FORM + " For the boundaries after row 2, write S2 and G2." * self.each_row

    def key(self) -> str:
        lines = [
            f"{name}{row if self.each_row else ''} = {{{', '.join(map(str, side.first(1000)))}}}"
            for row in self._asked
            for name, side in (("S", self._after(row).specific), ("G", self._after(row).general))
        ]
        return "\n".join([*lines, f"size = {self.space.size}"])


def _member_fault(
    name: str, h: Hypothesis, given: Sequence[Hypothesis], space: VersionSpace
) -> str:
    """The first row that h gets wrong, or else a consistent hypothesis that goes further."""
    examples, subject = space.examples, f"This member of {name}"
    if h not in space:
        covered = examples.covered_by(h)
        # A gap may stand for whichever value suits.
        could_cover = np.full(len(examples), h.values is not None)
        for codes, values, value in zip(
            examples.codes, space.attributes.values, h.values or (), strict=False
        ):
            if value is not None:
                could_cover &= np.isin(codes, (ABSENT, values.index(value)))
        row = int(np.argmax(np.choose(examples.labels + 1, [False, covered, ~could_cover])))
        if not examples.label(row):
            return f"{subject} covers negative row {row + 1}: {h}."
        cells = zip(h.attributes, h.values or (), examples.instance(row), strict=False)
        clash = [f", whose {a} is {v}" for a, wanted, v in cells if wanted and v and v != wanted]
        return f"{subject} does not cover positive row {row + 1}{''.join(clash[:1])}: {h}."
    if name == "G":
        wider = [g for g in given if g > h and g in space]
        nearest = space.general if h.values is None else h.generalisations()
        better = wider[0] if wider else next(g for g in nearest if g in space)
        return f"{subject} is not maximally general: {h} is below {better}, which fits too."
    better = next(s for s in space.specific if h > s)
    return f"{subject} is not maximally specific: {h} is above {better}, which fits too."
