"""The figures in the reports of Vivado, ISE and Quartus. Edalize takes their tables apart."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from boards.tools.run import ToolMissingError
from boards.tools.synthesis.job import Outcome
from boards.tools.synthesis.report import reading

# Edalize changes pyparsing's global settings while it reads.
_reading_alone = threading.Lock()


def read_vivado(folder: Path, clock: str = "clk") -> Outcome:
    with _reports("edalize.vivado_reporting:VivadoReporting", folder) as found:
        resources, timing = found["resources"], found["timing"]
        # UltraScale has one slice in each CLB, and calls it so.
        site = "CLB" if "CLB Logic" in resources else "Slice"
        placed = resources[f"{site} Logic Distribution"].set_index("Site Type")
        period_ns = timing["Clock Summary"].set_index("Clock").at[clock, "Period(ns)"]
        # The whole design's slack has the recovery of asynchronous resets. The clock's has not.
        [slack_ns] = timing["Design Timing Summary"]["WNS(ns)"]
        return _outcome(found, 1000 / (period_ns - slack_ns), slices=int(placed.at[site, "Used"]))


def read_ise(folder: Path, clock: str = "clk") -> Outcome:
    with _reports("edalize.ise_reporting:IseReporting", folder) as found:
        [mapped] = folder.glob("*.mrp")
        [slices] = re.findall(r"Number of occupied Slices: +([\d,]+)", mapped.read_text("latin-1"))
        return _outcome(found, found["summary"]["fmax"][clock], slices=int(slices.replace(",", "")))


def read_quartus(folder: Path, clock: str = "clk") -> Outcome:
    with _reports("edalize.quartus_reporting:QuartusReporting", folder) as found:
        whole = found["resources"]["Fitter Resource Utilization by Entity"].iloc[0]
        if "Logic Cells" in whole:
            # Edalize gives the logic elements, which a lone register takes too.
            kinds = ("LUT-Only LCs", "LUT/Register LCs")
            found["summary"]["lut"] = sum(int(_number(whole[kind])) for kind in kinds)
        # Edalize reads only the hot corner, and the cold one may be slower.
        fmax_mhz = min(
            _number(table.set_index("Clock Name").at[clock, "Restricted Fmax"])
            for title, table in found["timing"].items()
            if title.endswith("Fmax Summary")
        )
        return _outcome(found, fmax_mhz)


@contextmanager
def _reports(reader: str, folder: Path) -> Iterator[Any]:
    try:
        edalize = resolve_name(reader)
    except ImportError:
        raise ToolMissingError(
            "Edalize is not installed. Run: pip install 'sasebo-checker[synth]'"
        ) from None
    from pyparsing import ParseBaseException

    with _reading_alone, reading(folder, ParseBaseException):
        yield edalize.report(str(folder))


def _outcome(found: Any, fmax_mhz: float, slices: int | None = None) -> Outcome:
    summary = found["summary"]
    if not fmax_mhz > 0:
        raise ValueError("no path is timed")
    return Outcome(
        slices=slices,
        luts=int(summary["lut"]),
        ffs=int(summary["reg"]),
        # Vivado counts half tiles.
        brams=ceil(summary["blkmem"]),
        dsps=int(summary["dsp"]),
        fmax_mhz=round(float(fmax_mhz), 2),
    )


def _number(cell: object) -> float:
    """Of `983 (983)` or `105.3 MHz`."""
    return float(str(cell).split()[0])
