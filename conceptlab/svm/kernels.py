"""Kernels, which can be added, multiplied and scaled (Zhou, 6.3)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.learning.rational import product

Points = NDArray[Any]
# Beyond this, |x|^2 + |z|^2 - 2 x.z loses the digits that an exponent needs.
_LARGEST_SAFE_SQUARE = 1e6
_LARGEST_SINGLE = 1e20


class Kernel(ABC):
    """Called on two arrays of rows, or on one, a kernel gives their Gram matrix.

    >>> (Linear() + 2 * Polynomial(degree=2))([[1, 0], [1, 1]]).tolist()
    [[9.0, 9.0], [9.0, 20.0]]
    """

    name: ClassVar[str]
    # Whether moving the origin changes no support vector machine, so that points may be centred.
    ignores_origin: ClassVar[bool] = False

    def __call__(self, x: Any, z: Any = None) -> Points:
        try:
            x, z = (np.atleast_2d(np.asarray(p, np.float64)) for p in (x, x if z is None else z))
        except (TypeError, ValueError):
            raise OptionError("A kernel takes rows of numbers.") from None
        if x.ndim != 2 or x.shape[1:] != z.shape[1:]:
            raise OptionError(f"A kernel takes rows of one length, not {x.shape} and {z.shape}.")
        kernel = self.settled(np.vstack([x, z]).var() * x.shape[1])
        return kernel.block(kernel.lifted(x), kernel.lifted(z))

    def lifted(self, points: Points) -> Points:
        """The points, with whatever `block` would otherwise work out again on each call."""
        return points

    @abstractmethod
    def block(self, x: Points, z: Points) -> Points:
        """A new Gram matrix of lifted points; `z` is the smaller."""

    def against(self, z: Points) -> Callable[[Points], Points]:
        """`block`, for many x and one z."""
        return lambda x: self.block(x, z)

    def roundings(self, points: Points) -> Points | None:
        """How many roundings each point's kernel values may err by, if 32 bits can hold them."""
        return None

    @property
    def parts(self) -> tuple["Kernel", ...]:
        return (self,)

    @property
    def has_function(self) -> bool:
        """Whether a user's code is in it, which can be neither saved nor run in threads."""
        return any(isinstance(part, Function) for part in self.parts)

    def settled(self, spread: float) -> "Kernel":
        """With gamma = 1 / spread wherever none was given. The spread is columns × variance."""
        if getattr(self, "gamma", 0) is not None:
            return self
        return replace(self, gamma=1 / max(float(spread) or 1, 1e-300))  # type: ignore[type-var]

    def converted(self, number: Callable[[Any], Any]) -> "Kernel":
        """With constants of another type, for exact arithmetic."""
        raise OptionError(f"--exact needs a rational kernel, and {self.name} is not. Try poly.")

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            value, (low, what) = getattr(self, field.name), _LOWEST.get(field.name, (None, ""))
            if low is None or (value is None and field.name == "gamma"):
                continue
            is_number = isinstance(value, Real) or hasattr(value, "denominator")
            if isinstance(value, Fraction):  # exact mode finds the fraction again
                object.__setattr__(self, field.name, float(value))
            is_valid = is_number and low < float(value) < math.inf
            if not is_valid or (field.name == "degree" and (value % 1 or value > _MOST_DEGREE)):
                raise OptionError(f"A kernel's {field.name} must be {what}, not {value!r}.")

    def __add__(self, other: Any) -> "Kernel":
        return Sum(self, _as_term(other))

    def __mul__(self, other: Any) -> "Kernel":
        return Product(self, _as_term(other))

    __radd__ = __add__

    def __rmul__(self, other: Any) -> "Kernel":
        return Product(_as_term(other), self)


_MOST_DEGREE = 50
_LOWEST = {
    "gamma": (0, "a number above 0"),
    "value": (0, "a number above 0"),
    "coef0": (-math.inf, "a number"),
    "degree": (-1, f"a whole number up to {_MOST_DEGREE}"),
}


def _as_term(other: Any) -> Kernel:
    if isinstance(other, Kernel):
        return other
    return Function(other) if callable(other) else Constant(other)


def _fits_single(number: Any) -> bool:
    return bool(1 / _LARGEST_SINGLE < number < _LARGEST_SINGLE)


def _text(number: Any) -> str:
    return "gamma" if number is None else f"{float(number):.6g}"


def _affine(gamma: Any, coef0: Any) -> str:
    scaled = "x·z" if gamma == 1 else f"{_text(gamma)} x·z"
    return f"{scaled} {'-' if coef0 < 0 else '+'} {_text(abs(coef0))}" if coef0 else scaled


@dataclass(frozen=True)
class Linear(Kernel):
    name = "linear"
    ignores_origin = True

    def block(self, x: Points, z: Points) -> Points:
        return self.against(z)(x)

    def against(self, z: Points) -> Callable[[Points], Points]:
        other = z.copy().T  # the copy avoids numpy's slower routine for x @ x.T
        return lambda x: product(x, other)

    def converted(self, number: Callable[[Any], Any]) -> Kernel:
        return self

    def __str__(self) -> str:
        return "x·z"


@dataclass(frozen=True)
class Polynomial(Kernel):
    name = "poly"
    degree: int = 3
    gamma: Any = 1
    coef0: Any = 1

    def block(self, x: Points, z: Points) -> Points:
        return self.against(z)(x)

    def against(self, z: Points) -> Callable[[Points], Points]:
        gamma, coef0 = (n if z.dtype == object else float(n) for n in (self.gamma, self.coef0))
        other = (gamma * z).T

        def block(x: Points) -> Points:
            base = product(x, other)
            if coef0:
                base += coef0
            if self.degree < 2:
                return np.asarray(base if self.degree else base * 0 + 1)
            power = base * base
            for _ in range(int(self.degree) - 2):
                power *= base
            return np.asarray(power)

        return block

    def roundings(self, points: Points) -> Points | None:
        bases = self.gamma * np.einsum("ij,ij->i", points, points) + abs(self.coef0)
        if not (
            _fits_single(self.gamma) and bases.max() < _LARGEST_SINGLE ** (1 / (self.degree or 1))
        ):
            return None
        return np.asarray(self.degree * (bases * bases.max()) ** (self.degree / 2))

    def converted(self, number: Callable[[Any], Any]) -> Kernel:
        return replace(self, gamma=number(self.gamma), coef0=number(self.coef0))

    def __str__(self) -> str:
        return f"({_affine(self.gamma, self.coef0)})^{self.degree:.0f}"


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """Not positive semi-definite in general."""

    name = "sigmoid"
    gamma: Any = None
    coef0: float = 0

    def block(self, x: Points, z: Points) -> Points:
        return np.asarray(np.tanh(x @ (self.gamma * z).T + self.coef0))

    def __str__(self) -> str:
        return f"tanh({_affine(self.gamma, self.coef0)})"


@dataclass(frozen=True)
class RBF(Kernel):
    """The Gaussian kernel; the books' sigma is 1 / sqrt(2 gamma)."""

    name = "rbf"
    ignores_origin = True
    gamma: Any = None

    def lifted(self, points: Points) -> Points:
        """With |x|^2 and 1 appended, one matrix product gives the whole exponent."""
        squares = np.einsum("ij,ij->i", points, points)
        lifted = np.empty((len(points), points.shape[1] + 2))
        lifted[:, :-2], lifted[:, -2], lifted[:, -1] = points, squares, 1
        return lifted

    def block(self, x: Points, z: Points) -> Points:
        return self.against(z)(x)

    def against(self, z: Points) -> Callable[[Points], Points]:
        if z[:, -2].max(initial=0) * self.gamma > _LARGEST_SAFE_SQUARE:
            return lambda x: np.exp(-self.gamma * _distances(x[:, :-2], z[:, :-2], "sqeuclidean"))
        rate = float(self.gamma) / math.log(2)  # a power of 2 is quicker to find
        other = z * (2 * rate)
        other[:, -2], other[:, -1] = -rate, z[:, -2] * -rate
        return lambda x: np.exp2(exponents := x @ other.T, out=exponents)

    def roundings(self, points: Points) -> Points | None:
        exponents = points[:, -2] * self.gamma
        return 1 + exponents if _fits_single(self.gamma) and exponents.max() < 1e3 else None

    def __str__(self) -> str:
        return f"exp(-{_text(self.gamma)} |x - z|^2)"


@dataclass(frozen=True)
class Laplacian(Kernel):
    """By Euclidean distance, as in Zhou's table 6.1; sigma is 1 / gamma."""

    name = "laplacian"
    ignores_origin = True
    gamma: Any = None

    def settled(self, spread: float) -> Kernel:
        squared: Any = super().settled(spread)
        return self if squared is self else Laplacian(math.sqrt(squared.gamma))

    def block(self, x: Points, z: Points) -> Points:
        return np.asarray(np.exp(-self.gamma * _distances(x, z, "euclidean")))

    def __str__(self) -> str:
        return f"exp(-{_text(self.gamma)} |x - z|)"


def _distances(x: Points, z: Points, metric: str) -> Points:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(x, z, metric))


@dataclass(frozen=True)
class Constant(Kernel):
    name = "constant"
    value: Any

    def block(self, x: Points, z: Points) -> Points:
        return np.full((len(x), len(z)), self.value, x.dtype)

    def converted(self, number: Callable[[Any], Any]) -> Kernel:
        return Constant(number(self.value))

    def __str__(self) -> str:
        return _text(self.value)


@dataclass(frozen=True)
class Function(Kernel):
    """A user's function of two arrays of rows, which returns their Gram matrix."""

    name = "function"
    function: Callable[[Points, Points], Any]

    def block(self, x: Points, z: Points) -> Points:
        gram = np.asarray(self.function(x, z))
        if gram.shape != (len(x), len(z)) or gram.dtype.kind not in "biuf":
            raise OptionError(
                f"Given {len(x)} rows and {len(z)}, the kernel returned {gram.dtype} "
                f"of shape {gram.shape}. "
                "It must take two arrays of rows and return their Gram matrix, as x @ z.T does."
            )
        return np.array(gram, np.float64, order="C")

    def __str__(self) -> str:
        return f"{getattr(self.function, '__name__', 'function')}(x, z)"


@dataclass(frozen=True)
class Precomputed(Kernel):
    """A row holds its kernel values with each training row, which is known by its place."""

    name = "precomputed"

    def lifted(self, points: Points) -> Points:
        return np.column_stack([points, np.arange(len(points))])

    def block(self, x: Points, z: Points) -> Points:
        return x.take(z[:, -1].astype(np.intp), axis=1)

    def converted(self, number: Callable[[Any], Any]) -> Kernel:
        return self

    def __str__(self) -> str:
        return "the given Gram matrix"


@dataclass(frozen=True)
class Pair(Kernel):
    first: Kernel
    second: Kernel

    def __post_init__(self) -> None:
        if any(isinstance(part, Precomputed) for part in self.parts):
            raise OptionError("Combine Gram matrices before giving them, not as kernels.")

    @property
    def parts(self) -> tuple[Kernel, ...]:
        return self.first.parts + self.second.parts

    def _blocks(self, x: Points, z: Points) -> list[Points]:
        return [part.block(part.lifted(x), part.lifted(z)) for part in (self.first, self.second)]

    def settled(self, spread: float) -> Kernel:
        return type(self)(self.first.settled(spread), self.second.settled(spread))

    def converted(self, number: Callable[[Any], Any]) -> Kernel:
        return type(self)(self.first.converted(number), self.second.converted(number))


class Sum(Pair):
    name = "sum"

    def block(self, x: Points, z: Points) -> Points:
        return np.asarray(np.add(*self._blocks(x, z)))

    def __str__(self) -> str:
        return f"{self.first} + {self.second}"


class Product(Pair):
    name = "product"

    def block(self, x: Points, z: Points) -> Points:
        return np.asarray(np.multiply(*self._blocks(x, z)))

    def __str__(self) -> str:
        parts = (self.first, self.second)
        return " × ".join(f"({part})" if isinstance(part, Sum) else str(part) for part in parts)
