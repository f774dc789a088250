"""The books' derivations and problems. The first line of each file says what it is."""

from pathlib import Path

from conceptlab.core.examples import Catalogue, Example


def _catalogue(kind: str, suffix: str) -> Catalogue:
    paths = sorted(Path(__file__).with_name("data").glob(f"*.{suffix}"), key=lambda p: p.stem)
    titles = (path.read_text("utf-8").partition("\n")[0].strip("# .") for path in paths)
    return Catalogue(kind, tuple(map(Example, (path.stem for path in paths), titles, paths)))


DERIVATIONS = _catalogue("derivations", "claim")
PROBLEMS = _catalogue("problems", "problem")
EXAMPLES = Catalogue("derivations and problems", DERIVATIONS.examples + PROBLEMS.examples)
