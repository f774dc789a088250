"""The tree algorithms, and how they differ outside their own growers."""

from typing import NamedTuple


class Algorithm(NamedTuple):
    """One that `forgets` throws rows away, and one that `fills_gaps` does so unasked.

    A search `proves` something of its tree, if it ends in time.
    """

    title: str
    family: str = "greedy"
    is_binary: bool = False
    forgets: bool = False
    fills_gaps: bool = False
    proves: str = ""


BY_NAME = {
    "id3": Algorithm("ID3"),
    "c45": Algorithm("C4.5"),
    "cart": Algorithm("CART", is_binary=True),
    "oc1": Algorithm("OC1", "oblique", is_binary=True, fills_gaps=True),
    "least-squares": Algorithm("Least-squares", "oblique", is_binary=True, fills_gaps=True),
    "perceptron": Algorithm("Perceptron", "oblique", is_binary=True, fills_gaps=True),
    "id4": Algorithm("ID4", "incremental", forgets=True),
    "id5r": Algorithm("ID5R", "incremental"),
    "iti": Algorithm("ITI", "incremental", is_binary=True),
    "smallest": Algorithm("Smallest", "searched", proves="the fewest tests"),
    "optimal": Algorithm(
        "Most accurate",
        "searched",
        proves="the fewest errors within its depth, and then the fewest tests",
    ),
}


def _family(*families: str) -> tuple[str, ...]:
    return tuple(name for name, algorithm in BY_NAME.items() if algorithm.family in families)


OBLIQUE, INCREMENTAL, SEARCHED = _family("oblique"), _family("incremental"), _family("searched")
TOP_DOWN = _family("greedy", "oblique")
