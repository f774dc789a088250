"""Every example in the README and the manual, run in order in an empty folder."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from conceptlab.core.status import DONE, REFUTED

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("```(console|pycon)", page.read_text("utf-8"))
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, file, body in re.findall(
        r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    ):
        if file:
            Path(file).write_text(body, "utf-8")
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "console":
            for example in re.split(r"^\$ conceptlab ", body, flags=re.M)[1:]:
                command, _, expected = example.partition("\n")
                result = run(*shlex.split(command))
                assert result.exit_code in (DONE, REFUTED), result.stderr
                pattern = expected.replace("...\n", "...")
                assert doctest.OutputChecker().check_output(
                    pattern, result.stdout, doctest.ELLIPSIS
                ), result.stdout
