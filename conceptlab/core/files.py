"""Reading bytes and text from a path, and writing a file whole or not at all."""

import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG, S_IWUSR
from typing import IO, Any

from conceptlab.core.decoding import decode, detect_encoding
from conceptlab.core.errors import ConceptLabError, FileError, LimitError

PathLike = str | os.PathLike[str]
MAX_BYTES = 2**31
GZIP_MARK = b"\x1f\x8b"
_CHUNK_BYTES = 2**20

_arguments: list[str] = []
_drafts: set[Path] = set()


def read_bytes(source: PathLike | IO[Any]) -> bytes:
    """Read a path, an open file or `-` for standard input, and undo gzip."""
    with _explaining(f"Cannot read {source}"):
        if isinstance(source, str | os.PathLike) and source != "-":
            path = _expanded(source)
            check_size(size := path.stat().st_size)
            with path.open("rb") as file:
                data = file.read() if size else _read_limited(file)  # a pipe has no size
        else:
            data = _read_limited(sys.stdin.buffer if isinstance(source, str) else source)
        if data.startswith(GZIP_MARK):
            import gzip

            return _read_limited(gzip.GzipFile(fileobj=io.BytesIO(data)))
        return data


def read_text(source: PathLike | IO[Any], encoding: str | None = None) -> str:
    """As `read_bytes`, in the encoding that is given or else evident."""
    data = read_bytes(source)
    return decode(data, encoding or detect_encoding(data))


def _read_limited(file: Any) -> bytes:
    """In chunks, since `read(n)` sets n bytes aside however few there are."""
    data = io.BytesIO()
    while chunk := file.read(_CHUNK_BYTES):
        data.write(chunk.encode() if isinstance(chunk, str) else chunk)
        check_size(data.tell())
        if len(chunk) < _CHUNK_BYTES and getattr(file, "isatty", bool)():
            break  # a terminal says only once that its input has ended
    return data.getvalue()


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"The file holds more than {MAX_BYTES >> 30} GiB. Use a part of it.")


def write_file(path: PathLike, data: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step, so that a failure leaves the old one untouched."""
    chunks = [data] if isinstance(data, bytes) else data
    check_output(path)
    with _explaining(f"Cannot write {path}"):
        if (old := _status(path)) is not None and not S_ISREG(old.st_mode):
            with _expanded(path).open("wb") as file:  # a pipe or a device, which must stay one
                file.writelines(chunks)
            return
        final = Path(os.path.realpath(_expanded(path)))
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
    old = _status(path)
    if old is None:
        if not exists(folder := _expanded(path).parent):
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
    others = filter(None, [*map(_status, _arguments), _status(0), _status(1)])
    return sum(os.path.samestat(status, other) for other in others)


def _status(file: PathLike | int) -> os.stat_result | None:
    try:
        return os.fstat(file) if isinstance(file, int) else _expanded(file).stat()
    except (OSError, ValueError):
        return None


def _place(path: PathLike) -> str | None:
    try:
        return os.path.normcase(os.path.realpath(_expanded(path)))
    except (OSError, ValueError):
        return None


def _expanded(path: PathLike) -> Path:
    """pathlib's own expansion fails on a name such as ~$book.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def exists(path: PathLike) -> bool:
    return path == "-" or _status(path) is not None


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Start every error with the name of the file that caused it, if that has one."""
    try:
        yield
    except ConceptLabError as error:
        if name and f"Cannot read {name}" not in str(error):
            error.args = (f"{name}: {error}",)
        raise


@contextmanager
def _explaining(failure: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, zlib.error) as error:
        # On Windows this is what a file that is open in a spreadsheet gives.
        advice = " If it is open in another program, close it." * isinstance(error, PermissionError)
        cause = getattr(error, "strerror", None) or error
        raise FileError(f"{failure}: {cause}.{advice}") from None
