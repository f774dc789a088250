"""Why a version space gives one row its label."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from conceptlab.concepts import data, report
from conceptlab.concepts.language_space import LanguageSpace
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import written
from conceptlab.core.table import Table
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.pictures import Picture
from conceptlab.show.result import Result


@dataclass(frozen=True, eq=False)
class Ballot(Result):
    """`decider` is the hypothesis that had the last word, if the vote did not."""

    space: LanguageSpace
    row: Table
    target: str
    prediction: Any
    vote: Vote | Verdict
    decider: Any = None

    def answer(self) -> Iterable[Block]:
        yield Heading(f"Why {self.target} = {self.prediction}")
        yield report.vote_grid(self.row, [self.vote])
        if self.decider is not None:
            yield Paragraph(f"The best hypothesis decides: {written(self.decider)}")

    def picture(self) -> Picture:
        return self.space.picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {"prediction": self.prediction, **data.vote_data(self.vote)}

    def __repr__(self) -> str:
        return str(self)
