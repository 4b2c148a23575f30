"""Placing and routing a mapped design with nextpnr."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from boards.tools.synthesis.feedback import feedback_readers
from boards.tools.synthesis.fpga import MappedFpga
from boards.tools.synthesis.job import SMALLEST, Clocking, Job, Limits, Outcome, Status
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.shell import MARK, PortRegister, for_nextpnr, shell_cells
from boards.tools.synthesis.step import run_step, yowasp
from boards.tools.synthesis.target import NotTimedError, require_timeable
from boards.tools.synthesis.yosys import Netlist, readers

REPORT, ROUTED = "report.json", "routed.json"

# nextpnr's options, by strategy.
PLACERS = {
    "static": "--placer static",
    "heap": "--placer heap",
    "heap-timing": "--placer heap --placer-heap-timingweight 30 --placer-heap-critexp 4",
    "static-ripup": "--placer static --tmg-ripup",
    "quick": "--placer heap",
}


@dataclass(frozen=True, kw_only=True)
class RoutedFpga(MappedFpga):
    """A family that nextpnr routes. Its Fmax is with a register on every port.

    devices        : nextpnr's options for each part, smallest first.
    lut_resource, ff_resource : What nextpnr calls the LUTs and registers that it counts.
    slice_pattern  : The part of a cell's place that names its slice.
    register       : The flip-flop for the ports.
    out_of_context : nextpnr's option that keeps ports off the pins. Without one, the ports are
                     cut off.
    clock_pin      : Whether the clock stays a port when the others are cut off.
    """

    nextpnr: str
    devices: Mapping[str, str]
    lut_resource: str
    ff_resource: str
    slice_pattern: str
    register: PortRegister
    out_of_context: str = ""
    clock_pin: bool = False

    method = "routed"

    @property
    def device_names(self) -> Collection[str]:
        return self.devices

    @property
    def strategy_names(self) -> Collection[str]:
        return PLACERS

    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        checked = self._checked(job, limits)
        netlist, known = checked.netlist, self._count(checked, job)
        has_loops = Clocking.LOOP in checked.clocking
        feedback = feedback_readers(netlist.module) if has_loops else None
        # A design whose loops cannot be opened is still placed, for its slices.
        leniency = ["--ignore-loops"] if has_loops else []
        known.tools[self.nextpnr] = yowasp(self.nextpnr).version

        shell = shell_cells(netlist, self.register, feedback or {})
        registers = sum(name.startswith(MARK) for name in shell)
        known = self._pack(netlist, known, registers, leniency, limits)
        yield known
        if job.map_only or known.status is not Status.OK:
            return

        options = [
            *PLACERS[str(job.settings.strategy)].split(),
            *("--freq", f"{job.settings.clock_mhz:g}", "--seed", str(job.settings.seed)),
            *("--timing-allow-fail", "--write", ROUTED),
            *([] if feedback else leniency),
        ]
        shelled = for_nextpnr(netlist, shell, ports=False, clock=self.clock_pin)
        folder = self._nextpnr(shelled, str(known.settings.device), options, limits)
        known = replace(known, slices=self._slices(folder / ROUTED), folder=str(folder))
        yield known
        # nextpnr takes a gated or divided clock for an unrelated one, and skips the paths between.
        timeable = [Clocking.FALLING, *([Clocking.LOOP] if feedback else [])]
        require_timeable(checked.clocking, timeable, self.nextpnr)
        fmax_mhz, path = read_timing(folder / REPORT)
        yield replace(known, fmax_mhz=fmax_mhz, critical_path=path)

    def fit(self, job: Job, limits: Limits) -> tuple[Netlist, Outcome]:
        """Map and pack a board's whole design, which has its own clocks and pins."""
        netlist = self._map(limits, job, readers(job.design)[0])
        return netlist, self._pack(netlist, Outcome(settings=job.settings), 0, [], limits)

    def _pack(
        self, netlist: Netlist, known: Outcome, shell: int, options: Sequence[str], limits: Limits
    ) -> Outcome:
        """`known` with its LUTs, on the first wanted device that also holds `shell` registers."""
        bare = for_nextpnr(netlist, {}, ports=bool(self.out_of_context), clock=self.clock_pin)
        wanted = known.settings.device
        for device in [name for name in self.devices if wanted in (name, SMALLEST)]:
            packed = self._nextpnr(bare, device, ["--pack-only", *options], limits) / REPORT
            with reading(packed):
                use = json.loads(packed.read_text())["utilization"]
                luts = int(use[self.lut_resource]["used"])
                use[self.ff_resource]["used"] += shell
                excess = [
                    f"{each['used']} {resource} of {each['available']}"
                    for resource, each in use.items()
                    if each["used"] > each["available"]
                ]
            known = replace(known, luts=luts, settings=replace(known.settings, device=device))
            if not excess:
                break
        if excess:
            needs = " and ".join(excess)
            reason = f"The design needs {needs} on the {device}."
            if shell:
                reason += f" That includes {shell} registers on its ports."
            return replace(known, status=Status.DID_NOT_FIT, reason=reason)
        return known

    def _nextpnr(self, netlist: str, device: str, options: Sequence[str], limits: Limits) -> Path:
        part = f"{self.devices[device]} {self.out_of_context}".split()
        arguments = [*part, *options, "--report", REPORT, "--json", "netlist.json"]
        return run_step(yowasp(self.nextpnr), arguments, {"netlist.json": netlist}, limits)

    def _slices(self, routed: Path) -> int:
        """Those that hold any cell but the shell's."""
        with reading(routed):
            (module,) = json.loads(routed.read_text())["modules"].values()
            places = [
                cell["attributes"].get("NEXTPNR_BEL", "")
                for name, cell in module["cells"].items()
                if not name.startswith(MARK)
            ]
            slices = {found[0] for each in places if (found := re.match(self.slice_pattern, each))}
            if not slices:
                raise ValueError("no cell is in a slice")
            return len(slices)


def read_timing(report: Path) -> tuple[float, list[tuple[float, str]]]:
    """The routed Fmax in MHz and the critical path, from nextpnr's JSON report.

    The log is no source for this: it prints the placer's estimate in the same words.
    """
    with reading(report):
        content = json.loads(report.read_text())
        paths = [
            each
            for each in content["critical_paths"]
            if "<async>" not in (each["from"], each["to"])
        ]
        clocks = {each[end].partition(" ")[2] for each in paths for end in ("from", "to")}
        if len(clocks) != 1:
            raise NotTimedError(
                f"nextpnr sees {len(clocks)} clocks and not one, so there is no Fmax."
            )

        def period_ns(each: Any) -> float:
            """A path from one edge to the other has half a cycle."""
            delay_ns: float = sum(step["delay"] for step in each["path"])
            return delay_ns if each["from"] == each["to"] else 2 * delay_ns

        critical = max(paths, key=period_ns)
        reported = [float(clock["achieved"]) for clock in content["fmax"].values()]
        fmax_mhz = min(1000 / period_ns(critical), *reported)
        return round(fmax_mhz, 2), _path_points(critical["path"])


def _path_points(steps: Sequence[Any]) -> list[tuple[float, str]]:
    points, arrival_ns = [], 0.0
    for step in steps:
        arrival_ns += step["delay"]
        # The links of a carry chain have no delay of their own, and would fill the page.
        if step["type"] == "routing" and step["delay"] > 0:
            net = "(unnamed)" if step["net"].startswith("$") else step["net"]
            into = ", into a carry chain" if "CCU2" in step["to"]["cell"] else ""
            points.append((round(arrival_ns, 3), f"{net}: {step['delay']:.2f} ns of wire{into}"))
    end = steps[-1]["to"]
    return [*points, (round(arrival_ns, 3), f"{end['cell']}.{end['port']}")]
