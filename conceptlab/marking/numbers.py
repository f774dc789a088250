"""Numbers as students write them, and whether the digits written agree with a true value."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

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
        (low, high), noise = self.span, _NOISE * self.unit
        is_equal = abs(self.value - truth) <= _NOISE * abs(self.value)
        return bool(is_equal or low - noise <= truth <= high + noise)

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
    """Sums, products and roots, carrying along how much the decimals in them leave open.

    A vector is a bracket whose members are parted by semicolons.
    """

    def __init__(self, text: str) -> None:
        self.tokens = list(_TOKEN.finditer(text.lower()))[::-1]

    def sees(self, *signs: str) -> bool:
        return bool(self.tokens) and self.tokens[-1][0] in signs

    def take(self, *signs: str) -> str:
        return self.tokens.pop()[0] if self.sees(*signs) else ""

    def sum(self) -> tuple[Any, Any]:
        value, unit = self.product()
        while sign := self.take("+", "-"):
            term, doubt = self.product()
            _require(np.shape(value) == np.shape(term))
            value, unit = value + term if sign == "+" else value - term, np.maximum(unit, doubt)
            value = value * (abs(value) > 1e-13 * abs(term))  # what cancels is exactly 0
        return value, unit

    def product(self) -> tuple[Any, Any]:
        (value, unit), is_open = self.factor(), False
        while (sign := self.take("*", "/")) or self.sees("√", "sqrt", "("):
            is_bracket = self.sees("(")
            other, doubt = self.factor()
            # 1/2√2 and 2/1/√2 may each mean two numbers, and 2 (3) may be a list.
            _require(sign or not is_bracket or np.ndim(other))
            _require(not is_open or sign == "*" or (not sign and is_bracket))
            is_open = sign == "/" and not is_bracket
            if sign == "/":
                _require(not np.ndim(other))
                other, doubt = 1 / other, doubt / other**2
            unit = np.maximum(unit * abs(other), doubt * abs(value))
            value = np.dot(value, other)
            unit = unit if np.ndim(value) else unit.max()
        return value, unit

    def factor(self) -> tuple[Any, Any]:
        if sign := self.take("-", "+"):
            value, unit = self.factor()
            return -value if sign == "-" else value, unit
        if self.take("√", "sqrt"):
            value, unit = self.factor()
            _require(not np.ndim(value))
            return math.sqrt(value), unit and unit / 2 / math.sqrt(value)
        if self.take("("):
            members = [self.sum()]
            while self.take(";"):
                members.append(self.sum())
            values, units = map(np.array, zip(*members, strict=True))
            _require(self.take(")") and (len(members) == 1 or values.ndim == 1))
            return members[0] if len(members) == 1 else (values, units)
        value, unit = _literal(self.tokens.pop())
        return value, unit * (unit != 1)  # in a formula, whole numbers are exact


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError


def _evaluated(text: str) -> list[Written]:
    """One number, a vector's members, or nothing if the text is no formula."""
    if len(text) > _LONGEST:
        return []
    reader = _Arithmetic(text)
    try:
        with np.errstate(all="raise"):
            values, units = map(np.atleast_1d, reader.sum())
    except (ValueError, IndexError, ArithmeticError):
        return []
    if reader.tokens or not ((abs(values) < 1e100) & (units < 1e100)).all():
        return []
    return [
        Written(text if len(values) == 1 else shown(value), value, unit * (unit > 1e-200))
        for value, unit in zip(values.tolist(), units.tolist(), strict=True)
    ]


def _with_vectors(text: str) -> list[Written]:
    """Commas in a bracket part a vector's members, unless semicolons or spaced commas do."""
    text = re.sub(r"(?<=\))\s*(\^?T|')", "", text.replace("[", "(").replace("]", ")"))
    levels = [""]
    for char in text:
        if char == "(":
            levels.append("")
        elif char == ")" and len(levels) > 1:
            body = levels.pop()
            splits = (parts_of(body, separator) for separator in (";", r",\s", ","))
            levels[-1] += f"({';'.join(next((s for s in splits if len(s) > 1), [body]))})"
        else:
            levels[-1] += char
    return _evaluated("(".join(levels))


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
    if len(found := _evaluated(text)) != 1:
        return None
    return Written(text, found[0].value, 1) if re.fullmatch(r"[-+]?\d+", text) else found[0]


def _readings(text: str) -> list[Written]:
    """As one number: with dot products, and with decimal commas."""
    dotted = _with_vectors(text) if re.search(r"\([^()]*[,;]|\[", text) else []
    return [*dotted * (len(dotted) == 1), *filter(None, [number(text)])]


def required_number(text: str, line: Line) -> Written:
    if not (found := _readings(text)):
        raise line.error("Write a number here, such as 0.25, 1/4, 25% or (√2)/2.")
    if not found[0].agrees(found[-1].value):
        raise line.error("These commas may be decimal points or part vectors. Give the value.")
    return found[-1]


def false_step(text: str, length: int = 1, is_name: Callable[[str], bool] = str.isalpha) -> str:
    """The fault in `a = working = value`, if its arithmetic is off by more than rounding.

    >>> false_step("a = 0.94 - 0.89 = 0.048"), false_step("a = 0.94 - 0.69 = 0.048")
    ('', '0.94 - 0.69 comes to 0.25, not 0.048.')
    >>> false_step("w = 2 (1,2) - (1,1) = (1,2)", length=2)
    '2 (1,2) - (1,1) comes to (1, 3), not (1,2).'
    """

    def readings(side: str) -> list[Sequence[Written]]:
        if length == 1:
            return [[each] for each in _readings(side)]
        return [found] if (found := vector(side, length)) and len(found) == length else []

    *steps, last = parts_of(text, "=")
    last = re.sub(r"(?<=\d)\s*(bits?|\(\w+\)|<-.*|\*)$", "", last)
    for step in (step for step in steps if not is_name(step)):
        pairs = list(product(readings(step), readings(last)))
        if pairs and not any(all(map(_is_near, *pair)) for pair in pairs):
            values = [each.value for each in pairs[0][0]]
            total = shown(values[0]) if length == 1 else shown_all(values)
            verb = "is" if re.fullmatch(_LITERAL, step) else f"comes to {total},"
            return f"{step} {verb} not {last}."
    return ""


def _is_near(step: Written, end: Written) -> bool:
    allowed = step.unit * (step.unit < 0.1) + end.unit * (end.unit < 1) + 0.02 * abs(end.value)
    return abs(step.value - end.value) <= allowed + _NOISE


def vector(text: str, length: int) -> Sequence[Written] | None:
    """Read a list, or a formula of vectors. The length tells decimal commas from separators.

    >>> [[n.value for n in vector(text, 2)] for text in ("(0,5)", "0,5 0,5", "[0,5; 1]")]
    [[0.0, 5.0], [0.5, 0.5], [0.5, 1.0]]
    """
    text = re.sub(r"(?<=[)\]])\s*(\^?T|')$", "", text.strip())
    bodies = [text[1:-1], text] if text[:1] + text[-1:] in ("()", "[]", "<>", "{}") else [text]
    readings = []
    for body in bodies:
        for separator in (";", r",\s", r",?\s+", ",", r"[,\s]+"):
            members = parts_of(body.strip(), separator)
            numbers = [None if re.search(r"\(.*,", each) else number(each) for each in members]
            if None not in numbers:
                readings.append([each for each in numbers if each is not None])
    readings += filter(None, [_with_vectors(text)])
    return min(readings, key=lambda reading: len(reading) != length, default=None)
