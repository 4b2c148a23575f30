"""Figures from the literature, exactly as printed (`data/published.csv`)."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from crypto_fpga.catalog import find_algorithm
from crypto_fpga.message import padded_bits
from host.metrics import LatencyTerms

KOBAYASHI = "Kobayashi et al. 2010"
TILLICH = "Tillich et al. 2010"

# The length for which Kobayashi's Table 2 gives a latency.
TABLE_BITS = 1024

_FILE = Path(__file__).parents[1] / "data" / "published.csv"


@dataclass(frozen=True)
class Published:
    """One row of a published table. Its `matches` cell names the same algorithm here."""

    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def number(self, column: str) -> float | None:
        text = self[column]
        return int(text) if text.isdigit() else float(text) if text else None

    def numbers(self, columns: Mapping[str, str]) -> dict[str, float | None]:
        """By our key for each of these columns."""
        return {key: self.number(column) for key, column in columns.items()}

    @property
    def name(self) -> str:
        """Tillich has two sizes of Skein, which only the variant tells apart."""
        variant = self["variant"].partition(",")[0]
        return variant if variant.startswith("Skein-") else self["algorithm"]

    @property
    def terms(self) -> LatencyTerms:
        """The terms of equation 7, solved from the four cycle counts of a row by Kobayashi."""
        block = int(self["cycles_per_block_with_interface"])
        i_core = int(self["cycles_per_block_core"])
        i_final = int(self["total_cycles_core"]) - i_core
        i_out = int(self["total_cycles_with_interface"]) - block - i_final
        return LatencyTerms(block - i_core, i_core, i_final, i_out)

    def blocks(self, message_bits: int) -> int:
        algorithm = find_algorithm(self["matches"])
        return padded_bits(algorithm, message_bits) // algorithm.block_bits


@cache
def published_rows() -> list[Published]:
    with _FILE.open(encoding="utf-8", newline="") as file:
        return [Published(row) for row in csv.DictReader(file)]


def kobayashi() -> dict[str, Published]:
    """Tables 2 and 3, by our name for each function."""
    return {row["matches"]: row for row in published_rows() if row["source"] == KOBAYASHI}


def tillich(laid_out: bool = False) -> dict[str, Published]:
    """The figures after synthesis, or after place and route, by our name for each function."""
    table = "Table 1" if laid_out else "Table 2"
    rows = [row for row in published_rows() if (row["source"], row["table"]) == (TILLICH, table)]
    return {row["matches"]: row for row in rows}
