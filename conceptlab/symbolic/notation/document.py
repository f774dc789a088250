"""What a file says: its declarations and its statements."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from conceptlab.symbolic.tree import Node


@dataclass(frozen=True)
class Declaration:
    """Words such as {symmetric, matrix}, and the dimensions if they are named."""

    words: frozenset[str]
    dimensions: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        return 2 if {"matrix", "identity"} & self.words else int("vector" in self.words)


@dataclass(frozen=True)
class Statement:
    """`labels` holds a fact's own name, or the names of the facts that a step cites."""

    kind: str  # let, assume, fact, step, objective, constraint, index or independent
    node: Node
    labels: tuple[str, ...] = ()
    continues: bool = False


@dataclass
class Document:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # how anything unstated was read
    symbols: dict[str, Any] = field(default_factory=dict)  # sympy's own, if it came from sympy
    unstated: frozenset[str] = frozenset()  # names that are declared only in case they are needed
    invented: frozenset[str] = frozenset()  # the sizes given to sums that have no limits

    def copy(self) -> "Document":
        return replace(self, declarations=dict(self.declarations))

    def of(self, *kinds: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.kind in kinds]

    def find(self, *ops: str) -> Iterator[Node]:
        return (node for statement in self.statements for node in statement.node.find(*ops))

    def change(self, change: Callable[[Node], Node]) -> None:
        self.statements = [replace(s, node=change(s.node)) for s in self.statements]

    def declare(self, name: str, *words: str, dimensions: tuple[str, ...] = ()) -> None:
        old = self.declarations.get(name, Declaration(frozenset()))
        self.unstated -= {name}
        self.declarations[name] = Declaration(old.words | {*words}, dimensions or old.dimensions)

    def is_(self, name: str, word: str) -> bool:
        return name in self.declarations and word in self.declarations[name].words

    def is_symmetric_matrix(self, name: str) -> bool:
        return self.is_(name, "symmetric") and self.rank(name) == 2

    def rank(self, name: str) -> int:
        """0 for a scalar, 1 for a vector and 2 for a matrix."""
        return self.declarations[name].rank if name in self.declarations else 0

    @property
    def names(self) -> set[str]:
        indices = (node.name for node in self.find("sum", "prod", "forall"))
        dimensions = (size for d in self.declarations.values() for size in d.dimensions)
        return {*self.declarations, *indices, *dimensions}.union(
            *(statement.node.names for statement in self.statements)
        )

    @property
    def definitions(self) -> dict[tuple[str, int], list[Node]]:
        """Each `let`, by its name and its number of subscripts."""
        found: dict[tuple[str, int], list[Node]] = {}
        for statement in self.of("let"):
            head = statement.node.args[0]
            head = head.args[0] if head.op == "apply" else head
            found.setdefault((head.name, len(head.args)), []).append(statement.node)
        return found
