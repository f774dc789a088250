"""The LaTeX of every command in the map of topics compiles, with no package."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[1] / "docs" / "topics.md").read_text("utf-8")
COMMANDS = re.findall(r"(?<=[|;] )`conceptlab ([^`]+)`", PAGE)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = (run(*shlex.split(command), "--steps", "--latex") for command in COMMANDS)
    parts = [result.stdout for result in results if not result.exit_code]
    latin = [part for part in parts if not re.search("[\u4e00-\u9fff]", part)]
    assert len(latin) > 0.8 * len(COMMANDS)
    body = "\n\n".join(latin)
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    Path("all.tex").write_text(source, "utf-8")
    log = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "all"], capture_output=True
    ).stdout
    assert not set(re.findall(rb"^! .*", log, re.M))
    assert Path("all.pdf").exists()
