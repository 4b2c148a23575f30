"""The standard-cell flow: Yosys and ABC map, buffer and size; OpenSTA times, before layout."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from boards.tools.run import ToolMissingError
from boards.tools.synthesis.check import POWER_UP_LIST, CheckedNetlist, checked_netlist
from boards.tools.synthesis.job import Clocking, Job, Limits, Outcome
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import Tool, installed, run_step
from boards.tools.synthesis.target import SynthesisTarget, require_timeable
from boards.tools.synthesis.tcl import script_files, settings_file
from boards.tools.synthesis.yosys import KEEP_NO_HIERARCHY, VERILOG, CellLibrary, Netlist, run_yosys
from crypto_fpga.gateware.verilog import Design
from protocol.errors import ToolError

# Yosys's options for the carry network of every adder, by strategy. The first is the default.
ADDERS = {
    "brent-kung": "",
    "sklansky": "-extra-map +/choices/sklansky.v",
    "han-carlson": "-extra-map +/choices/han-carlson.v",
    "kogge-stone": "-extra-map +/choices/kogge-stone.v",
}

# OpenSTA follows the clock through gates, and lets a latch borrow time.
TIMEABLE = (Clocking.FALLING, Clocking.GATED, Clocking.LATCH)
SKIP_ODD_CELLS = "-ignore_miss_func -ignore_miss_dir -ignore_miss_data_latch -ignore_buses"
REGISTERS = "t:$_*DFF* t:$_DLATCH* t:$_SR_*"


@dataclass(frozen=True, kw_only=True)
class Asic(SynthesisTarget):
    """A cell library. The clock is ideal and wires have no load.

    Without a clock to aim for, ABC makes the logic as fast as it can.
    `missing_areas` is for the cells to which `library` gives none.
    """

    library: Path
    missing_areas: Mapping[str, float]
    install_hint: str

    method = "pre-layout"
    area_unit = "GE"
    optional = ("clock_mhz",)

    @property
    def strategy_names(self) -> Collection[str]:
        return ADDERS

    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        liberty = self.liberty_of(job)
        gate_area = nand_gate(liberty, limits).area
        if not gate_area:
            raise ToolError("The library has no NAND gate with an area.")
        checked = self.mapped(job, limits)
        netlist = checked.netlist
        area = _area(netlist, {} if job.liberty else self.missing_areas)
        with reading(netlist.folder / "registers.txt"):
            ffs = int((netlist.folder / "registers.txt").read_text().split()[0])
        known = replace(
            checked.outcome(job), area_ge=round(area / gate_area, 1), ffs=ffs, brams=0, dsps=0
        )
        yield known
        if job.map_only:
            return

        require_timeable(checked.clocking, TIMEABLE, "OpenSTA")
        sta = opensta()
        files = {
            "cells.lib": liberty,
            "netlist.v": (netlist.folder / "netlist.v").read_text(encoding="utf-8"),
            **script_files("asic.tcl", "period.tcl"),
            **settings_file(top=job.design.top),
        }
        folder = run_step(sta, ["-no_splash", "-no_init", "-exit", "asic.tcl"], files, limits)
        fmax_mhz, path = read_timing(folder / "sta.log")
        tools = known.tools | {"opensta": sta.version}
        yield replace(known, fmax_mhz=fmax_mhz, critical_path=path, tools=tools, folder=str(folder))

    def mapped(self, job: Job, limits: Limits) -> CheckedNetlist:
        liberty = self.liberty_of(job)
        return checked_netlist(
            job, limits, cell_models(liberty), partial(map_cells, liberty, limits)
        )

    def final_netlist(self, job: Job, limits: Limits) -> tuple[Netlist, Path | None]:
        """The netlist that the figures are of, and the SPEF file of its wires if it has any."""
        verilog = self.mapped(job, limits).netlist.folder / "netlist.v"
        return read_netlist(verilog, job.design.top, self.liberty_of(job), limits), None

    def liberty_of(self, job: Job) -> str:
        if job.liberty:
            return job.liberty
        if not self.library.is_file():
            raise ToolMissingError(f"There is no cell library {self.library}. {self.install_hint}")
        return self.library.read_text(encoding="utf-8")


def cell_models(liberty: str) -> CellLibrary:
    return CellLibrary(f"read_liberty {SKIP_ODD_CELLS} cells.lib", {"cells.lib": liberty})


def read_netlist(verilog: Path, top: str, liberty: str, limits: Limits) -> Netlist:
    """With the names that other tools see. The folder has the Verilog as `netlist.v`."""
    design = Design(top, {"netlist.v": verilog.read_text(encoding="utf-8")})
    commands = ["read_liberty -lib cells.lib", f"hierarchy -check -top {top}"]
    return run_yosys(design, VERILOG, commands, limits, {"cells.lib": liberty})


def nand_gate(liberty: str, limits: Limits) -> Netlist:
    """Its area is one gate equivalent."""
    return _smallest("~(a & b)", liberty, limits)


def _area(netlist: Netlist, missing_areas: Mapping[str, float]) -> float:
    """A cell without an area must not count as free."""
    with reading(netlist.folder / "areas.json"):
        report = json.loads((netlist.folder / "areas.json").read_text())
        total = 0.0
        for cell, use in report["design"]["num_cells_by_type"].items():
            area = float(use["area"]) or int(use["count"]) * missing_areas.get(cell, 0)
            if not area:
                raise ToolError(f"The library gives no area for the cell {cell}.")
            total += area
    return total


def map_cells(
    liberty: str, limits: Limits, job: Job, reader: str, only_logic: bool = False
) -> Netlist:
    """`only_logic` saves time: no buffers, no sizing, and no files for timing or area."""
    clock_mhz = job.settings.clock_mhz
    delay = f" -D {1e6 / clock_mhz:.0f}" if clock_mhz else ""
    sizing = ["topo", "buffer -p", f"upsize{delay}", f"dnsize{delay}"]
    abc = ["strash", "dch", f"map{delay}", *([] if only_logic else sizing)]
    inverter = min(_smallest("~a", liberty, limits).cells)
    files = {
        "cells.lib": liberty,
        "abc.script": "\n".join(abc) + "\n",
        "abc.constr": f"set_driving_cell {inverter}\nset_load 0.01\n",
    }
    # ABC must see whole paths to buffer and size them, so a design is usually flattened first.
    flatten_first, flatten_last = ("", ["flatten"]) if job.keep_hierarchy else (" -flatten", [])
    commands = [
        f"hierarchy -top {job.design.top}",
        *KEEP_NO_HIERARCHY,
        # ABC runs once only: a first pass without the library turns fast adders into small ones.
        f"synth{flatten_first} -noabc -top {job.design.top} {ADDERS[str(job.settings.strategy)]}",
        # A chip's registers have no value at power-up.
        f"tee -q -o {POWER_UP_LIST} select -list a:init",
        "setattr -unset init",
        f"rename -wire -suffix _reg {REGISTERS}",
        f"tee -q -o registers.txt select -count {REGISTERS}",
        "dfflibmap -liberty cells.lib",
        "abc -liberty cells.lib -constr abc.constr -script abc.script",
        *flatten_last,
        "splitnets",
        "opt_clean -purge",
    ]
    if not only_logic:
        commands += [
            "write_verilog -noattr -noexpr -simple-lhs netlist.v",
            "delete t:$scopeinfo",
            "tee -q -o areas.json stat -json -hierarchy -liberty cells.lib",
        ]
    netlist = run_yosys(
        job.design, reader, commands, limits, files, "-liberty cells.lib", job.keep_hierarchy
    )
    if unmapped := [cell for cell in netlist.cells if cell.startswith("$")]:
        raise ToolError(f"The library has no cell for {', '.join(unmapped)}.")
    return netlist


def _smallest(expression: str, liberty: str, limits: Limits) -> Netlist:
    """The library's smallest gate for an expression, found by mapping it."""
    verilog = f"module gate(input a, b, output y); assign y = {expression}; endmodule\n"
    commands = ["synth -noabc -top gate", "abc -liberty cells.lib -script abc.script", "opt_clean"]
    files = {"cells.lib": liberty, "abc.script": "strash\namap\n"}
    design = Design("gate", {"gate.v": verilog})
    return run_yosys(
        design, VERILOG, commands, Limits(cancel=limits.cancel), files, "-liberty cells.lib"
    )


def opensta() -> Tool:
    return installed("sta", "Install OpenSTA: sudo apt install opensta")


def read_timing(report: Path) -> tuple[float, list[tuple[float, str]]]:
    """The Fmax in MHz and the critical path, from what `period.tcl` printed."""
    with reading(report):
        text = report.read_text(encoding="utf-8")
        # OpenSTA carries on after an error, and then times what is left of the design.
        if error := re.search(r"^Error.*", text, re.MULTILINE):
            raise ToolError(f"OpenSTA failed (see {report}): {error[0]}")
        (period_ns,) = map(float, re.findall(r"^Shortest period (\S+) ns", text, re.MULTILINE))
        launch = text.partition("data arrival time")[0]
        points = re.findall(r"^\s*\S+\s+(\S+) [v^] (.+)", launch, re.MULTILINE)
        return round(1000 / period_ns, 2), [(float(time), name) for time, name in points]
