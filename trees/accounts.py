"""What a grower hands back beside the nodes."""

from typing import NamedTuple, Protocol

from conceptlab.show.document import Block
from trees.combinations import Combination
from trees.nodes import Nodes


class Account(Protocol):
    """The working of a learner that does not simply weigh each column at each node."""

    def blocks(self) -> list[Block]: ...

    def steps(self) -> list[dict[str, object]]: ...

    def facts(self) -> list[tuple[str, str]]:
        """Lines for the tree's summary."""


class Grown(NamedTuple):
    """`is_proved` says whether a search for the best tree ran to its end."""

    nodes: Nodes
    account: Account | None = None
    combinations: tuple[Combination, ...] = ()
    is_proved: bool | None = None
