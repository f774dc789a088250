"""The one family of exceptions."""

from conceptlab.core.keywords import for_reader


class ConceptLabError(Exception):
    """Something in the input is wrong; the message says what, where and what to do."""

    def __str__(self) -> str:
        return for_reader(super().__str__())


class FileError(ConceptLabError):
    """A file cannot be read or written."""


class TableError(ConceptLabError, ValueError):
    """A table is malformed, or can be read in more than one way."""


class OptionError(ConceptLabError, ValueError):
    """An option's value is not allowed, or does not go with another's."""


class UnknownValueError(ConceptLabError):
    """A name or a value is not among those that exist."""


class LimitError(ConceptLabError):
    """The input is larger than a stated limit."""


class ConvergenceError(ConceptLabError):
    """An optimiser did not reach its tolerance, so there is no model."""


class BudgetError(LimitError):
    """A search used up its time before it had the exact answer."""
