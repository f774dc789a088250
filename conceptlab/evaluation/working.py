"""The splits, and what each learner did on them, as blocks."""

from collections.abc import Iterator, Sequence

from conceptlab.evaluation.trials import Trial
from conceptlab.evaluation.wording import MOST_LISTED, figure
from conceptlab.show.document import Block, Grid, Heading, abridged

_MOST_ROWS_NAMED = 12


def split_blocks(trials: Sequence[Trial]) -> Iterator[Block]:
    design = trials[0].design
    names_rows = all(len(split.test) <= _MOST_ROWS_NAMED for split in design.splits)
    rows = []
    for place, split in enumerate(design.splits[:MOST_LISTED]):
        numbers = design.data.rows.numbers[split.test]
        test = ", ".join(map(str, numbers)) if names_rows else f"{len(numbers):,} rows"
        scores = [figure(trial.scores[place]) for trial in trials]
        rows.append([split.name, f"{split.training_rows:,} rows", test, *scores])
    yield Heading(f"The {design.measure.name} on each split")
    header = ["split", "trained on", "tested on", *(trial.name for trial in trials)]
    yield from abridged(Grid(rows, header), len(design.splits))
