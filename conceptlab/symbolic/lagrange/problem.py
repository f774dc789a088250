"""A problem in standard form: its variables, and a named multiplier for each constraint."""

from dataclasses import dataclass
from functools import cached_property

from conceptlab.symbolic import tree
from conceptlab.symbolic.meaning.definitions import unmarked
from conceptlab.symbolic.meaning.shapes import SCALAR
from conceptlab.symbolic.meaning.theory import Theory
from conceptlab.symbolic.tree import Node


@dataclass(frozen=True)
class Variable:
    """A name, one numbered member, or the general member of a family with its ranges."""

    member: Node
    binders: tuple[Node, ...] = ()

    def matches(self, node: Node) -> bool:
        ours = self.member
        is_family = (node.op, node.name, len(node.args)) == ("name", ours.name, len(ours.args))
        return is_family and (bool(self.binders) or node.args == ours.args)

    def for_all(self, node: Node) -> Node:
        return tree.rebind(self.binders, node)


@dataclass(frozen=True)
class Constraint:
    relation: Node
    multiplier: Variable
    is_turned: bool = False  # an equation's multiplier may enter with either sign

    @property
    def is_equation(self) -> bool:
        return self.relation.name == "="

    @property
    def gap(self) -> Node:
        """What is not negative, or for an equation zero, when the constraint holds."""
        left, right = self.relation.args
        return tree.minus(right, left) if self.relation.name == "<=" else tree.minus(left, right)


@dataclass(frozen=True)
class Problem:
    theory: Theory
    sense: str
    objective: Node
    variables: tuple[Variable, ...]
    constraints: tuple[Constraint, ...]

    def written_out(self, node: Node) -> Node:
        return unmarked(self.theory.expand(node))

    def has_variable(self, node: Node) -> bool:
        members = list(self.written_out(node).find("name"))
        return any(variable.matches(member) for variable in self.variables for member in members)

    def times_multiplier(self, constraint: Constraint) -> Node:
        is_scalar = self.theory.shapes.of(constraint.multiplier.member) == SCALAR
        return tree.call(
            "mul" if is_scalar else "dot", constraint.multiplier.member, constraint.gap
        )

    @property
    def multiplier_names(self) -> set[str]:
        return {constraint.multiplier.member.name for constraint in self.constraints}

    @cached_property
    def lagrangian(self) -> Node:
        """f - alpha g for each g >= 0 (plus, when maximising), and f + lambda h for each h = 0."""
        terms = [self.objective]
        for constraint in self.constraints:
            term = tree.rebind(
                constraint.multiplier.binders, self.times_multiplier(constraint), "sum"
            )
            is_added = (
                not constraint.is_turned if constraint.is_equation else self.sense == "maximize"
            )
            terms.append(term if is_added else tree.neg(term))
        return tree.add(*terms)

    @property
    def is_concrete(self) -> bool:
        """Whether it has numbers only, apart from scalar variables."""
        parts = (self.objective, *(c.multiplier.for_all(c.relation) for c in self.constraints))
        names = {variable.member.name for variable in self.variables}
        for part in map(self.written_out, parts):
            indices = {binder.name for binder in part.find(*tree.BINDERS)} - part.free
            if part.names - indices - names or any(map(self.theory.document.rank, part.names)):
                return False
        return True

    @property
    def unknowns(self) -> tuple[Variable, ...]:
        """The variables, and then the multipliers."""
        return (*self.variables, *(constraint.multiplier for constraint in self.constraints))

    def unused_name(self, *wishes: str) -> str:
        taken = {unknown.member.name for unknown in self.unknowns}
        return tree.unused(wishes, self.theory.document.names | taken)
