import os
from random import Random

import numpy as np
import pytest
from concept_lists import LANGUAGES, Case, greatest, least

import conceptlab
from conceptlab.concepts.language_space import LanguageSpace
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.languages.engines.engine import Engine
from conceptlab.concepts.training import Examples
from conceptlab.core.budget import Deadline

SEEDS = range(int(os.environ.get("SEEDS", 12)))
every_language = pytest.mark.parametrize("language", LANGUAGES)


def cases(language):
    return (Case.random(language, Random(f"{language} {seed}")) for seed in SEEDS)


def space_of(case, tolerate=0):
    """Even plain conjunctions go through the general engine here."""
    problem = Problem(Examples.read(case.table), Choice.of(**case.options))
    return LanguageSpace(problem, tolerate, 60)


def verdict_of(labels):
    """From each member's set of labels, by the manual's definitions."""
    if {True} in labels and {False} in labels:
        return "split"
    if {True, False} in labels:
        return "unsure"
    return "none" if not labels else "positive" if labels[0] == {True} else "negative"


def check_votes(case, space, members):
    instances = [*case.instances, (*case.instances[-1][:-1], None)]
    if case.blank and len(case.domains) == 1:
        instances.pop()
    asked = [dict(zip(space.universe.names, case.as_written(x), strict=True)) for x in instances]
    codes = space.engine.locate(space.instances(asked))
    verdicts = [*space.verdicts(codes[:, :-1]), *space.verdicts(codes[:, -1:])]
    assert verdicts == space.verdicts(codes)
    for x, vote, verdict in zip(instances, space.classify(asked), verdicts, strict=True):
        labels = [case.labels(h, x) for h in members]
        counts = [labels.count(each) for each in ({True}, {False}, {True, False})]
        assert [vote.positive, vote.negative, vote.unsure] == counts
        assert vote.verdict == verdict_of(labels)
        # Without a count, any disagreement on a row with gaps is called unsure.
        assert verdict == ("unsure" if None in x and vote.verdict == "split" else vote.verdict)


@every_language
def test_consistent_hypotheses(language):
    for case in cases(language):
        space, members = space_of(case), case.members()
        assert (bool(space), space.size) == (bool(members), len(members))
        assert case.extensions(space) == members
        assert case.extensions(space.specific) == least(members)
        assert case.extensions(space.general) == greatest(members)
        check_votes(case, space, members)
        leads = [abs(len(members) - 2 * sum(x in h for h in members)) for x in case.instances]
        if query := space.ask():
            assert abs(query.vote.positive - query.vote.negative) == min(leads)
        assert (query is None) == (len(members) < 2)


@every_language
def test_candidate_elimination_follows_every_row(language):
    for case in cases(language):
        space = space_of(case)
        for step in space.steps():
            members = case.members(rows=case.rows[: step.row])
            assert case.extensions(step.specific) == least(members)
            assert case.extensions(step.general) == greatest(members)
            assert step.size in (None, len(members))


@every_language
def test_the_protocol_alone_gives_the_boundaries_that_the_faster_searches_do(language):
    for case in cases(language):
        space = space_of(case)
        for rising, expected in ((True, least), (False, greatest)):
            for boundary in (Engine.boundary, type(space.engine).boundary):
                found = boundary(space.engine, space.rows, rising, Deadline(60))
                assert case.extensions(found) == expected(case.members())


@every_language
def test_tolerating_errors(language):
    for number, case in enumerate(cases(language)):
        tolerate = 1 + number % 3
        space, members = space_of(case, tolerate), case.members(tolerate)
        assert (bool(space), space.size) == (bool(members), len(members))
        assert case.extensions(space) == members
        check_votes(case, space, members)
        fewest = min(map(case.errors, case.concepts))
        assert (space.best.errors, case.errors(case.extension(space.best.hypothesis))) == (
            fewest,
        ) * 2


@every_language
def test_the_errors_of_the_best_are_those_of_its_predictions(language):
    for case in cases(language):
        best = space_of(case).best
        wrong = [
            number
            for number, (x, label) in enumerate(case.rows, 1)
            if label not in (None, best.hypothesis.covers(case.as_written(x)))
        ]
        assert list(best.rows) == wrong


@every_language
def test_a_hypothesis_reads_back_from_its_text(language):
    for case in cases(language):
        everything, space = space_of(case, 9), space_of(case, 1)
        for h in everything.sample(2, seed=0):
            assert (str(h) in space) == (case.errors(case.extension(h)) <= 1), str(h)


@every_language
def test_an_empty_space_is_explained_and_revived(language):
    for case in cases(language):
        x = case.instances[0]
        case.rows += [(x, True), (x, False)]
        space = space_of(case)
        rows = [case.rows[row - 1] for row in space.conflict.rows]
        assert not case.members(rows=rows)
        assert all(case.members(rows=rows[:n] + rows[n + 1 :]) for n in range(len(rows)))
        assert case.members(rows=case.rows[: space.conflict.emptied_at - 1])
        best = space.repair.best
        assert best.errors == min(map(case.errors, case.concepts))
        assert case.members(rows=[r for n, r in enumerate(case.rows, 1) if n not in best.rows])
        first, second = (case.rows[row - 1] for row in space.repair.simplest.contradiction)
        assert first[1] != second[1]


@pytest.mark.parametrize("language", [name for name in LANGUAGES if "dnf" in name])
def test_the_solver_lists_each_dnf_once(language):
    for case in cases(language):
        space, members = space_of(case), case.members()
        if len(members) < 60:
            assert case.extensions(space.engine.members(space.rows, 0, Deadline(60))) == members


@pytest.mark.parametrize("language", ["value-sets", "hierarchies", "intervals"])
def test_the_protocol_alone_lists_the_members(language):
    for case in cases(language):
        space = space_of(case)
        found = Engine.members(space.engine, space.problem.scored_rows, 1, Deadline(60))
        assert case.extensions(found) == case.members(1)


@pytest.mark.parametrize("tolerate", [0, 1])
def test_real_intervals_agree_with_a_fine_grid(tolerate):
    """Rows lie on even numbers, so the odd ones stand for all that lies between."""
    grid = list(range(-1, 8))
    for seed in SEEDS:
        random = Random(seed)
        rows = [[random.choice((0, 2, 4, 6)) for _ in "xy"] for _ in range(random.randint(3, 7))]
        rows = [["x", "y", "label"], *([x, y, 1 < x < 5 and y < 5] for x, y in rows)]
        real, finite = (
            conceptlab.version_space(rows, language="intervals", tolerate=tolerate, **options)
            for options in ({}, {"domains": {"x": grid, "y": grid}})
        )
        asked = [{"x": x, "y": y} for x in grid for y in grid]
        assert [v.verdict for v in real.classify(asked)] == [
            v.verdict for v in finite.classify(asked)
        ]
        for name in ("specific", "general") if not tolerate and any(r[2] for r in rows[1:]) else ():
            assert _covered(real, name, asked) == _covered(finite, name, asked)


def _covered(space, boundary, asked):
    codes = space.engine.locate(space.instances(asked))
    return {tuple(np.flatnonzero(h.covered(codes))) for h in getattr(space, boundary)}
