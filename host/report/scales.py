"""The axes of a plot: plain numbers, and no more of them than there is room for."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator

FONT_POINTS = 9

# Inches between two numbers that stand side by side, and from one to the next above it.
_GAP, _LINE = 0.16, 0.32
# The ticks within a decade, from the most to the fewest.
_MARKS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def number(value: float, _: object = None) -> str:
    return f"{value:.10f}".rstrip("0").rstrip(".")


def scale(
    axes: Axes, name: str, values: Sequence[float], from_span: float = 10, has_zero: bool = False
) -> None:
    """Logarithmic, or for close values linear from 0."""
    span = max(values) / min(values) if values and min(values) > 0 else 0
    if span < from_span:
        axes.set(**{f"{name}lim": (0, 1.12 * max(values, default=1))})
        linear(axes, name)
        return
    if has_zero:
        axes.set_xscale("symlog", linthresh=min(values), linscale=0.5)
        axes.set_xlim(-0.1 * min(values), 1.3 * max(values))
    else:
        axes.set(**{f"{name}scale": "log"})
    axis = axes.xaxis if name == "x" else axes.yaxis
    low, high = _limits(axes, name)
    low = min(values) if has_zero else low
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    zero_decades = 1 if has_zero else 0
    inches_a_decade = _axis_inches(axes, name) / (math.log10(high / low) + zero_decades)
    choices = [[mark * 10.0**n for n in decades for mark in marks] for marks in _MARKS]
    choices += [[10.0**n for n in decades[::stride]] for stride in range(2, len(decades) + 1)]
    for choice in choices:
        ticks = [each for each in choice if low <= each <= high]
        rooms = ((math.log10(b / a) * inches_a_decade, b) for a, b in pairwise(ticks))
        if all(room >= _room(name, tick) for room, tick in rooms):
            break
    axis.set_ticks([0, *ticks] if has_zero else ticks)
    axis.set_ticks([], minor=True)
    axis.set_major_formatter(FuncFormatter(number))


def linear(axes: Axes, name: str) -> None:
    axis = axes.xaxis if name == "x" else axes.yaxis
    steps = min(_steps(axes, name, _limits(axes, name)[1]), 6)
    axis.set_major_locator(MaxNLocator(steps, steps=[1, 2, 2.5, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(number))


def in_powers_of_two(axes: Axes, longest: float) -> None:
    """For lengths, from 0."""
    axes.set_xlim(-0.02 * longest, 1.04 * longest)
    step = longest / min(_steps(axes, "x", longest), 4)
    axes.xaxis.set_major_locator(MultipleLocator(2 ** max(math.ceil(math.log2(step)), 0)))
    axes.xaxis.set_major_formatter(FuncFormatter(number))


def plot_inches(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


@lru_cache(4096)
def text_inches(text: str, points: float) -> float:
    font = FontProperties(size=points)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def _axis_inches(axes: Axes, name: str) -> float:
    width, height = plot_inches(axes)
    return width if name == "x" else height


def _limits(axes: Axes, name: str) -> tuple[float, float]:
    return axes.get_xlim() if name == "x" else axes.get_ylim()


def _steps(axes: Axes, name: str, largest: float) -> int:
    room = _room(name, float(f"{largest:.3g}"))
    return max(int(_axis_inches(axes, name) / room), 1)


def _room(name: str, tick: float) -> float:
    return text_inches(number(tick), FONT_POINTS) + _GAP if name == "x" else _LINE
