"""A document's own lines, and formulas as blocks that every renderer can show."""

from collections.abc import Iterator
from dataclasses import dataclass

from conceptlab.show.document import Block, Formula, Paragraph
from conceptlab.symbolic.meaning.definitions import features_of
from conceptlab.symbolic.notation.document import Declaration, Document, Statement
from conceptlab.symbolic.tree import Node
from conceptlab.symbolic.views.plain import index_range, plain
from conceptlab.symbolic.views.typeset import LATEX, MATHML, Typesetter

_WORD_ORDER = (
    "random",
    "symmetric",
    "positive",
    "definite",
    "semidefinite",
    "vector",
    "matrix",
    "function",
)


@dataclass(frozen=True)
class Writer:
    document: Document

    def line(self, *parts: Node | str, sign: str = "", note: str = "") -> Formula:
        """Words and formulas on one line, which a relation's sign may start."""
        texts = (part if isinstance(part, str) else plain(part) for part in parts)
        bold = {name for name in self.document.declarations if self.document.rank(name)}
        typeset = []
        for setter in (Typesetter(LATEX, bold), Typesetter(MATHML, bold)):
            pieces = [setter.put("gap"), setter.sign(sign)] if sign else []
            for n, part in enumerate(parts):
                gap = setter.put("gap") if n else ""
                pieces += [
                    gap,
                    setter.word(part, "text") if isinstance(part, str) else setter.set(part),
                ]
            typeset.append(setter.row(*pieces))
        text = f"  {sign} " * bool(sign) + " ".join(texts)
        return Formula(text, rf"\displaystyle {typeset[0]}", typeset[1], note)

    def preamble(self) -> Iterator[Block]:
        """What was understood, apart from the steps or the problem."""
        yield from map(Paragraph, declaration_lines(self.document))
        for statement in self.document.of("assume", "let", "fact"):
            yield self.line(_opening(statement), statement.node)


def declaration_lines(document: Document) -> Iterator[str]:
    kinds: dict[Declaration, list[str]] = {}
    hidden = {features_of(name) for name in document.declarations if document.is_(name, "kernel")}
    for name, declaration in document.declarations.items():
        if "#" not in name and name not in hidden | document.unstated:
            kinds.setdefault(declaration, []).append(name)
    for declaration, names in kinds.items():
        alone = declaration.words - set(_WORD_ORDER)
        implied = {"symmetric"} if "positive" in declaration.words else set()
        words = sorted(alone) or [w for w in _WORD_ORDER if w in declaration.words - implied]
        space = f" in R^({'*'.join(declaration.dimensions)})" if declaration.dimensions else ""
        yield f"{' '.join(words)} {', '.join(names)}{space}"
    yield from (f"index {index_range(statement.node)}" for statement in document.of("index"))
    for statement in document.of("independent"):
        groups = [", ".join(map(plain, group.args)) for group in statement.node.args]
        yield "independent " + ", ".join(f"({g})" if "," in g else g for g in groups)


def preamble_lines(document: Document) -> Iterator[str]:
    yield from declaration_lines(document)
    yield from (f"{_opening(s)} {plain(s.node)}" for s in document.of("assume", "let"))


def _opening(statement: Statement) -> str:
    return f"fact {statement.labels[0]}:" if statement.kind == "fact" else statement.kind
