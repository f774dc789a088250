"""Each kind of line: declarations, definitions, assumptions, facts, chains and problems."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.notation import operators, words
from conceptlab.symbolic.notation.cursor import Clues
from conceptlab.symbolic.notation.document import Document, Statement
from conceptlab.symbolic.notation.lines import Line, opens_statement
from conceptlab.symbolic.notation.parser import Parser
from conceptlab.symbolic.tree import SIGNS, Node, relation

_KINDS = [
    set(kind.split())
    for kind in (
        *("scalar", "integer", "index", "identity", "kernel", "vector", "matrix", "function"),
        *("symmetric matrix", "symmetric function", "symmetric kernel", "vector function"),
        *("positive definite matrix", "positive semidefinite matrix"),
        *("symmetric positive definite matrix", "symmetric positive semidefinite matrix"),
        *("random", "random vector", "random matrix", "random function"),
    )
]


def keyword(line: Line) -> str:
    return line[0].text.lower() if opens_statement(line) else ""


def is_declaration(line: Line) -> bool:
    return keyword(line) in {*words.ADJECTIVES, *words.NOUNS}


def gather_clues(lines: list[Line]) -> Clues:
    """The names that are declared or defined anywhere, which the parser must know at once."""
    counts = Counter(token.text for line in lines for token in line if token.is_name)
    clues = Clues(
        lone={w for w, n in counts.items() if n == 1 and len(w) > 2 and w.isalpha()} - words.GREEK
    )
    for line in lines:
        texts = [token.text for token in line]
        if is_declaration(line):
            named = texts[: texts.index("in")] if "in" in texts else texts
            names = {t for t in named if t.isalnum() or "_" in t[1:]} - words.OPENERS
            clues.declared |= names
            clues.functions |= names if {"function", "functions", "kernel"} & {*texts} else set()
            clues.has_random |= "random" in texts
        elif keyword(line) == "let":
            clues.declared.add(texts[1])
            if "=" in texts and texts[texts.index("=") - 1] == ")":
                clues.functions.add(texts[1])
        elif keyword(line) == "fact" and ":" in texts:
            label = slice(1, texts.index(":"))
            line[label] = [replace(t, kind="name") if t.is_name else t for t in line[label]]
    return clues


def read_statement(p: Parser, document: Document) -> None:
    line = p.tokens[:-1]
    word = keyword(line)
    if is_declaration(line):
        found = list(_declaration(p, document))
    elif word in words.SENSES:
        found = [_objective(p)]
    elif word == "s.t." or (not word and document.of("constraint")):
        found = list(_constraints(p))
    elif word:
        p.take()
        found = list(_keyworded(p, word))
    else:
        found = list(_chain(p))
    if not p.sees("break"):
        raise p.unexpected("an operator or the end of the line")
    document.statements += found


def _keyworded(p: Parser, word: str) -> Iterator[Statement]:
    if word == "let":
        head = p.primary()
        p.expect("=", "Write let NAME = EXPRESSION.")
        body = p.expression()
        yield Statement("let", Node("let", (head, body), at=head.at))
        yield from _links(p, body)  # a chain may go on from a definition
    elif word == "independent":
        groups = p.separated(lambda: p.arguments() if p.sees("(") else [p.variable()])
        yield Statement(word, Node("list", tuple(Node("list", tuple(g)) for g in groups)))
    else:
        labels = (_label(p),) if word == "fact" else ()
        if labels:
            p.expect(":", "Write fact NAME: A = B.")
        yield from (Statement(word, node, labels) for node in _relations(p))


def _label(p: Parser) -> str:
    if p.peek().kind == "sign":
        raise p.unexpected("the name of a fact")
    text = p.take().text
    while not p.peek().spaced and (p.peek().kind != "sign" or p.peek().text in ("_", "-")):
        text += p.take().text
    return text


def _declaration(p: Parser, document: Document) -> Iterator[Statement]:
    at, kind = p.peek().at, set()
    while (word := p.peek().text.lower()) in {*words.ADJECTIVES, *words.NOUNS}:
        kind.add(words.NOUNS.get(word, word))
        p.take()
    if kind not in _KINDS:
        raise NotationError(
            "Declare a scalar, integer, index, vector, matrix, symmetric matrix, positive definite "
            "matrix, identity, function, symmetric function, kernel or random variable.",
            at,
        )
    kind |= {"symmetric", "function"} if "kernel" in kind else set()
    kind |= {"symmetric"} if {"positive", "identity"} & kind else set()
    if kind == {"index"}:
        binders = p.separated(lambda: operators.whole_range(operators.index_range(p, "forall")))
        yield from (Statement("index", binder) for binder in binders)
        return
    heads = p.separated(p.primary)
    dimensions = _dimensions(p) if p.accept("in") else ()
    for head in heads:
        head = head.args[0] if head.op == "apply" else head
        yield Statement("declare", Node("declare", (head,), at=head.at), (*kind, ":", *dimensions))


def _dimensions(p: Parser) -> tuple[str, ...]:
    advice = "Write in R^d, or in R^(m*n) for a matrix."
    p.expect("R", advice)
    p.expect("^", advice)
    size = p.exponent()
    sizes = size.args if size.op == "mul" else (size,)
    sizes = sizes[::2] if len(sizes) == 3 and sizes[1].name == "x" else sizes
    if not all(s.is_letter or (s.value.denominator == 1 and 0 < s.value <= 20) for s in sizes):
        raise NotationError(f"A dimension is a name, or a number up to 20. {advice}", size.at)
    return tuple(s.name or str(s.value) for s in sizes)


def _ranges(p: Parser) -> list[Node]:
    binders: list[Node] = []
    while True:
        start = p.position
        separated = p.accept(",") or p.accept("and")
        if p.accept("for"):
            p.accept("all")
        elif not operators.at_range(p) and not (binders and separated):
            p.position = start
            return binders
        binders.append(operators.whole_range(operators.index_range(p, "forall")))


def _relations(p: Parser) -> list[Node]:
    """Relations such as `0 < p < 1`, `a, b > 0` or `y in {0, 1}`, and the ranges after them."""
    done: list[Node] = []
    found: list[Node] = []
    while True:
        lefts = p.separated(p.expression)
        if p.accept("in"):
            found += _membership(p, lefts)
        elif p.peek().text not in SIGNS:
            raise p.unexpected("a relation such as = or <=")
        while p.peek().text in SIGNS:
            sign, right = p.take().text, p.expression()
            found += [relation(left, sign, right) for left in lefts]
            lefts = [right]
        if binders := _ranges(p):
            done, found = [*done, *(tree.rebind(binders, node) for node in found)], []
        if not (p.accept(",") or p.accept("and")):
            return done + found


def _membership(p: Parser, lefts: list[Node]) -> list[Node]:
    opener = p.peek().text
    if opener in ("{", "\\{"):
        members = p.enclosed(lambda: [m for ms in p.separated(lambda: _member(p)) for m in ms])
        return [relation(left, "in", Node("set", tuple(members))) for left in lefts]
    if opener not in ("(", "["):
        raise p.unexpected("a set such as {-1, 1} or an interval such as [0, 1]")
    p.take()
    low = p.expression()
    p.expect(",")
    high = p.expression()
    if p.peek().text not in (")", "]"):
        raise p.unexpected("`)` or `]`")
    above, below = ">" if opener == "(" else ">=", "<" if p.take().text == ")" else "<="
    return [relation(x, *bound) for x in lefts for bound in ((above, low), (below, high))]


def _member(p: Parser) -> list[Node]:
    both, member = p.accept("±"), p.expression()
    if tree.constant(member) is None:
        raise NotationError("The members of a set must be numbers.", member.at)
    return [tree.neg(member), member] if both else [member]


def _chain(p: Parser) -> Iterator[Statement]:
    left = p.expression()
    if p.peek().text not in SIGNS:
        raise p.unexpected("a relation such as = or <=", "Start a remark with `#`.")
    return _links(p, left)


def _links(p: Parser, left: Node) -> Iterator[Statement]:
    continues = False
    while p.peek().text in SIGNS:
        sign, right = p.take(), p.expression()
        step = replace(relation(left, sign.text, right), at=sign.at)
        step = tree.rebind(_ranges(p), step)
        cites = []
        if p.accept("by") or p.accept(",", "by"):
            cites.append(_label(p))
            while p.accept(",") or p.accept("and"):
                cites.append(_label(p))
        yield Statement("step", step, tuple(cites), continues)
        left, continues = right, True


def _objective(p: Parser) -> Statement:
    token = p.take()
    variables = []
    if p.accept("_"):
        braced = p.sees("{")
        variables = p.enclosed(lambda: p.separated(p.variable)) if braced else [p.argument()]
    p.accept(":")
    objective = p.expression()
    if not variables:
        p.expect("over", "Name the variables: minimize F over w, b.")
        variables = p.separated(p.variable)
    sense = words.SENSES[token.text.lower()]
    return Statement("objective", Node(sense, (objective, *variables), at=token.at))


def _constraints(p: Parser) -> Iterator[Statement]:
    if p.accept("s.t."):
        p.accept(":")
    multipliers: list[Node] = []
    if any(token.text == ":" for token in p.tokens[p.position :]):
        multipliers = p.separated(p.variable)
        p.expect(":")
    relations = _relations(p)
    if multipliers and len(multipliers) != len(relations):
        raise NotationError(
            f"This line has {len(relations)} constraint(s). Name one multiplier for each.",
            multipliers[0].at,
        )
    for n, node in enumerate(relations):
        binders, body = tree.quantifiers(node)
        constraint = Node("constraint", (body, *multipliers[n : n + 1]), at=body.at)
        yield Statement("constraint", tree.rebind(binders, constraint))
