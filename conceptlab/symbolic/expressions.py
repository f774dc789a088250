"""Formulas at the edge of the package: what a caller may pass in, and what comes back."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.meaning.theory import Theory
from conceptlab.symbolic.notation.document import Document
from conceptlab.symbolic.notation.reader import parse, text_of
from conceptlab.symbolic.tree import Node
from conceptlab.symbolic.views.notation import Writer
from conceptlab.symbolic.views.plain import plain


@dataclass(frozen=True)
class Expression:
    """An expression or a relation. It prints in the plain notation."""

    node: Node
    theory: Theory = field(compare=False)

    def __repr__(self) -> str:
        return plain(self.node)

    def latex(self) -> str:
        return Writer(self.theory.document).line(self.node).latex.removeprefix(r"\displaystyle ")

    def sympy(self) -> Any:
        """The same in sympy. A vector or a matrix is given by its general entry, w[k]."""
        from conceptlab.symbolic.sympy_output import to_sympy

        return to_sympy(self.node, self.theory)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"


def as_document(source: Any, given: Iterable[Any] = ()) -> Document:
    if isinstance(source, Document):
        return source
    if isinstance(source, str | os.PathLike):
        if given:
            raise NotationError("`given` goes with sympy relations. In text, write `assume`.")
        return parse(text_of(source))
    from conceptlab.symbolic.sympy_input import from_sympy

    return from_sympy(source, given)
