"""Documents as a LaTeX fragment that needs no package."""

import math
from collections.abc import Iterable, Iterator, Sequence

from conceptlab.show.document import (
    Block,
    Bullets,
    Formula,
    Grid,
    Heading,
    Math,
    Paragraph,
    visible,
)
from conceptlab.show.text import display_width

_COMMANDS = (
    r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon η\eta θ\theta κ\kappa λ\lambda μ\mu ν\nu ξ\xi "
    r"π\pi ρ\rho σ\sigma τ\tau φ\phi χ\chi ω\omega Δ\Delta Σ\sum Π\prod Ω\Omega ∅\emptyset "
    r"×\times ·\cdot √\surd ≈\approx ±\pm ≥\ge ≤\le ≠\ne ∧\wedge ∨\vee ¬\neg ∈\in ∞\infty "
    r"⊥\perp ←\leftarrow →\rightarrow ⟨\langle ⟩\rangle"
)
SIGNS = {pair[0]: pair[1:] for pair in _COMMANDS.split()}
_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*`"}
    | {sign: f"${command}$" for sign, command in SIGNS.items()}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': r"\texttt{\char34}",
        "|": r"\textbar{}",
        "<": "$<$",
        ">": "$>$",
        "²": "$^2$",
        "ᵀ": "$^T$",
        "−": "$-$",
        "…": r"\ldots{}",
    }
)
# A tabular cannot break across pages, so a long grid becomes several.
_ROWS_PER_TABULAR = 40
# In letters: an article's line at its usual size and at the smallest used, and a column's margins.
_LINE, _SMALL_LINE, _MARGINS = 68, 82, 2.5


def escape(text: str) -> str:
    if isinstance(text, Math):
        return f"${text.latex()}$"
    safe = visible(text).translate(_ESCAPES).replace("--", "-{}-")
    return safe.replace(r"\textbar{}   ", r"\textbar{}\quad ")  # a level of a tree


def as_latex(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsubsection*{{{escape(text)}}}"
        case Paragraph(text):
            return rf"\noindent {escape(text)}"
        case Formula(_, latex, "", ""):
            return rf"\noindent ${latex}$"
        case Formula(_, latex, _, note):  # set ragged and apart, as it may be long and tall
            beside = rf"\quad\mbox{{({escape(note)})}}" if note else ""
            return rf"\smallskip{{\raggedright\hangindent=4em ${latex}${beside}\par}}\smallskip"
        case Bullets(items):
            lines = [rf"\item {escape(item)}" for item in items]
            return "\n".join([r"\begin{itemize}", *lines, r"\end{itemize}"]) if lines else ""
        case Grid():
            return "\n\n".join(_tabulars(block))


def _tabulars(grid: Grid) -> Iterator[str]:
    """A wide grid is set smaller with its long cells wrapped, and a very wide one in parts."""
    columns = list(zip(*(row for row in (grid.header, *grid.rows) if row), strict=True))
    for group in _fitting_together(columns):
        widths = _wrapped_widths(group)
        rows = list(zip(*group, strict=True))
        header, rows = (rows[0], rows[1:]) if grid.header else ((), rows)
        lines = (
            _length(column) / width for column, width in zip(group, widths or (), strict=False)
        )
        most = max(1, _ROWS_PER_TABULAR // math.ceil(max(lines, default=1)))
        for start in range(0, len(rows), most):
            yield _tabular(rows[start : start + most], header, widths)


def _length(cells: Iterable[str]) -> int:
    return max([1, *map(display_width, cells)])


def _narrowest(column: Sequence[str]) -> float:
    return min(_length(word for cell in column for word in cell.split()), 24) + _MARGINS


def _fitting_together(columns: Sequence[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    """Each part repeats the first column, which names the rows."""
    group = list(columns[:2])
    for column in columns[2:]:
        if sum(map(_narrowest, [*group, column])) > _SMALL_LINE:
            yield group
            group = group[:1]
        group.append(column)
    yield from [group] if group else ()


def _wrapped_widths(columns: Sequence[Sequence[str]]) -> list[float] | None:
    """None if nothing need wrap. The spare room goes to the columns that lack most."""
    full = [_length(column) + _MARGINS for column in columns]
    if sum(full) <= _LINE or len(columns) == 1:
        return None
    least = list(map(_narrowest, columns))
    share = min(1, (_SMALL_LINE - sum(least)) / (sum(full) - sum(least) or 1))
    return [low + share * (high - low) - _MARGINS for low, high in zip(least, full, strict=True)]


def _tabular(
    rows: Sequence[Sequence[str]], header: Sequence[str], widths: list[float] | None
) -> str:
    layout, start, ending = "l" * len(rows[0]), "", r" \\"
    if widths:
        layout = "".join(rf"p{{{width / _SMALL_LINE:.3f}\linewidth}}" for width in widths)
        start, ending = r"\raggedright ", r" \tabularnewline"
    lines = [" & ".join(start + escape(c) for c in row) + ending for row in (header, *rows) if row]
    if header:
        lines.insert(1, r"\hline")
    tabular = "\n".join([rf"\noindent\begin{{tabular}}{{{layout}}}", *lines, r"\end{tabular}"])
    return rf"{{\footnotesize\setlength\tabcolsep{{4pt}}{tabular}\par}}" if widths else tabular
