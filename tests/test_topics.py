"""Every entry in the map of the books' topics runs."""

import re
import shlex
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[1] / "docs" / "topics.md").read_text("utf-8")
IMPORTS = "\n".join(re.findall(r"^>>> (.*)", PAGE, re.M))
ENTRIES = re.findall(r"(?<=[|;] )`([^`]+)`", PAGE)


@pytest.mark.parametrize("entry", ENTRIES)
def test_an_entry_runs(entry, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if entry.startswith("conceptlab "):
        result = run(*shlex.split(entry)[1:])
        assert result.exit_code == 0 and result.stdout, result.stderr
    else:
        exec(f"{IMPORTS}\nanswer = {entry}", names := {})
        assert names["answer"] is not None or any(tmp_path.iterdir())


def test_every_topic_of_the_notes_has_a_line(shared):
    def counts(text, line):
        return [len(re.findall(line, part, re.M)) for part in text.split("\n## ")[1:-1]]

    notes = (shared / "textbook" / "topics.md").read_text("utf-8")
    assert counts(PAGE, r"^\|.*`") == counts(notes, "^- ")
