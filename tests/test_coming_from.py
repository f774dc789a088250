"""Every conceptlab entry in the tables for users of other libraries runs, in order."""

import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[1] / "docs" / "coming-from.md").read_text("utf-8")


def test_the_entries_run(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"^>>> (.*)", PAGE, re.M)), names := {})
    cells = re.findall(r"\| (`[^|]+`) \|$", PAGE, re.M)
    assert len(cells) == len(re.findall(r"^\|.*`", PAGE, re.M))
    for entry in re.findall("`(.*?)`", " ".join(cells)):
        if entry.startswith("conceptlab "):
            result = run(*shlex.split(entry)[1:])
            assert result.exit_code == 0 and result.stdout, (entry, result.stderr)
        else:
            exec(entry, names)
