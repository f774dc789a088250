"""Whether a study is of classes or of numbers, where its learners or its measure say so."""

from collections.abc import Iterable
from typing import Any

from conceptlab.learning import foreign
from conceptlab.learning.learner import Learner

OF_NUMBERS = ("mse", "mae")
# By their functions' names. The other learners do either task.
_ONLY = {
    "regress": "least_squares ridge log_linear",
    "classify": "id3 c45 c45rules id4 id5r iti naive_bayes tan network_classifier logistic lda "
    "kernel_lda perceptron one_vs_one one_vs_rest ecoc undersample easy_ensemble smote "
    "threshold_moving sequential_covering space_classifier",
}
_TASKS = {name: task for task, names in _ONLY.items() for name in names.split()}


def implied_task(learners: Iterable[Learner], options: dict[str, Any]) -> str | None:
    """None if nothing implies one, or if they disagree."""
    tasks = list(map(_task_of, learners))
    if (measure := options.get("measure")) is not None:
        tasks.append("regress" if measure in OF_NUMBERS else "classify")
    found = [task for task in ("classify", "regress") if task in tasks]
    return found[0] if len(found) == 1 else None


def _task_of(learner: Learner) -> Any:
    if isinstance(tuned := getattr(learner.function, "learner", None), Learner):
        return _task_of(tuned)
    name = getattr(learner.function, "__name__", "")
    return learner.options.get("task") or _TASKS.get(name) or foreign.task_of(learner.function)
