"""The table of every published figure that is shipped."""

from host.results.published import published_rows
from host.results.table import PUBLISHED, Column, Table, text

_NUMBERS = {
    "area": "Area",
    "fmax_mhz": "MHz",
    "cycles_per_block_core": "Core cycles a block",
    "throughput_mbps_with_interface": "Mbit/s with interface",
    "throughput_mbps_core": "Core Mbit/s",
    "throughput_mbps_unsplit": "Mbit/s, scope unstated",
    "throughput_per_area": "Mbit/s per area",
}


def literature() -> Table:
    columns = [
        *map(text, ("algorithm", "variant", "technology", "area_unit")),
        *(Column(*each) for each in _NUMBERS.items()),
        *map(text, ("paper", "paper_table", "quoted_from", "note", "source")),
    ]
    rows = [
        row.cells
        | {key: row.number(key) for key in _NUMBERS}
        | {"paper": row["source"], "paper_table": row["table"], "source": PUBLISHED}
        for row in published_rows()
    ]
    return Table("literature", "Published figures", columns, rows, "As printed.")
