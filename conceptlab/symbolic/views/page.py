"""A derivation's page: a sheet whose parts appear one by one, each step with its verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from conceptlab.show.document import Block, Formula, Paragraph
from conceptlab.show.html import as_html, escape, tag
from conceptlab.show.stage import Stage, during, scene

_ASSETS = (Path(__file__).with_suffix(".css"),)
_SIGNS = {"proved": "✓", "refuted": "✗", "undecided": "?"}


def sheet(parts: Sequence[str]) -> Stage:
    sections = (tag("section", part, **during(n)) for n, part in enumerate(parts))
    return Stage(scene(tag("div", *sections, class_="sheet"), slides=len(parts)), _ASSETS, True)


def step_part(
    number: int,
    verdict: str,
    lines: Iterable[Formula],
    findings: Iterable[Block],
    method: Iterable[Block],
) -> str:
    """The method is folded away, and any counterexample is in plain view."""
    badge = tag("span", escape(f"{_SIGNS[verdict]} {number}: {verdict}"), class_="verdict")
    claim = tag("div", as_html(replace(line, note="") for line in lines), class_="claim")
    how = as_html(method)
    details = how and tag("details", tag("summary", "How it was checked"), how)
    return tag(
        "div", claim, badge, tag("div", as_html(findings), details), class_=f"step {verdict}"
    )


def summary_part(verdict: str, text: str) -> str:
    return tag("div", as_html([Paragraph(text)]), class_=f"conclusion {verdict}")
