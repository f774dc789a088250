"""Text that has one reading here, but that a writer is likely to mean in another."""

from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.notation.cursor import Clues
from conceptlab.symbolic.notation.document import Document
from conceptlab.symbolic.notation.ranges import axes, binder_axes, subscript_letters
from conceptlab.symbolic.tree import Node


def check_readings(document: Document, clues: Clues) -> None:
    _check_upper_indices(document, clues)
    _check_expectations(document, clues)
    _check_assumed_points(document)
    _check_limits_as_subscripts(document)


def _check_upper_indices(document: Document, clues: Clues) -> None:
    """Beside a plain x, x^{(n-1)} may be a power or a derivative."""
    statements = document.of("step", "let", "assume", "fact")
    members = [node for statement in statements for node in statement.node.find("name")]
    plain = {(n.name, len(n.args)) for n in members if n.at not in clues.upper_indices}
    for node in members:
        if node.at in clues.upper_indices and (node.name, len(node.args) - 1) in plain:
            raise NotationError(
                f"{node.name} occurs without this upper index too, so it may be a power. Drop the "
                "round brackets for a power, or write a subscript for a member of a family.",
                node.at,
            )


def _check_expectations(document: Document, clues: Clues) -> None:
    places = list(clues.expectation_subscripts.values())
    random = [name for name in document.declarations if document.is_(name, "random")]
    if places and max(len(places), len(random)) > 1:
        raise NotationError(
            "An expectation is over all that is random. Drop the subscript, and do not declare "
            "random what is held fixed.",
            places[-1],
        )
    for node in document.find("name") if "E" not in clues.declared else ():
        if node.name == "E" and not all(map(_looks_like_index, node.args)):
            raise NotationError(
                "Nothing is random. Declare it, as in `random X`; for a family, `scalar E`.",
                node.at,
            )


def _looks_like_index(node: Node) -> bool:
    is_simple = not any(node.find("pow", "mul", "div", "apply")) and len(node.names) < 2
    return is_simple and not node.names & set("XYZ")


def _check_assumed_points(document: Document) -> None:
    """`assume p(x) >= 0` is about one x, which is not what is meant if no step has that x."""

    def outside_functions(node: Node) -> Node:
        return tree.rewrite(node, lambda part: tree.ONE if part.op == "apply" else part)

    given = [statement.node for statement in document.of("assume", "fact")]
    others = [statement.node for statement in document.of("step", "objective", "constraint")]
    for let in (statement.node for statement in document.of("let")):
        others += map(tree.name, let.args[1].free - let.args[0].free)
    points = set[str]().union(*(node.free for node in (*others, *map(outside_functions, given))))
    for node in given:
        calls = list(node.find("apply"))
        letters = {x for call in calls for argument in call.args[1:] for x in argument.free}
        letters = (letters & node.free) - {*subscript_letters(node)}
        if letters and not letters & points:
            name, letter = calls[0].args[0].name, min(letters)
            raise NotationError(
                f"This holds at one {letter} only, which no step has. State it at the points that "
                f"the steps use, or for a family, as in {name}[{letter}].",
                calls[0].at,
            )


def _check_limits_as_subscripts(document: Document) -> None:
    """A letter that limits a sum is one number, so s[t] is then one member and not every one."""
    limits = {x for big in document.find("sum", "prod") for end in big.args[1:3] for x in end.free}
    stepped = [node for step in document.of("step") for node in step.node.find("name")]
    for node in (statement.node for statement in document.of("assume", "fact")):
        sums = list(node.find("sum", "prod"))
        summed = {axis for big in sums for axis in binder_axes(big)}
        for letter in (x for x in subscript_letters(node) if x in limits):
            remark = f"{letter} limits a sum, so as a subscript it is one number, not every index."
            document.remarks += [remark] * (remark not in document.remarks)
            is_own = any(letter in end.free for big in sums for end in big.args[1:3])
            for name, arity, position in sorted({*axes(node, letter)} - summed) if is_own else ():
                members = (n for n in stepped if (n.name, len(n.args)) == (name, arity))
                if any(member.args[position] != tree.name(letter) for member in members):
                    raise NotationError(
                        f"This may be about one {letter} or every {letter}. Define {name} with "
                        f"`let`, or give a range, as in `for {letter}=1..T`.",
                        node.at,
                    )
