"""What marking found: in one answer, and in a class's answers."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from conceptlab.core.phrases import counted, listed, shortened
from conceptlab.marking.answers import unshielded
from conceptlab.show.document import Block, Bullets, Grid, Heading, Paragraph, titled
from conceptlab.show.html import as_html, for_notebook, tag
from conceptlab.show.pictures import Picture
from conceptlab.show.result import Result
from conceptlab.show.stage import Stage, figure, image

VERDICTS = ("right", "incomplete", "wrong", "unreadable")


@dataclass(frozen=True)
class Finding:
    """One part of an answer. It is right unless there is a `fault`; a `note` only remarks."""

    part: str
    line: int
    given: str
    fault: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "given", shortened(unshielded(self.given), 200))


class Worded(Result):
    """Shows as words alone, since its picture would give the answer away."""

    def _repr_html_(self) -> str:
        return for_notebook(self.answer())

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True, eq=False, repr=False)
class _Report(Worded):
    title: str
    solution: Callable[[], Result]

    def picture(self) -> Picture:
        """The right answer's."""
        return self.solution().picture()

    def stage(self) -> Stage:
        """The verdict comes before the picture."""
        title, verdict = titled(self.answer())
        top, end = (tag("div", as_html(each), class_="sheet") for each in (verdict, self.working()))
        picture = figure(image(self.picture(), "A right answer"))
        return Stage(top + picture + end, title=title, is_whole=True)


@dataclass(frozen=True, eq=False, repr=False)
class Mark(_Report):
    """The verdict on one answer; true if it is right. `findings` are in the order of the working.

    `missing` are the parts that were not answered, which count only if the answer had to be whole.
    """

    findings: Sequence[Finding] = ()
    missing: Sequence[str] = ()
    must_be_whole: bool = False
    notes: Sequence[str] = ()
    error: str | None = None

    @property
    def mistake(self) -> Finding | None:
        """The first one."""
        return next((finding for finding in self.findings if finding.fault), None)

    @property
    def verdict(self) -> str:
        if self.error or self.mistake:
            return "unreadable" if self.error else "wrong"
        return "incomplete" if self.missing and self.must_be_whole else "right"

    def __bool__(self) -> bool:
        return self.verdict == "right"

    @property
    def right(self) -> int:
        return sum(not finding.fault for finding in self.findings)

    @property
    def reason(self) -> str:
        """What is amiss, in one line."""
        if mistake := self.mistake:
            return f"{mistake.part}: {mistake.fault}"
        return self.error or (f"Not answered: {listed(self.missing)}." if self.missing else "")

    def answer(self) -> Iterator[Block]:
        yield Heading(f"{self.verdict.capitalize()}: {self.title}")
        if self.error:
            yield Paragraph(self.error)
            return
        if mistake := self.mistake:
            yield Paragraph(f"The first mistake is in {mistake.part}, on line {mistake.line}.")
            yield Paragraph(f"You wrote: {mistake.given}")
            yield Paragraph(mistake.fault)
        yield Paragraph(f"{self.right} of {counted(len(self.findings), 'part')} right.")
        if self.missing:
            yield Paragraph(f"Not answered: {listed(self.missing)}.")
        remarks = [f"{f.part}: {f.note}" for f in self.findings if f.note and not f.fault]
        yield Bullets([*self.notes, *remarks])

    def working(self) -> Iterator[Block]:
        yield Heading("Part by part")
        yield Bullets(
            [
                f"{f.part} (line {f.line}): {f'wrong. {f.fault}' if f.fault else 'right'}"
                for f in self.findings
            ]
        )

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {
            "problem": self.title,
            "verdict": self.verdict,
            "mistake": self.mistake and asdict(self.mistake),
            "right": self.right,
            "parts": list(map(asdict, self.findings)),
            "missing": list(self.missing),
            "notes": list(self.notes),
            "error": self.error,
        }


@dataclass(frozen=True, eq=False, repr=False)
class Marks(_Report):
    """A mark for each of several answers, by name."""

    marks: Mapping[str, Mark]

    def __getitem__(self, name: str) -> Mark:
        return self.marks[name]

    @property
    def verdict(self) -> str:
        """The worst."""
        return max((m.verdict for m in self.marks.values()), key=VERDICTS.index, default="right")

    def __bool__(self) -> bool:
        return self.verdict == "right"

    @property
    def counts(self) -> dict[str, int]:
        tally = Counter(mark.verdict for mark in self.marks.values())
        return {verdict: tally[verdict] for verdict in VERDICTS}

    def grid(self) -> Grid:
        rows = [
            [name, m.verdict, str(m.right), str(len(m.findings) + len(m.missing)), m.reason]
            for name, m in self.marks.items()
        ]
        return Grid(rows, ["answer", "verdict", "right", "of", "first mistake"])

    def answer(self) -> Iterator[Block]:
        grid = self.grid()
        yield Heading(f"{counted(len(self.marks), 'answer')}: {self.title}")
        yield Grid([row[:-1] for row in grid.rows], grid.header[:-1])
        yield Paragraph(
            ", ".join(f"{n} {verdict}" for verdict, n in self.counts.items() if n) + "."
        )
        alike: dict[str, list[str]] = {}
        for name, mark in self.marks.items():
            alike.setdefault(mark.reason, []).append(name)
        if reasons := sorted(filter(None, alike), key=lambda reason: -len(alike[reason])):
            yield Heading("First mistakes, the commonest first")
            yield Bullets([f"{listed(alike[reason], 1000)}: {reason}" for reason in reasons])

    def working(self) -> Iterator[Block]:
        for name, mark in self.marks.items():
            yield Heading(f"{name}: {mark.verdict}")
            yield from (block for block in mark.working() if not isinstance(block, Heading))

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        answers = [{"answer": name} | mark.to_json() for name, mark in self.marks.items()]
        verdicts = {"verdict": self.verdict, "counts": self.counts}
        return {"problem": self.title, **verdicts, "answers": answers}
