"""Where a message's cycles go, as the parts of a bar."""

from collections.abc import Iterable

from host.measurement import Cycles
from host.results.chart import Series

# In shades that stay apart in grey.
SPLIT = {
    "Input": "#a8cbe8",
    "Input and core at once": "#5b8fbe",
    "Core": "#1f4a78",
    "Output and core at once": "#b0763a",
    "Output": "#f0a860",
    "Other": "#e8e8e8",
}


def split_cycles(cycles: Cycles) -> tuple[int, ...]:
    """Parts that add up to the total, in the order of `SPLIT`. An unknown core is `Other`.

    The counters tell how many cycles overlap, but not with what. Input is taken to be first.
    """
    total = cycles.total
    output, core = min(cycles.output, total), min(cycles.core or 0, total)
    loading = min(cycles.input, total - output)
    idle = max(total - loading - core - output, 0)
    overlap = max(loading + core + output - total, 0)
    with_input = min(overlap, loading)
    with_output = overlap - with_input
    return loading - with_input, with_input, core - overlap, with_output, output - with_output, idle


def split_series(bars: Iterable[Cycles]) -> list[Series]:
    return [Series(name, name, each) for name, each in zip(SPLIT, zip(*map(split_cycles, bars)))]
