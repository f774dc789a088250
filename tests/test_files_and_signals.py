"""No output replaces an input or is left half written, and no ending prints a traceback."""

import os
import signal
import subprocess
import sys

import pytest

import conceptlab
from conceptlab.core.outputs import write_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, links or devices")


@pytest.fixture
def folder(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    for name in ("rows.csv", "rows.svg", "rows.py"):
        (tmp_path / name).write_text(run("examples", "playtennis").stdout)
    run("tree", "playtennis", "--save", "tree.json")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "predict tree.json rows.csv --save ./rows.csv",
        "predict tree.json playtennis --losses rows.csv --save=rows.csv",
        "tree rows.svg --draw rows.svg",
        "tree rows.py --export rows.py",
        "tree tree.json --save tree.json",
        "space playtennis --classify rows.svg --draw rows.svg",
        "tree watermelon-3.0a --draw new.svg --plot ./new.svg",
        "tree tree.json --save=~/tree.json",
    ],
)
def test_a_file_that_is_named_twice_is_not_written(command, folder, run, monkeypatch):
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(folder))
    before, result = contents(folder), run(*command.split())
    assert result.exit_code == 2 and "would replace the input" in result.output
    assert contents(folder) == before


@posix_only
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_a_link_is_the_same_file(link, folder, run):
    getattr(folder / "link.csv", link)("rows.csv")
    assert "would replace" in run("predict", "tree.json", "rows.csv", "--save", "link.csv").output


def test_a_program_may_save_a_model_where_it_was(folder):
    conceptlab.load("tree.json").save("tree.json")
    assert conceptlab.load("tree.json").classes == ["No", "Yes"]


def test_outputs_that_cannot_be_written_are_refused_before_the_work(folder, run):
    (folder / "tree.json").chmod(0o444)
    for name, words in (("tree.json", "read-only"), ("absent/tree.json", "no folder absent")):
        output = run("tree", "playtennis", "--save", name).output
        assert words in output and "Read playtennis" not in output


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file(failure, folder):
    def chunks():
        yield b"half"
        raise failure

    before = contents(folder)
    with pytest.raises((conceptlab.ConceptLabError, KeyboardInterrupt)):
        write_file("rows.csv", chunks())
    assert contents(folder) == before


@posix_only
def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"a,b\n")
        assert reader.read() == b"a,b\n" and pipe.is_fifo()


# Like a callback from C, this loop drops the exception; and it is in the middle of a file.
STUBBORN = """
import signal, time
from conceptlab.core.outputs import write_file
from conceptlab.core.interrupts import end_on_interrupt

def chunks():
    while True:
        try:
            print(flush=True)
            time.sleep(60)
        except KeyboardInterrupt:
            pass
    yield

signal.signal(signal.SIGINT, signal.default_int_handler)
end_on_interrupt()
write_file("out.csv", chunks())
"""


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_even_a_loop_that_ignores_it(number, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", STUBBORN], cwd=tmp_path, **pipes) as process:
        try:
            process.stdout.readline()
            assert len(contents(tmp_path)) == 1
            process.send_signal(number)
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert (process.returncode, errors, contents(tmp_path)) == (130, b"", {})


def command(*arguments, stdout=subprocess.PIPE, **variables):
    return subprocess.run(
        [sys.executable, "-m", "conceptlab", *arguments],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | variables,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_told_once():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        ended = command("examples", "xor", stdout=full)
    assert (ended.returncode, ended.stderr) == (2, b"Error: No space left on device.\n")


@posix_only
def test_a_closed_pipe_is_not_told():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        ended = command("examples", "xor", stdout=pipe)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_a_narrow_terminal_gets_stand_ins_and_a_file_gets_utf_8(folder):
    assert b"alpha" in command("svm", "lihang-points", PYTHONIOENCODING="cp1252").stdout
    (folder / "tree.json").write_bytes(
        (folder / "tree.json").read_bytes().replace(b'"No"', '"否"'.encode())
    )
    rows = command("predict", "tree.json", "rows.csv", PYTHONIOENCODING="cp437").stdout
    assert rows.decode().split()[:4] == ["PlayTennis", "否", "否", "Yes"]
