"""Standard cells with a layout: OpenROAD places, builds the clock tree, routes and times."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from boards.tools.cache import cached, cached_value
from boards.tools.run import ToolFailedError, ToolMissingError, run_tool
from boards.tools.synthesis.asic import (
    ADDERS,
    TIMEABLE,
    Asic,
    cell_models,
    nand_gate,
    read_netlist,
    read_timing,
)
from boards.tools.synthesis.check import CheckedNetlist, checked_netlist
from boards.tools.synthesis.job import Job, Limits, Outcome, Settings
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import Tool, installed, run_step
from boards.tools.synthesis.target import NotTimedError, require_timeable
from boards.tools.synthesis.tcl import Value, script_files, settings_file
from boards.tools.synthesis.yosys import Netlist
from protocol.errors import ToolError

INSTALL_HINT = (
    "The layout needs OpenROAD. Its makers publish it at "
    "https://github.com/The-OpenROAD-Project/OpenROAD. Figures before layout need none of it."
)
_OPTIONS = ("-no_splash", "-no_init", "-exit")
# The share of the core that the mapped cells get. The next is tried if they cannot be routed.
UTILISATIONS = (0.7, 0.55, 0.4, 0.25)
# OpenROAD's errors for too little room: in routing, in placing, and for the repairs.
_CROWDED = r"GRT-011[5689]|GRT-0232|DPL-003[36]|GPL-030[127]|RSZ-0060"
# A kind of via rule from before LEF 5.6, which the detailed router refuses.
_TURN_RULE = r"(?s)VIARULE (TURN\d+) GENERATE.*?END \1\b"
# The clock-tree builder needs a limit on transition times. This one is in the library's unit.
MAX_TRANSITION = 1.2


class LayoutStrategy(NamedTuple):
    is_detailed: bool
    adder: str


def _strategies() -> Iterator[tuple[str, LayoutStrategy]]:
    """They are named like `global-sklansky`, but the default adder is not named."""
    default_adder, *other_adders = ADDERS
    for routing, is_detailed in (("global", False), ("detailed", True)):
        yield routing, LayoutStrategy(is_detailed, default_adder)
        for adder in other_adders:
            yield f"{routing}-{adder}", LayoutStrategy(is_detailed, adder)


STRATEGIES = dict(_strategies())


@dataclass(frozen=True, kw_only=True)
class AsicLayout(Asic):
    """A cell library with its LEF. A clock to aim for is given to ABC, and to OpenROAD's repair."""

    method = "layout"

    @property
    def strategy_names(self) -> Collection[str]:
        return STRATEGIES

    def other_strategies(self, strategy: str | None) -> list[str]:
        """A search changes the adders, and never the routing."""
        is_detailed = STRATEGIES[str(strategy)].is_detailed
        others = super().other_strategies(strategy)
        return [name for name in others if STRATEGIES[name].is_detailed == is_detailed]

    def method_with(self, settings: Settings) -> str:
        routing = "detailed" if STRATEGIES[str(settings.strategy)].is_detailed else "global"
        return f"post-layout ({routing} routing)"

    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        if not job.map_only:
            openroad()
        (mapped,) = super().stages(replace(_for_mapping(job), map_only=True), limits)
        known = replace(mapped, settings=job.settings)
        if job.map_only:
            yield known
            return
        # The area before layout must not pass for that of a layout that failed.
        yield replace(known, area_ge=None, cells={})
        checked, folder = self.laid_out(job, limits)
        known = replace(
            known,
            **read_layout(folder / "layout.json"),
            cells=checked.netlist.cells,
            picture=str(_picture(folder)),
            tools=known.tools | {"openroad": openroad().version},
            folder=str(folder),
        )
        yield known
        require_timeable(checked.clocking, TIMEABLE, "OpenROAD")
        require_sound(folder / "layout.json")
        fmax_mhz, path = read_timing(folder / "openroad.log")
        yield replace(known, fmax_mhz=fmax_mhz, critical_path=path)

    def final_netlist(self, job: Job, limits: Limits) -> tuple[Netlist, Path | None]:
        checked, folder = self.laid_out(job, limits)
        return checked.netlist, folder / "wires.spef"

    def laid_out(self, job: Job, limits: Limits) -> tuple[CheckedNetlist, Path]:
        """The layout's netlist, which has run the job's recordings, and OpenROAD's folder."""
        liberty = self.liberty_of(job)
        folder = self._run_openroad(job, liberty, limits)
        netlist = read_netlist(folder / "layout.v", job.design.top, liberty, limits)
        try:
            return checked_netlist(job, limits, cell_models(liberty), lambda *_: netlist), folder
        except ToolError as error:
            if type(error) is not ToolError:
                raise
            raise ToolError(f"After layout: {str(error).splitlines()[0]} See {folder}.") from None

    def _run_openroad(self, job: Job, liberty: str, limits: Limits) -> Path:
        tool = openroad()
        mapped = self.mapped(_for_mapping(job), limits).netlist
        files = library_files(liberty, job.lefs, self.library) | {
            **script_files("layout.tcl", "layout_wires.tcl"),
            "netlist.v": (mapped.folder / "netlist.v").read_text(encoding="utf-8"),
            **script_files("period.tcl"),
        }
        settings: dict[str, Value] = {
            "top": job.design.top,
            "lefs": [name for name in files if name.endswith(".lef")],
            "nand": min(nand_gate(liberty, limits).cells),
            "period_ns": 1000 / job.settings.clock_mhz if job.settings.clock_mhz else 0,
            "detailed": STRATEGIES[str(job.settings.strategy)].is_detailed,
        }

        def run(utilisation: float) -> Path:
            chosen = settings_file(**settings, utilisation=utilisation)
            return run_openroad(tool, "layout.tcl", files | chosen, limits)

        def find_room() -> float:
            for utilisation in UTILISATIONS:
                try:
                    run(utilisation)
                    break
                except ToolFailedError as error:
                    if utilisation == UTILISATIONS[-1] or not re.search(_CROWDED, error.log):
                        raise
            return utilisation

        # The cache keeps no failed run, so it is told which floorplan did not fail.
        key = tool.version, files, settings, UTILISATIONS
        return run(cached_value("layout-utilisation", key, find_room))


def library_files(liberty: str, lefs: Sequence[str], library: Path) -> dict[str, str]:
    """A library as OpenROAD takes it. Without `lefs`, the LEF file is the one beside `library`."""
    beside = library.with_suffix(".lef")
    if not lefs and not beside.is_file():
        raise ToolMissingError(f"There is no LEF file {beside}. Put the library's there.")
    texts = (re.sub(_TURN_RULE, "", text) for text in lefs or [beside.read_text(encoding="utf-8")])
    files = {f"cells{number}.lef": text for number, text in enumerate(texts)}
    return files | {"cells.lib": _with_max_transition(liberty)}


def openroad() -> Tool:
    return installed("openroad", INSTALL_HINT)


def run_openroad(tool: Tool, script: str, files: dict[str, str], limits: Limits) -> Path:
    """The folder in which OpenROAD ran `script`, a Tcl file among `files`."""
    if _takes_tcl(tool):
        return run_step(tool, [*_OPTIONS, script], files, limits)
    bridge = "tcl_in_python.py"
    return run_step(
        tool, [*_OPTIONS, "-python", bridge, script], files | script_files(bridge), limits
    )


@cache
def _takes_tcl(tool: Tool) -> bool:
    """Every build of its makers' does."""
    with TemporaryDirectory() as folder, suppress(ToolFailedError):
        Path(folder, "probe.tcl").write_text("puts [expr {6 * 7}]\n")
        return "42" in run_tool([*tool.command, *_OPTIONS, "probe.tcl"], Path(folder), 60)
    return False


def read_layout(report: Path) -> dict[str, Any]:
    """The fields of an `Outcome` that follow from what `layout.tcl` wrote."""
    with reading(report, ZeroDivisionError):
        found = json.loads(report.read_text(encoding="utf-8"))
        cell_area = sum(_area(*corners) for _, *corners in found["cells"])
        core_area = _area(*found["core"])
        if not 0 < cell_area <= core_area:
            raise ValueError(f"{cell_area:g} µm² of cells cannot be in a core of {core_area:g}")
        return {
            "area_ge": round(cell_area / found["gate_area_um2"], 1),
            "cell_area_um2": round(cell_area, 1),
            "core_area_um2": round(core_area, 1),
            "utilisation": round(cell_area / core_area, 3),
        }


def require_sound(report: Path) -> None:
    """A layout that would work at no clock has no Fmax."""
    with reading(report):
        found = json.loads(report.read_text(encoding="utf-8"))
        if (slack := found["hold_slack_ns"]) < 0:
            raise NotTimedError(f"The layout misses a hold time by {-slack:.3f} ns, after repair.")
        if count := found["violations"]:
            where = report.with_name("violations.txt")
            raise NotTimedError(f"Detailed routing left {count} violations (see {where}).")


def _area(left: float, bottom: float, right: float, top: float) -> float:
    return (right - left) * (top - bottom)


def _for_mapping(job: Job) -> Job:
    adder = STRATEGIES[str(job.settings.strategy)].adder
    return replace(job, settings=replace(job.settings, strategy=adder))


def _with_max_transition(liberty: str) -> str:
    if "default_max_transition" in liberty:
        return liberty
    limit = rf"\g<0>\n  default_max_transition : {MAX_TRANSITION};"
    return re.sub(r'time_unit\s*:\s*"1ns"\s*;', limit, liberty, count=1)


def _picture(folder: Path) -> Path:
    from boards.tools.synthesis.layout_picture import draw

    def build(into: Path) -> None:
        draw(json.loads((folder / "layout.json").read_text()), into / "layout.png")

    return cached("layout-picture", folder.name, build) / "layout.png"
