"""Saving any model as versioned JSON, and opening it again. No code is ever stored or run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike, read_bytes
from conceptlab.core.outputs import check_output, write_file

FORMAT, VERSION = "conceptlab model", 1
State = dict[str, Any]


def save_state(path: PathLike, kind: str, state: State) -> None:
    check_model_name(path)
    document = {"format": FORMAT, "version": VERSION, "kind": kind, **state}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    write_file(path, text.encode(errors="backslashreplace") + b"\n")


def is_model_name(path: PathLike) -> bool:
    return str(path).lower().endswith(".json")


def check_model_name(path: PathLike) -> None:
    if not is_model_name(path):
        raise FileError(f"Cannot save a model as {path}. End the name with .json.")
    check_output(path)


def load_state(path: PathLike) -> State:
    try:
        state = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"{path} is not a saved model, or is cut short ({error}). Models are made with --save."
        ) from None
    if not isinstance(state, dict) or state.get("format") != FORMAT:
        raise FileError(f"{path} is not a saved model. Models are made with --save, not --json.")
    if state.get("version") != VERSION:
        raise FileError(
            f"{path} has format version {state.get('version')!r}, and this conceptlab reads "
            f"version {VERSION}. Upgrade conceptlab."
        )
    return state


@contextmanager
def reporting_damage(path: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong in making sense of a state into one error."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise FileError(f"The model {path} is damaged: {detail}. Save it again.") from None


def require(condition: object, otherwise: str) -> None:
    if not np.all(condition):  # type: ignore[call-overload]
        raise ValueError(otherwise)


def saved_text(value: Any) -> str:
    require(isinstance(value, str), f"{value!r} is not text")
    return str(value)


def saved_texts(values: Any) -> tuple[str, ...]:
    require(isinstance(values, list) and set(map(type, values)) <= {str}, "a list is not of text")
    return tuple(values)


def saved_numbers(values: Any, *shape: int) -> NDArray[np.float64]:
    numbers = np.array(values, np.float64)
    require(numbers.shape == shape, "a list has the wrong length")
    require(np.isfinite(numbers), "a number is not finite")
    return numbers


def saved_places(values: Any, length: int, low: int, high: Any) -> NDArray[np.int32]:
    """Whole numbers from `low` to below `high`. Kernels trust them, so they are checked."""
    numbers = saved_numbers(values, length)
    require((numbers % 1 == 0) & (low <= numbers) & (numbers < high), "a position is out of range")
    return numbers.astype(np.int32)
