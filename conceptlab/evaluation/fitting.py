"""Training one learner on one split, and taking its answers in the whole table's class numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import ConceptLabError, OptionError
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.table import Floats, Table
from conceptlab.evaluation import inputs
from conceptlab.evaluation.dataset import Dataset
from conceptlab.evaluation.splits import Split
from conceptlab.learning.learner import Learner

HOW_TO_GIVE_FLAGS = "a learner's own flags follow its name, as in svm:scale:C=10"


class LearnerError(ConceptLabError):
    """A learner failed on a split, so it has no honest score."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """For each test row, its answer and any score, which is higher for `Dataset.scored`.

    `chosen` is the setting that tuning chose on the training rows.
    """

    answers: NDArray[Any]
    scores: Floats | None
    notes: tuple[str, ...]
    chosen: str | None


def attempt(learner: Learner, data: Dataset, split: Split, with_scores: bool) -> Outcome:
    training, test = data.parts(split.train, split.test)
    in_hand, tune, tuning = split.train, getattr(learner.function, "tuning", None), None
    try:
        tuning = tune(training) if tune else None
        model = learner(training) if tuning is None else tuning.model
        in_hand = split.test
        if hasattr(model, "schema") and hasattr(model, "answers"):
            answers, scores = _of_model(model, data, test, with_scores)
        else:
            answers, scores = _of_predictor(model, data, test), None
        inputs.check_paired(answers, test, "predictions and test rows")
    except MemoryError:
        raise
    except Exception as error:  # a user's learner may raise anything
        reason = _reason(error, data.rows.numbers[in_hand])
        stage = ", while tuning on its training rows" if tune and tuning is None else ""
        raise LearnerError(
            f"{learner.name} failed on {split.name} of {data.table.name}{stage}. {reason}"
        ) from error
    chosen = None if tuning is None else tuning.winner.name
    return Outcome(answers, scores, tuple(getattr(model, "notes", ())), chosen)


def _reason(error: Exception, numbers: NDArray[Any]) -> str:
    """A learner counts only the rows that it was given, so their numbers are put right."""
    text = shortened(" ".join(str(error).split()), 600)
    if not isinstance(error, ConceptLabError):
        return f"{type(error).__name__}: {text}"

    if " --" in text:
        text += f" Here {HOW_TO_GIVE_FLAGS}."

    def in_table(match: re.Match[str]) -> str:
        place = int(match[0]) - 1
        return str(numbers[place]) if 0 <= place < len(numbers) else match[0]

    return re.sub(r"(?<=\b[Rr]ow )\d+", in_table, text)


def _of_model(
    model: Any, data: Dataset, test: Table, with_scores: bool
) -> tuple[NDArray[Any], Floats | None]:
    """The model numbers only the classes that it met, and perhaps in another order."""
    if bool(model.schema.classes) != bool(data.classes):
        learnt, held = ("numbers", "classes") if data.classes else ("classes", "numbers")
        raise OptionError(
            f"It learns {learnt}, but {data.rows.schema.target} holds {held}. "
            "Choose another learner, or give --task."
        )
    rows = model.schema.encoded(test)
    if not data.classes:
        return inputs.numbers_of(model.answers(rows), "the predictions"), None
    codes = _codes(model.schema.classes, data)
    answers = codes[model.answers(rows)]
    if not with_scores or data.scored is None:
        return answers, None
    return answers, _scores(model, rows, codes == data.scored, answers == data.scored)


def _scores(
    model: Any, rows: Any, is_scored: NDArray[Any], is_called: NDArray[Any]
) -> Floats | None:
    """A probability if the model has one, or else its signed distance from the boundary."""
    if (shares := model.shares(rows)) is not None:
        return inputs.numbers_of(shares[:, is_scored].sum(axis=1), "the probabilities")
    if not hasattr(model, "decision") or np.ndim(decisions := model.decision(rows)) != 1:
        return None
    distances = inputs.numbers_of(decisions, "the decisions")
    surest = np.abs(distances).argmax()  # its answer tells which class the model takes as positive
    return distances if (distances[surest] > 0) == is_called[surest] else -distances


def _of_predictor(model: Any, data: Dataset, test: Table) -> NDArray[Any]:
    if not hasattr(model, "predict"):
        raise OptionError("A learner must return something that has predict(rows).")
    if not data.classes:
        return inputs.numbers_of(model.predict(test), "the predictions")
    labels = inputs.labels_of(model.predict(test), "the predictions")
    return _codes(labels.values, data)[labels.codes]


def _codes(names: Sequence[str], data: Dataset) -> NDArray[np.intp]:
    codes = inputs.codes_among(data.classes, names)
    if codes.min() < 0:
        raise OptionError(
            f"It predicts {names[int(codes.argmin())]!r}, which is not among the classes: "
            f"{listed(data.classes)}."
        )
    return codes
