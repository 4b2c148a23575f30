"""The tables of shipped figures that pages can hold, by name."""

from collections.abc import Sequence

from benchmarks import synthesis_against_public as against
from benchmarks import synthesis_link as link
from benchmarks import synthesis_seeds as seeds
from benchmarks import synthesis_tables as own
from benchmarks.renewing import filled
from benchmarks.synthesis_tables import ShippedFigures
from host.synthesis import Synthesis

TABLES = {
    "headlines": against.headlines,
    "seeds": seeds.by_seed,
    "link": link.beside_the_paper,
    "best": against.per_slice,
    "fastest": against.speed,
    "best-asic": against.per_gate,
    "in-use": own.in_use,
    "unmatched": own.unmatched,
    "wide-luts": own.on_wide_luts,
    "kobayashi": own.beside_kobayashi,
    "tillich": own.beside_tillich,
    "low-area": own.low_area,
    "tools": own.tools,
}


def with_tables(page: str, results: Sequence[Synthesis]) -> str:
    return filled(page, TABLES, ShippedFigures(results))
