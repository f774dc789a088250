"""Every language straight from its definition. A concept is a frozenset of instances."""

from dataclasses import dataclass, replace
from itertools import combinations, product

from brute_force import fillings, table_of

import conceptlab

GROUPS = {"inner": ("v0", "v1"), "outer": ("v0", "v1", "v2")}
LANGUAGES = (
    "conjunctions",
    "value-sets",
    "hierarchies",
    "intervals",
    "mixed",
    "2-term-dnf",
    "3-term-dnf",
    "2-term-dnf,intervals",
    "2-term-dnf,value-sets",
    "2-term-dnf,hierarchies",
    "1-cnf",
    "2-cnf",
    "3-cnf",
    "power-set",
)


def subsets(items, sizes=None):
    items = list(items)
    return [c for n in sizes or range(len(items) + 1) for c in combinations(items, n)]


def constraints(kind, domain):
    if kind == "value-sets":
        return subsets(domain)
    if kind == "intervals":
        return [domain[i:j] for i in range(len(domain)) for j in range(i, len(domain) + 1)]
    groups = [g for g in GROUPS.values() if kind == "hierarchies" and set(g) <= set(domain)]
    return [[], domain, *groups, *([value] for value in domain)]


def kinds_in(language, width):
    if language == "mixed":
        return ["intervals", "value-sets", "conjunctions"][:width]
    return [language.rpartition(",")[2]] * width


def closed(start, parts, join, times):
    for _ in range(times):
        start = start | {join(a, b) for a in start for b in parts}
    return start


def concepts(language, domains):
    everything = frozenset(product(*domains))
    if language == "power-set":
        return set(map(frozenset, subsets(everything)))
    if language.endswith("cnf"):
        tests = [(n, value) for n, domain in enumerate(domains) for value in domain]
        found = {everything}
        for clause in subsets(tests, range(int(language[0]) + 1)):
            meeting = frozenset(x for x in everything if any(x[n] == v for n, v in clause))
            found |= {h & meeting for h in found}
        return found
    own = map(constraints, kinds_in(language, len(domains)), domains)
    terms = {frozenset(product(*sides)) for sides in product(*own)}
    return closed(terms, terms, frozenset.union, int(language[0]) - 1 if "dnf" in language else 0)


def options(language, domains):
    """How conceptlab is asked for the same language."""
    names = [f"a{n}" for n in range(len(domains))]
    if language == "mixed":
        return {"language": dict(zip(names, kinds_in(language, len(names)), strict=True))}
    if "hierarchies" not in language:
        return {"language": language}
    inner = {"inner": GROUPS["inner"]}
    trees = {1: ["v0"], 2: inner, 3: inner, 4: {"outer": [inner, "v2"]}}
    hierarchy = {name: trees[len(domain)] for name, domain in zip(names, domains, strict=True)}
    return {"language": language, "hierarchy": hierarchy}


@dataclass
class Case:
    language: str
    domains: list
    rows: list
    concepts: set
    blank: str | None = None  # a value of the first column that the table leaves out

    @classmethod
    def random(cls, language, random, gaps=True):
        is_joined = "nf" in language or language == "power-set"
        shapes = [(4,), (2, 2), (3, 2), (1, 3), (2, 2, 2), (4, 2), (3, 3)]
        sizes = random.choice(shapes if is_joined else [*shapes, (4, 3, 2), (4, 4)])
        domains = [[f"v{n}" for n in range(size)] for size in sizes]
        every = concepts(language, domains)
        target = random.choice(sorted(every, key=sorted))
        holes = 0 if is_joined or not gaps else random.choice([0, 0, 0.3])
        noise, rows = random.choice([0, 0, 0.3]), []
        for _ in range(random.randint(0, 9)):
            x = tuple(map(random.choice, domains))
            label = (x in target) != (random.random() < noise)
            x = tuple(None if random.random() < holes else value for value in x)
            rows.append((x, None if random.random() < 0.05 else label))
        if is_joined and gaps and rows and len(domains[0]) > 2 and random.random() < 0.6:
            return cls(language, domains, rows, every)._with_last_value_as_a_gap()
        return cls(language, domains, rows, every)

    def _with_last_value_as_a_gap(self):
        """In a joined language a gap is a value, so the table may leave that value blank."""
        last = self.domains[0][-1]
        is_shown = any(x[0] == last for x, _ in self.rows)
        is_unordered = self.language.rpartition(",")[2] not in ("intervals", "hierarchies")
        return replace(self, blank=last) if is_shown and is_unordered else self

    @property
    def instances(self):
        return list(product(*self.domains))

    @property
    def table(self):
        domains = [[v for v in self.domains[0] if v != self.blank], *self.domains[1:]]
        return table_of(domains, [(self.as_written(x), label) for x, label in self.rows])

    def as_written(self, x):
        return (None if x[0] == self.blank else x[0], *x[1:])

    @property
    def options(self):
        return options(self.language, self.domains)

    def space(self, **more):
        return conceptlab.version_space(self.table, budget=60, **self.options, **more)

    def labels(self, h, x):
        return {filled in h for filled in fillings(x, self.domains)}

    def errors(self, h, rows=None):
        """As prediction makes them: a row is called positive only if every filling is."""
        rows = self.rows if rows is None else rows
        return sum(label not in (None, self.labels(h, x) == {True}) for x, label in rows)

    def members(self, tolerate=0, rows=None):
        """With no tolerance, a row needs only some filling that fits."""
        if tolerate:
            return {h for h in self.concepts if self.errors(h, rows) <= tolerate}
        rows = [row for row in (self.rows if rows is None else rows) if row[1] is not None]
        return {h for h in self.concepts if all(y in self.labels(h, x) for x, y in rows)}

    def extension(self, h):
        """Read through the hypothesis's JSON, which also checks that."""
        return frozenset(
            x for x in self.instances if self._covers(h.constraints, self._as_named(x))
        )

    def _as_named(self, x):
        return ("missing" if x[0] == self.blank else x[0], *x[1:])

    def _covers(self, data, x):
        if isinstance(data, list):
            if self.language.endswith("cnf"):
                return all(any(self._covers(test, x) for test in clause) for clause in data)
            return any(self._covers(term, x) for term in data)
        if data is not None and data.keys() & {"only", "all_but"}:
            ((key, terms),) = data.items()
            return any(self._covers(term, x) for term in terms) == (key == "only")
        return data is not None and all(_meets(x[int(a[1])], c) for a, c in data.items())

    def extensions(self, hypotheses):
        found = list(map(self.extension, hypotheses))
        assert len(found) == len(set(found)), "a concept was listed twice"
        return set(found)


def _meets(value, constraint):
    if isinstance(constraint, dict):
        return constraint["low"] <= value <= constraint["high"]
    return value in (
        constraint if isinstance(constraint, list) else GROUPS.get(constraint, [constraint])
    )


def least(space):
    return {h for h in space if not any(other < h for other in space)}


def greatest(space):
    return {h for h in space if not any(other > h for other in space)}
