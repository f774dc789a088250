"""Every command's --help has an example, which runs as pasted into an empty folder."""

import re
import shlex
from pathlib import Path

import click
import pytest

from conceptlab.cli.main import conceptlab
from conceptlab.core import kernel
from conceptlab.core.status import DONE, REFUTED


def paths_under(command, path=()):
    yield path
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from paths_under(command.get_command(context, name), (*path, name))


def examples_in(help_text):
    paragraph = re.search(r"^ *Examples?:\s+(.+?)\n(\n|\Z)", help_text, re.M | re.S)
    assert paragraph, "the help has no example"
    return [shlex.split(line) for line in paragraph[1].replace("\\\n", " ").splitlines()]


@pytest.mark.parametrize("path", list(paths_under(conceptlab)), ids=" ".join)
def test_the_help_has_an_example_that_runs(path, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kernel, "_plain_seconds_used", 0)  # as in a process of its own
    monkeypatch.setattr(kernel, "PLAIN_SECONDS", kernel.ONE_JOB_SECONDS)
    examples = examples_in(run(*path, "--help").stdout)
    assert ("conceptlab", *path) in [tuple(words[: len(path) + 1]) for words in examples]
    for words in examples:
        match words:
            case ["echo", *text, ">" | ">>", name]:
                with Path(name).open("a", encoding="utf-8") as file:
                    print(*text, file=file)
            case _:
                assert words[0] == "conceptlab"
                result = run(*words[1:])
                assert result.exit_code in (DONE, REFUTED), result.stderr
                assert result.output
