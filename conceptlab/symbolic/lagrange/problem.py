"""A problem in standard form: its variables, and a named multiplier for each constraint."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from conceptlab.core.errors import LimitError
from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NOWHERE, NotationError
from conceptlab.symbolic.meaning.definitions import unmarked
from conceptlab.symbolic.meaning.shapes import SCALAR
from conceptlab.symbolic.meaning.theory import Theory
from conceptlab.symbolic.notation.ranges import axes, ranges_over, subscript_letters
from conceptlab.symbolic.notation.words import CONNECTIVES
from conceptlab.symbolic.tree import ONE, OPEN, ZERO, Node

MOST_CONSTRAINTS = 30
_FOR_INEQUALITIES = ("alpha", "mu", "beta", "eta", "gamma", "delta", "kappa", "tau")
_FOR_EQUATIONS = ("lambda", "nu", "beta")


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


def read_problem(theory: Theory) -> Problem:
    document = theory.document
    objectives = document.of("objective")
    if len(objectives) != 1 or document.of("step", "fact"):
        strays = [*objectives[1:], *document.of("step", "fact")]
        raise NotationError(
            "A problem has one line `minimize F over w, b`, then its constraints after `subject "
            "to`. To check steps, use `verify`.",
            strays[0].node.at if strays else NOWHERE,
        )
    objective, *heads = objectives[0].node.args
    stated = [_with_ranges(theory, s.node) for s in document.of("constraint")]
    scope = [unmarked(theory.expand(node)) for node in (objective, *stated)]
    if theory.shapes.of(scope[0]) != SCALAR or set(subscript_letters(scope[0])) - {
        n for n, _ in theory.sizes
    }:
        raise NotationError("The objective must be one number. Sum over every index.", objective.at)
    variables = tuple(dict.fromkeys(v for head in heads for v in _variables(theory, head, scope)))
    problem = Problem(theory, objectives[0].node.op, objective, variables, ())
    _check(problem, scope)
    for node in stated:
        problem = with_constraint(problem, node)
    return _member_by_member(problem) if problem.is_concrete else problem


def with_constraint(problem: Problem, node: Node) -> Problem:
    binders, body = tree.quantifiers(node)
    (relation, *named), theory = body.args, problem.theory
    if relation.name not in ("=", "<=", ">=") or any(b.args[3] != ONE for b in binders):
        raise NotationError("A constraint uses =, <= or >=, over whole ranges.", relation.at)
    if not problem.has_variable(relation):
        raise NotationError("This constraint has no variable. State it with `assume`.", relation.at)
    if len(problem.constraints) >= MOST_CONSTRAINTS:
        raise LimitError(f"A problem may have up to {MOST_CONSTRAINTS} constraints. Use families.")
    member = _multiplier(problem, relation, named, tuple(tree.name(b.name) for b in binders))
    shape = theory.shapes.of(theory.expand(relation))
    if shape.columns:
        raise NotationError("A constraint compares scalars or column vectors.", relation.at)
    if shape.rows:
        theory.document.declare(member.name, "vector")
        if SCALAR in (theory.shapes.of(theory.expand(s)) for s in relation.args if s != ZERO):
            raise NotationError("Compare a vector with a vector, or with 0.", relation.at)
    constraint = Constraint(relation, Variable(member, tuple(binders)))
    theory.shapes.of(theory.expand(problem.times_multiplier(constraint)))
    return replace(problem, constraints=(*problem.constraints, constraint))


def taken_names(problem: Problem) -> set[str]:
    variables = {variable.member.name for variable in problem.variables}
    return problem.theory.document.names | variables | problem.multiplier_names


def _multiplier(
    problem: Problem, relation: Node, named: list[Node], indices: tuple[Node, ...]
) -> Node:
    if not named:
        wishes = _FOR_EQUATIONS if relation.name == "=" else _FOR_INEQUALITIES
        return tree.name(tree.unused(wishes, taken_names(problem)), *indices)
    member = named[0] if named[0].args else replace(named[0], args=indices)
    if {s for s in member.args if s.op != "number"} != set(indices):
        raise NotationError(
            "Give the multiplier one subscript for each index of the constraint.", member.at
        )
    if member.name in CONNECTIVES:
        raise NotationError(f"`{member.name}` is a keyword. Choose another name.", member.at)
    others = (s.node for s in problem.theory.document.of("assume", "let", "objective"))
    relations = (
        tree.quantifiers(s.node)[1].args[0] for s in problem.theory.document.of("constraint")
    )
    earlier = (c.multiplier for c in problem.constraints)
    is_reused = any(
        m.matches(member) or Variable(member, m.binders or tuple(indices)).matches(m.member)
        for m in earlier
    )
    if is_reused or any(member.name in node.names for node in (*others, *relations)):
        raise NotationError(f"{member.name} is in use. Give the multiplier a new name.", member.at)
    return member


def _with_ranges(theory: Theory, node: Node) -> Node:
    """A constraint with a free index holds over the range of its families."""
    binders, body = tree.quantifiers(node)
    expanded = theory.expand(tree.rebind(binders, body.args[0]))
    letters = [x for x in subscript_letters(expanded) if not theory.is_whole(x, 0)]
    binders += [tree.bind("forall", letter, ONE, OPEN) for letter in letters]
    scope = [theory.expand(s.node) for s in theory.document.of("objective", "constraint")]
    for n, binder in enumerate(binders):
        if binder.args[2] == OPEN:
            found = ranges_over(set(axes(tree.quantifiers(expanded)[1], binder.name)), scope)
            if len(found) != 1:
                raise NotationError(f"Give the range, as in `for {binder.name}=1..N`.", body.at)
            binders[n] = tree.bind("forall", binder.name, ONE, found[0][1], found[0][0])
    return tree.rebind(binders, body)


def _variables(theory: Theory, head: Node, scope: list[Node]) -> Iterator[Variable]:
    members = [n for node in scope for n in node.find("name") if n.name == head.name]
    if head.args and not head.free and head in members and not any(m.free for m in members):
        yield Variable(head)
    elif not members or theory.is_whole(head.name, len(members[0].args)):
        raise NotationError(f"{head.name} is no real variable of the problem. Remove it.", head.at)
    elif not any(member.free - {head.name} for member in members):
        yield from map(Variable, members)
    else:
        arity = len(members[0].args)
        ranges = [ranges_over({(head.name, arity, n)}, scope) for n in range(arity)]
        if any(len(found) != 1 for found in ranges) or any(len(m.args) != arity for m in members):
            raise NotationError(f"Use {head.name} with one range for each subscript.", head.at)
        if any(not subscript.is_letter and subscript.free for m in members for subscript in m.args):
            raise NotationError(
                f"Each subscript of the variable {head.name} must be one index.", head.at
            )
        free = frozenset().union(*(node.free for node in scope))
        letters: list[str] = []
        for subscript in members[0].args:
            letters.append(tree.unused([subscript.name or "i", *"ijk"], {*free, *letters}))
        pairs = zip(letters, ranges, strict=True)
        binders = tuple(tree.bind("forall", x, ONE, high, low) for x, ((low, high),) in pairs)
        yield Variable(tree.name(head.name, *map(tree.name, letters)), binders)


def _check(problem: Problem, scope: list[Node]) -> None:
    for node in (part for whole in scope for part in whole.find("diff")):
        raise NotationError("A problem cannot contain a derivative. Write it out.", node.at)
    for statement in problem.theory.document.of("assume"):
        relation = tree.quantifiers(statement.node)[1]
        if problem.has_variable(relation) and relation.name not in ("<", ">"):
            raise NotationError(
                "This restricts a variable. State it after `subject to`.", relation.at
            )


def _member_by_member(problem: Problem) -> Problem:
    """In a problem with numbers only, x[i] for i=1..3 is three variables."""

    def instances(variable: Variable) -> Iterator[dict[str, Node]]:
        limits = (
            [int(tree.constant(problem.written_out(x)) or 0) for x in b.args[1:3]]
            for b in variable.binders
        )
        for values in product(*(range(low, high + 1) for low, high in limits)):
            yield {b.name: tree.number(n) for b, n in zip(variable.binders, values, strict=True)}

    families: Collection[Variable] = [
        *problem.variables,
        *(c.multiplier for c in problem.constraints),
    ]
    limits = [
        tree.constant(problem.written_out(x))
        for v in families
        for b in v.binders
        for x in b.args[1:3]
    ]
    if any(len(v.binders) > 1 for v in families) or not all(
        x is not None and abs(x) <= 6 for x in limits
    ):
        return problem
    variables = (
        Variable(tree.substitute(v.member, at)) for v in problem.variables for at in instances(v)
    )
    constraints = (
        Constraint(
            tree.substitute(c.relation, at), Variable(tree.substitute(c.multiplier.member, at))
        )
        for c in problem.constraints
        for at in instances(c.multiplier)
    )
    return replace(problem, variables=tuple(variables), constraints=tuple(constraints))
