"""Documents as a LaTeX fragment that needs no package."""

from collections.abc import Iterable, Sequence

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

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': r"\texttt{\char34}",
        "|": r"\textbar{}",
        "<": "$<$",
        ">": "$>$",
        "∅": r"$\emptyset$",
        "×": r"$\times$",
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "δ": r"$\delta$",
        "η": r"$\eta$",
        "λ": r"$\lambda$",
        "Δ": r"$\Delta$",
        "²": "$^2$",
        "ε": r"$\varepsilon$",
        "·": r"$\cdot$",
        "√": r"$\surd$",
        "≈": r"$\approx$",
        "±": r"$\pm$",
        "…": r"\ldots{}",
    }
)
# A tabular cannot break across pages, so a long grid becomes several.
_ROWS_PER_TABULAR = 40


def escape(text: str) -> str:
    if isinstance(text, Math):
        return f"${text.latex()}$"
    return visible(text).translate(_ESCAPES).replace("--", "-{}-")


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
        case Grid(rows, header):
            starts = range(0, len(rows), _ROWS_PER_TABULAR)
            return "\n\n".join(_tabular(rows[n : n + _ROWS_PER_TABULAR], header) for n in starts)


def _tabular(rows: Sequence[Sequence[str]], header: Sequence[str]) -> str:
    lines = [" & ".join(map(escape, row)) + r" \\" for row in (header, *rows) if row]
    if header:
        lines.insert(1, r"\hline")
    opening = rf"\noindent\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    return "\n".join([opening, *lines, r"\end{tabular}"])
