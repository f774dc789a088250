"""Opening a network from a file, or by the name of a textbook example."""

import os
from pathlib import Path
from typing import IO, Any

from bayesnet.engine.limits import DEFAULT_MEMORY
from bayesnet.formats import read_nodes
from bayesnet.network import Network
from conceptlab.core.examples import Catalogue, Example
from conceptlab.core.files import PathLike, naming_errors


def _example(name: str, source: str) -> Example:
    return Example(name, source, Path(__file__).with_name("data") / f"{name}.bif")


EXAMPLES = Catalogue(
    "networks",
    (
        _example("burglary", "Pearl; Russell and Norvig"),
        _example("sprinkler", "Russell and Norvig"),
        _example("asia", "Lauritzen and Spiegelhalter"),
        _example("lihang-boxes", "Li Hang, example 10.2, a hidden Markov model"),
    ),
)


def read(source: PathLike | IO[Any], memory: float = DEFAULT_MEMORY) -> Network:
    """Read BIF, XMLBIF, Hugin .net, GeNIe .xdsl or UAI, gzipped or not; or name an example."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    with naming_errors(name):
        found = EXAMPLES.instead_of(source)
        nodes, title = read_nodes(source if found is None else found.path)
        unnamed = title.casefold() in ("", "unknown", "unnamed", "network")
        return Network(
            nodes, (Path(name).name.partition(".")[0] or "network") if unnamed else title, memory
        )


def example(name: str) -> Network:
    """A textbook network: burglary, sprinkler, asia or lihang-boxes.

    >>> example("asia")
    <Network asia: 8 variables, 8 edges, 18 parameters>
    """
    return read(EXAMPLES[name].path)
