"""A colour for each class, the same in every picture."""

import colorsys
from collections.abc import Sequence

from conceptlab.core.labels import POSITIVE
from conceptlab.core.spelling import folded
from conceptlab.show.dot import PALETTE


def class_colours(classes: Sequence[str]) -> list[str]:
    """Of two classes, a yes is always blue."""
    colours = [PALETTE[n] if n < len(PALETTE) else _spare_colour(n) for n in range(len(classes))]
    return colours[::-1] if len(classes) == 2 and folded(classes[1]) in POSITIVE else colours


def _spare_colour(number: int) -> str:
    shades = colorsys.hsv_to_rgb(number * 0.381966 % 1, 0.6, 0.55 + number % 3 / 7)
    return "#" + "".join(f"{round(255 * shade):02x}" for shade in shades)
