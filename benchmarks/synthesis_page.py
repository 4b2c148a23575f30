"""Filling a page's tables. Each stands between `<!-- NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Sequence

from benchmarks import synthesis_against_public as against
from benchmarks import synthesis_link as link
from benchmarks import synthesis_seeds as seeds
from benchmarks import synthesis_tables as own
from benchmarks.synthesis_tables import Figures, Row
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
    figures = Figures(results)
    return re.sub(
        rf"<!-- ({'|'.join(TABLES)}) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{markdown(TABLES[found[1]](figures))}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


def markdown(rows: Sequence[Row]) -> str:
    headings, *body = rows
    is_text = [
        column == 0 or heading in ("Note", "Against", "Version")
        for column, heading in enumerate(headings)
    ]
    rule = ["---" if text else "--:" for text in is_text]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *body))
