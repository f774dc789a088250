"""A derivation's page: a sheet whose parts appear one by one, each step with its verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from conceptlab.show.document import Block, Formula, Heading, Paragraph
from conceptlab.show.html import as_html, tag
from conceptlab.show.plot import Plot
from conceptlab.show.stage import Stage, during, image, scene

_ASSETS = (Path(__file__).with_suffix(".css"),)
_SIGNS = {"proved": "✓", "refuted": "✗", "undecided": "?"}


@dataclass(frozen=True)
class ShownStep:
    number: int
    verdict: str
    claim: Iterable[Formula]
    findings: Iterable[Block]
    method: Iterable[Block]


Part = ShownStep | Sequence[Block]


def verification(
    given: Sequence[Block], steps: Sequence[ShownStep], verdict: str, summary: str
) -> Stage:
    parts = [as_html(given or [Heading("Steps")]), *map(_part, steps)]
    parts.append(tag("div", as_html([Paragraph(summary)]), class_=f"conclusion {verdict}"))
    return _sheet(summary, parts)


def derivation(parts: Iterable[Part], plot: Plot | None) -> Stage:
    *earlier, last = map(_part, parts)
    drawn = "" if plot is None else image(plot, "The objective's contours and the constraints")
    return _sheet("Lagrangian, KKT conditions and dual", [*earlier, drawn + last])


def _sheet(title: str, parts: Sequence[str]) -> Stage:
    sections = (tag("section", part, **during(n)) for n, part in enumerate(parts))
    main = scene(tag("div", *sections, class_="sheet"), slides=len(parts))
    return Stage(main, _ASSETS, is_whole=True, title=title)


def _part(part: Part) -> str:
    """A step's method is folded away, and any counterexample is in plain view."""
    if not isinstance(part, ShownStep):
        return as_html(part)
    badge = tag("span", f"{_SIGNS[part.verdict]} {part.number}: {part.verdict}", class_="verdict")
    claim = tag("div", as_html(replace(line, note="") for line in part.claim), class_="claim")
    how = as_html(part.method)
    details = how and tag("details", tag("summary", "How it was checked"), how)
    findings = tag("div", as_html(part.findings), details)
    return tag("div", claim, badge, findings, class_=f"step {part.verdict}")
