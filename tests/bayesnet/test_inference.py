"""Every kind of query, in every arithmetic, against the joint table and against pyAgrum."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, combinations
from random import Random

import joint_table as oracle
import networkx as nx
import numpy as np
import pytest

import bayesnet
from bayesnet import ImpossibleEvidenceError
from bayesnet.engine import passes, solver
from conceptlab.core import kernel
from conceptlab.core.errors import LimitError
from conceptlab.core.files import read_bytes


@pytest.fixture(scope="module")
def every_case():
    cases = []
    for seed in range(200):
        network = oracle.random_network(random := Random(seed))
        given = oracle.random_evidence(network, random)
        cases.append((network, given, oracle.weights(network, given), seed))
    return cases


@pytest.fixture
def cases(every_case):
    return [(*case[:3], Random(case[3])) for case in every_case if oracle.total(case[2])]


@pytest.fixture(params=["fractions", "plain floats", "compiled floats", "logarithms"])
def exact(request, monkeypatch):
    monkeypatch.setattr(kernel, "PLAIN_SECONDS", -1 if "compiled" in request.param else math.inf)
    if request.param == "logarithms":
        monkeypatch.setattr(passes, "_SAFE_PRODUCT", 2)
    return request.param == "fractions"


def same(expected, exact):
    return expected if exact else pytest.approx(expected, rel=1e-10, abs=0)


def test_one_variable_several_and_all(cases, exact):
    for network, given, worlds, random in cases:
        marginals = network.marginals(given, exact=exact)
        for name in network:
            expected = same(oracle.posterior(worlds, name), exact)
            assert dict(network.query(name, given, exact=exact)) == expected
            assert dict(marginals[name]) == expected
        names = random.sample(network.variables, min(3, len(network)))
        joint = network.query(names, given, exact=exact)
        assert dict(joint) == same(oracle.posterior(worlds, *names), exact)
        for found in (
            joint.evidence_probability,
            marginals.evidence_probability,
            network.probability(given, exact=exact),
        ):
            assert found == same(oracle.total(worlds), exact)
        assert joint.log_evidence_probability == pytest.approx(math.log(oracle.total(worlds)))


def test_marginals_leaf_by_leaf(cases, monkeypatch):
    monkeypatch.setattr(solver, "_CELLS_WORTH_SPLITTING", 0)
    monkeypatch.setattr(solver, "planning_cells", lambda plan: -10_000)
    for network, given, worlds, _ in cases:
        assert network.marginals(given) == {
            name: oracle.posterior(worlds, name) for name in network
        }


def test_enumeration(cases):
    for network, given, worlds, random in cases:
        names = random.sample(network.variables, random.randint(1, min(2, len(network))))
        assert network.query(names, given, method="enumeration") == oracle.posterior(worlds, *names)


def test_most_probable_states(cases, exact):
    for network, given, worlds, random in cases:
        some = random.sample(network.variables, random.randint(1, len(network)))
        for found in (network.mpe(given, exact=exact), network.mpe(given, some, exact=exact)):
            if found.assignment:
                chances, states = (
                    oracle.posterior(worlds, *found.assignment),
                    (*found.assignment.values(),),
                )
                assert chances[states if len(states) > 1 else states[0]] == max(chances.values())
                assert found.probability == same(max(chances.values()), exact)
        assert list(found.assignment) == some


def test_interventions(cases):
    for network, _, _, random in cases:
        node, target = random.choice(network.nodes), random.choice(network.variables)
        do = {node.name: random.choice(node.states)}
        assert network.query(target, do=do) == oracle.posterior(
            oracle.weights(network, {}, do), target
        )


def test_rows_with_gaps(cases, exact):
    for network, _, _, random in cases[:60]:
        rows = [
            {n: random.choice([s, None]) for n, s in row.items()} for row in network.sample(5, 0)
        ]
        target = random.choice(network.variables)
        for row, found in zip(rows, network.query_rows(target, rows, exact=exact), strict=True):
            worlds = oracle.weights(network, {name: state for name, state in row.items() if state})
            assert list(found) == same(list(oracle.posterior(worlds, target).values()), exact)


@pytest.mark.parametrize("plain_seconds", [-1, math.inf])
def test_rows_in_little_memory_are_right_or_refused(cases, plain_seconds, monkeypatch):
    monkeypatch.setattr(kernel, "PLAIN_SECONDS", plain_seconds)
    answered = 0
    for network, _, _, random in cases[:80]:
        cramped = bayesnet.Network(network.nodes, memory=20 * 8 / 2**30)
        rows = [
            {n: random.choice([s, s, None]) for n, s in row.items()} for row in network.sample(4, 0)
        ]
        target = random.choice(network.variables)
        with suppress(LimitError):
            for row, found in zip(rows, cramped.query_rows(target, rows), strict=True):
                worlds = oracle.weights(network, {n: state for n, state in row.items() if state})
                assert list(found) == same(list(oracle.posterior(worlds, target).values()), False)
            answered += 1
    assert 20 < answered < 80


def test_impossible_evidence_names_a_minimal_conflict(every_case, exact):
    impossible = [case for case in every_case if not oracle.total(case[2])]
    assert len(impossible) > 10
    for network, given, _, _ in impossible:
        assert network.probability(given, exact=exact) == 0
        for name in network:
            with pytest.raises(ImpossibleEvidenceError) as caught:
                network.query(name, given, exact=exact)
        conflict = caught.value.conflict
        assert not oracle.total(oracle.weights(network, conflict))
        for fewer in combinations(conflict.items(), len(conflict) - 1):
            assert oracle.total(oracle.weights(network, dict(fewer)))
        for ask in (network.marginals, network.mpe):
            with pytest.raises(ImpossibleEvidenceError):
                ask(given, exact=exact)


def test_advice_is_mutual_information(cases):
    def entropy(*names):
        return -sum(p * math.log2(p) for p in oracle.posterior(worlds, *names).values() if p)

    for network, given, worlds, random in cases[:80]:  # noqa: B007
        target = random.choice(network.variables)
        gains = network.ask(target, given).gains
        others = [n for n in network if n != target and not isinstance(given.get(n), str)]
        expected = {n: entropy(target) + entropy(n) - entropy(target, n) for n in others}
        assert gains == pytest.approx(expected, abs=1e-9)
        assert list(gains.values()) == sorted(gains.values(), reverse=True)


@pytest.mark.parametrize("method", ["likelihood-weighting", "gibbs"])
def test_estimates_are_as_close_as_their_errors_say(cases, method):
    misses = []
    for seed, (network, given, worlds, _) in enumerate(cases[:50]):
        for name, found in network.marginals(given, method=method, samples=3000, seed=seed).items():
            for state, p in oracle.posterior(worlds, name).items():
                assert abs(found[state] - p) <= 5 * found.errors[state] + 1e-12 < 0.5
                misses += [abs(found[state] - p) / found.errors[state]] if 0.05 < p < 0.95 else []
    assert 0.3 < np.mean(misses) < 1.1  # 0.8 for a normal variable


def test_forward_samples_follow_the_joint_distribution(cases):
    for network, *_ in cases[:40]:
        counts = network.sample(20_000, seed=1).to_frame().value_counts()
        for world, p in oracle.weights(network, {}):
            seen = counts.get(tuple(world.values()), 0)
            assert abs(seen - 20_000 * p) <= 6 * math.sqrt(20_000 * p)
    assert list(network.sample(9, seed=2)) == list(network.sample(9, seed=2))


def test_the_working_ends_at_the_answer(cases):
    for network, given, worlds, random in cases[:80]:
        name = random.choice(network.variables)
        answer = network.query(name, given)
        if len(network.states[name]) > 1 and not isinstance(given.get(name), str):
            *_, last = answer.steps()
            assert list(last.product / last.result) == list(oracle.posterior(worlds, name).values())
        assert "Variable elimination" in answer.explain()
        assert "Variable elimination" in network.mpe(given).explain()
        assert "Enumeration" in network.query(name, given, method="enumeration").explain()


def test_d_separation_and_its_reasons(cases):
    for network, _, _, random in cases:
        for _ in range(5 * (len(network) > 2)):
            x, y, *given = random.sample(network.variables, random.randint(2, len(network)))
            found, dag = network.independent(x, y, given), network.graph
            assert bool(found) == nx.is_d_separator(dag, {x}, {y}, set(given))

            def blocks(a, b, c, dag=dag, given=given):
                if dag.has_edge(a, b) and dag.has_edge(c, b):
                    return not {b, *nx.descendants(dag, b)} & set(given)
                return b in given

            if path := found.open_path:
                assert (path[0], path[-1]) == (x, y)
                assert nx.is_simple_path(dag.to_undirected(), path)
                assert not any(map(blocks, path, path[1:], path[2:]))
            for path, blocker in found.blocked_paths.items():
                assert blocks(*path[path.index(blocker) - 1 :][:3])
            assert x in str(found)


def test_blankets_local_statements_and_junction_trees(cases):
    for network, *_ in cases:
        dag, tree = network.graph, network.junction_tree()
        for name in network:
            assert set(network.markov_blanket(name)) == set(nx.moral_graph(dag)[name])
            local = network.local_markov(name)
            assert nx.is_d_separator(dag, {name}, set(local.independent_of), set(local.given))
            assert nx.is_connected(tree.graph.subgraph(c for c in tree.cliques if name in c))
            assert any({name, *dag.pred[name]} <= set(clique) for clique in tree.cliques)
        assert nx.is_forest(tree.graph)
        assert not any(
            set(a) <= set(b) or set(b) <= set(a) for a, b in combinations(tree.cliques, 2)
        )


def test_wide_buckets_against_einsum(exact):
    """Networks this dense send messages through siblings, which the small ones never do."""
    rerouted = 0
    for seed in range(6):
        random, numbers = Random(seed), np.random.default_rng(seed)
        families = [[*random.sample(range(n), min(n, random.choice([1, 4]))), n] for n in range(10)]
        tables = [numbers.dirichlet([1, 1, 1], (3,) * (len(f) - 1)) for f in families]
        nodes = [
            bayesnet.Node(f[-1], ["a", "b", "c"], t, f[:-1])
            for f, t in zip(families, tables, strict=True)
        ]
        joint = np.einsum(*chain(*zip(tables, families, strict=True)), range(10))[..., 0]
        network, given = bayesnet.Network(nodes), {9: "a"}
        marginals, joint = network.marginals(given, exact=exact), joint / joint.sum()
        for n in range(9):
            assert marginals[n].table.astype(float) == pytest.approx(
                np.einsum(joint, range(9), [n])
            )
        some = random.sample(range(9), 3)
        expected = np.einsum(joint, range(9), some)
        assert network.query(some, given, exact=exact).table.astype(float) == pytest.approx(
            expected
        )
        assert network.mpe(given, some, exact=exact).probability == pytest.approx(expected.max())
        assert network.mpe(given, exact=exact).probability == pytest.approx(joint.max())
        plan = network.solver.planner.whole
        rerouted += sum(
            p >= 0 and plan.order[p] != plan.scope(b)[1] for b, p in enumerate(plan.parent)
        )
    assert rerouted


def test_a_batch_shared_among_threads():
    network = bayesnet.example("asia")
    rows = [
        {"xray": r["xray"], "smoke": r["smoke"] if n % 3 else None}
        for n, r in enumerate(network.sample(700, 0))
    ]
    expected = np.array([network.query("lung", row).table for row in rows])
    assert network.query_rows("lung", rows) == pytest.approx(expected)


def test_threads_get_the_answers_that_one_thread_gets(exact):
    rows = [
        {"xray": row["xray"], "dysp": row["dysp"]}
        for row in bayesnet.example("asia").sample(200, 0)
    ]
    alone, shared = bayesnet.example("asia"), bayesnet.example("asia")
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(shared.marginals, rows)) == list(map(alone.marginals, rows))


@pytest.mark.parametrize(
    "name",
    [
        *("alarm", "andes", "asia", "cancer", "earthquake", "hepar2", "insurance", "link"),
        *("munin", "munin1", "pathfinder", "pigs", "sachs", "survey", "win95pts"),
    ],
)
def test_against_pyagrum(name, shared, tmp_path):
    gum = pytest.importorskip("pyagrum")
    (path,) = (shared / "networks").glob(f"{name}.bif*")
    network, random = bayesnet.read(path), Random(0)
    (tmp_path / "a.bif").write_bytes(read_bytes(path))
    engine = gum.VariableElimination(theirs := gum.loadBN(str(tmp_path / "a.bif")))
    for row in network.sample(2, seed=0):
        given = {n: row[n] for n in random.sample(network.variables, min(6, len(network) // 2))}
        marginals = network.marginals(given)
        engine.setEvidence({n: theirs[n].labels().index(state) for n, state in given.items()})
        for target in random.sample(network.variables, 4):
            engine.setTargets({target})
            expected = pytest.approx(engine.posterior(target).toarray(), abs=2e-6)
            assert marginals[target].table == expected
            assert network.query(target, given).table == expected
            assert network.query_rows(target, [given])[0] == expected
