"""Writing a file whole or not at all, and never over another that the command names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG, S_IWUSR

from conceptlab.core.errors import FileError
from conceptlab.core.files import PathLike, exists, expanded, explaining, status_of

_arguments: list[str] = []
_drafts: set[Path] = set()


def write_file(path: PathLike, data: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step, so that a failure leaves the old one untouched."""
    chunks = [data] if isinstance(data, bytes) else data
    check_output(path)
    with explaining(f"Cannot write {path}"):
        if (old := status_of(path)) is not None and not S_ISREG(old.st_mode):
            with expanded(path).open("wb") as file:  # a pipe or a device, which must stay one
                file.writelines(chunks)
            return
        final = Path(os.path.realpath(expanded(path)))
        _drafts.add(draft := final.with_name(f".{os.urandom(6).hex()}.part"))
        try:
            with draft.open("xb") as file:
                if old is not None:
                    with suppress(OSError):  # some file systems have no permissions
                        draft.chmod(old.st_mode)
                file.writelines(chunks)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
            _drafts.remove(draft)


def discard_drafts() -> None:
    """For a process that must end in the middle of `write_file`."""
    for draft in _drafts.copy():
        with suppress(OSError):
            draft.unlink()


@contextmanager
def guarding_files(arguments: Sequence[str]) -> Iterator[None]:
    """While a command with these arguments runs, refuse to write a file that they name twice.

    An output is named once. If it is named again it is also an input, or another output.
    """
    _arguments[:] = (a.split("=", 1)[-1] if a.startswith("--") else a for a in arguments)
    try:
        yield
    finally:
        _arguments.clear()


def check_output(path: PathLike) -> None:
    """Refuse a file that cannot or must not be written. Called early, it saves the wait."""
    if not isinstance(path, str | os.PathLike):
        raise FileError(f"Cannot write to {type(path).__name__}. Give the file's path.")
    old = status_of(path)
    if old is None:
        if not exists(folder := expanded(path).parent):
            raise FileError(f"Cannot write {path}: there is no folder {folder}. Make it first.")
    elif not S_ISREG(old.st_mode):
        return
    elif not old.st_mode & S_IWUSR:
        raise FileError(f"Cannot write {path}: it is read-only. Choose another name.")
    if _arguments and _uses(path, old) > 1:
        raise FileError(
            f"Writing {path} would replace the input, or another output. Choose another name."
        )


def _uses(path: PathLike, status: os.stat_result | None) -> int:
    """How many of the command's arguments, and its standard input and output, are this file."""
    if status is None:
        return list(map(_place, _arguments)).count(_place(path))
    others = filter(None, [*map(status_of, _arguments), status_of(0), status_of(1)])
    return sum(os.path.samestat(status, other) for other in others)


def _place(path: PathLike) -> str | None:
    try:
        return os.path.normcase(os.path.realpath(expanded(path)))
    except (OSError, ValueError):
        return None
