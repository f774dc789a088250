"""Packages and commands import only what they use, and every public name is still there."""

import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules

import pytest

PACKAGES = ["conceptlab", "conceptlab.symbolic", "bayesnet", "trees"]


def imported_by(code):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {code}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    return set(done.stdout.decode().splitlines()[-1].split())


@pytest.mark.parametrize("package", [*map(import_module, PACKAGES)], ids=PACKAGES)
def test_every_public_name_is_found(package):
    assert not [name for name in package.__all__ if not hasattr(package, name)]
    assert set(package.__all__) <= set(dir(package))
    assert not hasattr(package, "no_such_name")
    # Importing a module of the same name would hide it.
    assert not {module.name for module in iter_modules(package.__path__)} & set(package.__all__)


def test_a_module_of_a_package_is_found_without_an_import():
    assert "conceptlab.bias" in imported_by("import conceptlab; conceptlab.bias.entails")


@pytest.mark.parametrize(
    ("code", "unused"),
    [
        ("import conceptlab", {"numpy", "click"}),
        ("import bayesnet, trees", {"conceptlab.concepts", "click", "numba", "scipy", "polars"}),
        ("from conceptlab.cli.main import main", {"numpy"}),
    ],
)
def test_imports_are_lean(code, unused):
    assert not imported_by(code) & unused
