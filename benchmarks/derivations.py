"""Checking steps and deriving duals. No other tool does these jobs, so there is no peer."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import quantiles
from time import perf_counter

from benchmarks.race import Race, in_a_process
from conceptlab.symbolic import dual, verify
from conceptlab.symbolic.examples import PROBLEMS

STEPS = Path(__file__).parents[1] / "tests" / "symbolic" / "steps"


def textbook_steps() -> Race:
    lines = [line for path in STEPS.glob("*.txt") for line in path.read_text("utf-8").splitlines()]
    steps = [line.split(" ", 1) for line in lines if not line.startswith("#")]
    times: list[float] = []

    def verdicts() -> list[str]:
        found = []
        times.clear()
        for _, text in steps:
            start = perf_counter()
            found.append(verify(text).verdict)
            times.append(1000 * (perf_counter() - start))
        return found

    def spread() -> str:
        tenths = quantiles(times, n=10)
        return (
            f"for {len(times)}; a step's median {tenths[4]:.0f} ms, "
            f"90th percentile {tenths[8]:.0f} ms, most {max(times):.0f} ms"
        )

    expected = ["proved" if truth == "true" else "refuted" for truth, _ in steps]
    return Race(verdicts, expected=expected, target="100 ms a step", note=spread)


def derivation(name: str) -> Race:
    return Race(lambda: dual(name).is_settled, expected=True, target="1 s")


def command() -> Race:
    arguments = ("-m", "conceptlab", "derive", "svm-soft-margin")
    return Race(lambda: "all proved" in in_a_process(*arguments), expected=True)


def races(_: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    yield "verify: textbook steps", textbook_steps
    for example in PROBLEMS.examples:
        yield f"derive: {example.name}", partial(derivation, example.name)
    yield "derive: svm-soft-margin, as a command", command
