"""Whatever `conceptlab fit` runs can be named to `compare`, to a wrapper or to `bias`."""

from importlib.metadata import entry_points


def test_every_learner_under_fit_has_a_function():
    commands, functions = (
        entry_points(group=f"conceptlab.{group}").names for group in ("learners", "functions")
    )
    assert commands <= functions
