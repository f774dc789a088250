"""Numbers as students write them, and whether the digits written agree with a true value."""

import math
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from conceptlab.marking.answers import Line, parts_of
from conceptlab.show.numbers import amount

Slips = Iterable[tuple[Any, str]]  # the value that each classic slip gives, and what to say of it

_NOISE, _LONGEST = 1e-9, 200
_LITERAL = r"(\d+(?:[.,]\d+)?|\.\d+)(?:(?:e|\s*[*x]\s*10\^)\(?([-+]?\d{1,3})\)?)?(\s*%)?"
_TOKEN = re.compile(rf"{_LITERAL}|sqrt|\S")


@dataclass(frozen=True)
class Written:
    """`unit` is the worth of the last digit; it is 0 for a fraction or a surd, which is exact."""

    text: str
    value: float
    unit: float = 0

    @property
    def span(self) -> tuple[float, float]:
        """The least and the most that the true value may be.

        The last of many digits may be off by one, as in Zhou's 0.109 for 0.10813. Two decimals may
        be rounded or cut short, and one digit only rounded. Fewer say nothing, unless exact.
        """
        units = round(abs(self.value) / self.unit) if self.unit else 0
        whole, half = self.unit * (1 - 1e-6), self.unit / 2
        if units >= 100 or (units >= 10 and self.unit < 0.002):
            inwards, outwards = whole, whole
        elif units >= 10 and self.unit < 1:
            inwards, outwards = half, whole if self.unit < 0.02 else half
        else:
            inwards = outwards = half if units and self.unit < 0.02 else 0
        below, above = (inwards, outwards) if self.value > 0 else (outwards, inwards)
        return self.value - below, self.value + above

    @property
    def slack(self) -> float:
        return max(abs(end - self.value) for end in self.span)

    def agrees(self, truth: Any) -> bool:
        """
        >>> [number(text).agrees(0.24675) for text in ("0.246", "25%", "0,247", "0.2", "0.245")]
        [True, True, True, False, False]
        """
        if math.inf in (self.value, truth):
            return bool(self.value == truth)
        (low, high), noise = self.span, _NOISE * abs(self.value)
        return bool(low - noise <= truth <= high + noise)

    def is_coarse_for(self, truth: Any) -> bool:
        return not self.slack and 0 < abs(self.value - truth) <= self.unit / 2 * (1 + _NOISE)

    def fault(self, truth: Any, slips: Slips = (), working: str = "") -> str:
        """Why this is not the true value, or nothing if it is."""
        if self.agrees(truth):
            return ""
        right, miss = f"It should be {working or shown(truth)}.", abs(self.value - truth)
        if slip := next((words for value, words in slips if self.agrees(value)), ""):
            return f"{slip} {right}"
        if self.is_coarse_for(truth):
            return f"That is too coarse to mark: give two significant digits or more. {right}"
        if miss < 0.01 * abs(truth):
            return f"That is close, but the last digits are off: round only at the end. {right}"
        return right


def shown(value: Any) -> str:
    """A short fraction as it is, and anything else to five significant digits."""
    is_short = isinstance(value, Fraction | int) and value.denominator < 1000
    return str(value) if is_short else amount(float(value), 5)


def shown_all(values: Iterable[Any]) -> str:
    return f"({', '.join(map(shown, values))})"


class _Arithmetic:
    """Sums, products and roots, carrying along how much the decimals in them leave open."""

    def __init__(self, text: str) -> None:
        self.tokens = list(_TOKEN.finditer(text.lower()))[::-1]

    def take(self, *signs: str) -> str:
        return self.tokens.pop()[0] if self.tokens and self.tokens[-1][0] in signs else ""

    def sum(self) -> tuple[float, float]:
        value, unit = self.product()
        while sign := self.take("+", "-"):
            term, doubt = self.product()
            value, unit = value + term if sign == "+" else value - term, max(unit, doubt)
        return value, unit

    def product(self) -> tuple[float, float]:
        value, unit = self.factor()
        while (sign := self.take("*", "/")) or self._root_follows():
            other, doubt = self.factor()
            if sign == "/":
                other, doubt = 1 / other, doubt / other**2
            value, unit = value * other, max(unit * abs(other), doubt * abs(value))
        return value, unit

    def _root_follows(self) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] in ("√", "sqrt")

    def factor(self) -> tuple[float, float]:
        if sign := self.take("-", "+"):
            value, unit = self.factor()
            return -value if sign == "-" else value, unit
        if self.take("√", "sqrt"):
            value, unit = self.factor()
            return math.sqrt(value), unit and unit / 2 / math.sqrt(value)
        if self.take("("):
            inside = self.sum()
            if not self.take(")"):
                raise ValueError
            return inside
        value, unit = _literal(self.tokens.pop())
        return value, unit * (unit != 1)  # in a formula, whole numbers are exact


def _literal(found: re.Match[str]) -> tuple[float, float]:
    digits = (found[1] or "").replace(",", ".")
    power = int(found[2] or 0) - 2 * bool(found[3])
    return float(f"{digits}e{power}"), 10.0 ** (power - len(digits.partition(".")[2]))


def number(text: str) -> Written | None:
    """Read a decimal, a percentage, a fraction or a surd; None if the text is none of these.

    >>> [number(text).value for text in ("-1/4", "12,5 %", "2√9", "2.5 x 10^-1")]
    [-0.25, 0.125, 6.0, 0.25]
    """
    text = text.strip("\"' \t")
    if len(text) > _LONGEST:
        return None
    reader = _Arithmetic(text)
    try:
        value, unit = reader.sum()
    except (ValueError, IndexError, ArithmeticError):
        return None
    if reader.tokens or not (abs(value) < 1e100 and unit < 1e100):
        return None
    if re.fullmatch(r"[-+]?\d+", text):
        unit = 1
    return Written(text, value, unit if unit > 1e-200 else 0)


def required_number(text: str, line: Line) -> Written:
    if (found := number(text)) is None:
        raise line.error("Write a number here, such as 0.25, 1/4, 25% or 2√2.")
    return found


def false_step(text: str, names: Container[str]) -> str:
    """The fault in `a = working = value`, if its arithmetic is off by more than rounding.

    >>> false_step("a = 0.94 - 0.89 = 0.048", ()), false_step("a = 0.94 - 0.69 = 0.048", ())
    ('', '0.94 - 0.69 comes to 0.25, not 0.048.')
    """
    *steps, last = parts_of(text, "=")
    if (end := number(re.sub(r"(?<=\d)\s*(bits?|\(\w+\)|<-.*|\*)$", "", last))) is None:
        return ""
    for step in filter(None, (number(step) for step in steps if step not in names)):
        allowed = step.unit * (step.unit < 0.1) + end.unit * (end.unit < 1) + 0.02 * abs(end.value)
        if abs(step.value - end.value) > allowed + _NOISE and not step.text.isdecimal():
            total = "is" if re.fullmatch(_LITERAL, step.text) else f"comes to {shown(step.value)},"
            return f"{step.text} {total} not {end.text}."
    return ""


def vector(text: str, length: int) -> Sequence[Written] | None:
    """Read a list of numbers. Its expected length tells decimal commas from separators.

    >>> [[n.value for n in vector(text, 2)] for text in ("(0,5)", "0,5 0,5", "[0,5; 1]")]
    [[0.0, 5.0], [0.5, 0.5], [0.5, 1.0]]
    """
    text = re.sub(r"(?<=[)\]])\s*(\^?T|')$", "", text.strip())
    bodies = [text[1:-1], text] if text[:1] + text[-1:] in ("()", "[]", "<>", "{}") else [text]
    readings = []
    for body in bodies:
        for separator in (";", r",\s", r",?\s+", ",", r"[,\s]+"):
            numbers = list(map(number, parts_of(body.strip(), separator)))
            if None not in numbers:
                readings.append([each for each in numbers if each is not None])
    return min(readings, key=lambda reading: len(reading) != length, default=None)
