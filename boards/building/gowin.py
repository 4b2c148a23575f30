"""Gowin bitstreams with the open tools: Yosys, nextpnr and Apicula."""

import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from litex.build.generic_platform import Misc
from migen import Instance, Signal

from boards.building.board import Flow, FpgaProject
from boards.building.manifest import FpgaRole, Part
from boards.building.timing import BuildTiming, TooFastError, require_hold
from boards.tools.run import ToolFailedError
from boards.tools.synthesis.job import Limits
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import run_step, yowasp
from boards.tools.synthesis.yosys import KEEP_NO_HIERARCHY, NETLIST, VERILOG, run_yosys
from crypto_fpga.architecture import Architecture
from protocol.errors import ToolError

LIMITS = Limits(cpu_s=3600)
NEXTPNR = "nextpnr-himbaechel-gowin"


class Gowin(Flow):
    """For one FPGA that holds both halves. `family` is Yosys's name for it, and `die` Apicula's.

    Carry cells are left out: on the GW2AR-18 they have computed wrongly (Apicula's issue 514). The
    delays are not the maker's, so a build is not said to meet timing. One that misses it even by
    nextpnr's account is refused.
    """

    pull_down = Misc("PULL_MODE=DOWN")
    takes_seed = True

    def __init__(self, family: str, die: str):
        self.family, self.die = family, die

    def buffer_clock(self, top: Any, clock: Signal, name: str) -> Signal:
        """nextpnr buffers only a clock from a pad. On ordinary wires one breaks hold times."""
        if name == "sys":
            return clock
        buffered = Signal(name=f"{name}_buffered")
        top.specials += Instance("BUFG", name=f"{name}_buffer", i_I=clock, o_O=buffered)
        return buffered

    def require_tools(self) -> str:
        return " ".join(yowasp(name).version for name in ("yosys", NEXTPNR))

    def constrain(self, platform: Any, top: Any, role: FpgaRole, timing: BuildTiming) -> None:
        """nextpnr is asked for the control clock's rate on every clock."""

    def run(self, project: FpgaProject, part: Part, core: Architecture, folder: Path) -> Part:
        nextpnr, top = yowasp(NEXTPNR), project.role.top
        cells = "-setundef -nowidelut -noalu"
        synth = f"synth_gowin -family {self.family} -top {top} {cells} -run :check"
        netlist = run_yosys(project.design, VERILOG, [synth, *KEEP_NO_HIERARCHY, "flatten"], LIMITS)
        constraints = f"{top}.cst"
        options = [
            *("--device", project.device, "--vopt", f"family={self.die}"),
            *("--vopt", f"cst={constraints}", "--freq", f"{project.timing.sys_hz / 1e6:g}"),
            *("--seed", str(project.seed), "--timing-allow-fail", "--report", "report.json"),
            *("--write", "routed.json", "--json"),
        ]
        files = {constraints: project.files[constraints]}
        try:
            routed = run_step(nextpnr, options, files, LIMITS, netlist.folder / NETLIST)
        except ToolFailedError as error:
            raise _explained(error, project.device) from None
        shutil.copy(routed / f"{NEXTPNR}.log", folder)
        require_hold(routed / f"{NEXTPNR}.log")
        luts = _read_report(routed / "report.json", project.timing)

        # nextpnr's package requires the one version of Apicula that fits it.
        command = (sys.executable, "-P", "-m", "apycula.gowin_pack")
        packer = replace(nextpnr, name="gowin_pack", command=command, compiles_itself=False)
        options = ["--device", self.die, "--output", f"{top}.fs"]
        packed = run_step(packer, options, {}, LIMITS, routed / "routed.json")
        shutil.copy(packed / f"{top}.fs", folder)
        return replace(part, luts=luts, suffix=".fs", is_timed=False)


def _read_report(report: Path, timing: BuildTiming) -> int:
    """The LUTs, unless the report shows that a clock is too fast."""
    with reading(report):
        content = json.loads(report.read_text())
        luts = int(content["utilization"]["LUT4"]["used"])
        # Each path is held to half a cycle of the core, which is what one on the link has.
        delay_ns = max(
            sum(step["delay"] for step in each["path"])
            for each in content["critical_paths"]
            if "<async>" not in (each["from"], each["to"])
        )
    if delay_ns > timing.crossing_ns:
        clock = f"{timing.clock_hz / 1e6:g} MHz"
        raise TooFastError(f"The design is too slow for {clock}.", delay_ns / timing.crossing_ns)
    return luts


def _explained(error: ToolFailedError, device: str) -> ToolError:
    """nextpnr writes no report if the design does not fit, so its log is read."""
    use = re.findall(r"(\w+): +(\d+)/ *(\d+) +\d+%", error.log)
    excess = [f"{used} {name} of {there}" for name, used, there in use if int(used) > int(there)]
    if not excess:
        return error
    needs = " and ".join(excess)
    return ToolError(f"The design needs {needs} on the {device}. Choose a smaller architecture.")
