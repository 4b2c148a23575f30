"""Vivado, ISE and Quartus: one Tcl script each, beside this file.

These scripts have never been run: no vendor tool was at hand. Edalize's own projects go on to a
bitstream, which needs a pin for every port, so the scripts here keep the design out of context.
"""

import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from boards.tools.run import ToolFailedError, find_tool
from boards.tools.synthesis.cell_libraries import XILINX
from boards.tools.synthesis.check import checked_netlist
from boards.tools.synthesis.job import Check, Clocking, Job, Limits, Outcome, Settings
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import Tool, run_step
from boards.tools.synthesis.target import (
    DidNotFitError,
    NotTimedError,
    SynthesisTarget,
    require_timeable,
)
from boards.tools.synthesis.tcl import Value, script_files, settings_file
from boards.tools.synthesis.vendor_reports import read_ise, read_quartus, read_vivado
from boards.tools.synthesis.yosys import KEEP_NO_HIERARCHY, VERILOG, Netlist, run_yosys, sources
from crypto_fpga.external.hdl import has_users_sources
from crypto_fpga.gateware.verilog import Design
from protocol.errors import InputError, ToolError

SCRIPT = "run.tcl"


@dataclass(frozen=True, kw_only=True)
class Vendor(SynthesisTarget):
    """A vendor's own flow, for any of its parts.

    command    : Runs `SCRIPT`.
    part       : The form of a part number.
    strategies : The script's options, by name.
    too_large  : Matches the start of the tool's errors for a design that does not fit.
    """

    command: ClassVar[tuple[str, ...]]
    part: ClassVar[str]
    strategies: ClassVar[Mapping[str, str]]
    too_large: ClassVar[str]

    method = "vendor"

    @property
    def strategy_names(self) -> Collection[str]:
        return self.strategies

    @abstractmethod
    def scripts(self, job: Job) -> dict[str, str]:
        """`SCRIPT`, and whatever else it reads beside the design."""

    @abstractmethod
    def read_reports(self, folder: Path) -> Outcome: ...

    def project(self, job: Job) -> dict[str, str]:
        """Every file that `command` needs, by name."""
        return job.design.files | self.scripts(job)

    def complete(self, settings: Settings) -> Settings:
        complete = super().complete(settings)
        if not re.fullmatch(self.part, str(complete.device), re.IGNORECASE):
            raise InputError(
                f"{complete.device!r} is no part number for {self.name}. "
                f"Write it like {self.defaults.device}."
            )
        return complete

    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        folder = self._run(job, limits)
        check, clocking = self._check_netlist(job, limits)
        outcome = replace(
            self.read_reports(folder),
            netlist_check=check.value,
            settings=job.settings,
            tools={self.name: str(Path(self._tool().command[0]).resolve())},
            folder=str(folder),
        )
        yield replace(outcome, fmax_mhz=None)
        if clocking is None and not _is_all_migens(job.design):
            clocking = _clocking(job, limits)
        # The Fmax is from the period less the slack, which is right only for whole cycles.
        require_timeable(clocking or {}, (), self.name)
        yield outcome

    def _check_netlist(self, job: Job, limits: Limits) -> tuple[Check, dict[Clocking, str] | None]:
        """Whether the tool's netlist ran the job's recordings, and then how it is clocked."""
        return Check.NOT_RUN, None

    def _run(self, job: Job, limits: Limits) -> Path:
        try:
            return run_step(self._tool(), self.command[1:], self.project(job), limits)
        except ToolFailedError as error:
            if re.search(self.too_large, error.log):
                device = job.settings.device
                raise DidNotFitError(f"The design does not fit the {device}. {error}") from None
            raise

    def _tool(self) -> Tool:
        hint = f"`checker export --target {self.name}` writes the project for another machine."
        path = find_tool(self.command[0], hint)
        # Asking for the version takes seconds. It is in the path, and an update changes the file.
        installed = Path(path).resolve()
        return Tool(self.command[0], f"{installed} of {installed.stat().st_mtime:.0f}", (path,))


def _is_all_migens(design: Design) -> bool:
    """Migen writes one module, on the rising edge. Any other may have latches or clock gates."""
    modules = re.findall(r"(?m)^module ", "\n".join(design.files.values()))
    return len(modules) == 1 and not has_users_sources(design)


def _clocking(job: Job, limits: Limits) -> dict[Clocking, str]:
    """As Yosys reads the source, since the vendor's netlist is not read here."""

    def to_cells(job: Job, reader: str) -> Netlist:
        # Any family would do that has cells for latches.
        options = "-flatten -noiopad -noclkbuf -nobram -nodsp -nowidelut"
        commands = [*KEEP_NO_HIERARCHY, f"synth_xilinx {options} -top {job.design.top}"]
        return run_yosys(job.design, reader, commands, limits)

    try:
        return checked_netlist(job, limits, XILINX, to_cells).clocking
    except ToolError as error:
        raise NotTimedError(
            f"How the design is clocked is not known, so no Fmax. {error}"
        ) from None


class Vivado(Vendor):
    command = ("vivado", "-mode", "batch", "-nojournal", "-source", SCRIPT)
    part = r"x[\w-]+"
    strategies = {name.lower(): name for name in ("Default", "Explore", "ExtraTimingOpt")}
    too_large = r"ERROR: \[(DRC UTLZ-1|Place 30-640|Place 30-484)\]"

    def scripts(self, job: Job) -> dict[str, str]:
        limits = []
        if not job.block_ram:
            limits += ["-max_bram", "0"]
        if not job.dsp:
            limits += ["-max_dsp", "0"]
        script = _script(
            "vivado.tcl",
            top=job.design.top,
            sources=sources(job.design),
            part=str(job.settings.device),
            directive=self.strategies[str(job.settings.strategy)],
            limits=limits,
        )
        shell = _port_registers(job.design)
        return script | {"clock.xdc": _clock_constraint(job), "port_registers.v": shell}

    def read_reports(self, folder: Path) -> Outcome:
        return read_vivado(folder)

    def _check_netlist(self, job: Job, limits: Limits) -> tuple[Check, dict[Clocking, str] | None]:
        from boards.tools.synthesis.gates.flat import NoModelError

        def routed(job: Job, reader: str) -> Netlist:
            return read_vivado_netlist(self._run(job, limits) / "routed.v", job.design.top, limits)

        if not job.recordings:
            return Check.NOT_RUN, None
        try:
            checked = checked_netlist(job, limits, XILINX, routed)
        except NoModelError:
            return Check.NOT_RUN, None
        except ToolError as error:
            # The rest of the message is about Yosys's reading of the source.
            cause, folder = str(error).splitlines()[0], self._run(job, limits)
            raise ToolError(f"After Vivado: {cause} See {folder}.") from None
        return checked.check, checked.clocking


def read_vivado_netlist(verilog: Path, top: str, limits: Limits) -> Netlist:
    with reading(verilog):
        # It ends with `glbl`, the simulator's global reset, which Yosys cannot read.
        text = verilog.read_text(encoding="utf-8").partition("`ifndef GLBL")[0]
    commands = [
        "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v",
        f"hierarchy -top {top}",
        *KEEP_NO_HIERARCHY,
        "flatten",
    ]
    return run_yosys(Design(top, {"routed.v": text}), VERILOG, commands, limits)


def _port_registers(design: Design) -> str:
    """As in the open flows, they put the logic next to a port on a timed path, and cost no area."""
    ports, body, joined = ["input clk"], [], [".clk(clk)"]
    # By number, so that no name of a port can be in the way.
    for number, (name, width) in enumerate((design.inputs | design.outputs).items()):
        if name == "clk":
            continue
        bits, outer, held = f"[{width - 1}:0]", f"port{number}", f"held{number}"
        body.append(f'(* dont_touch = "true" *) reg {bits} {held};')
        if name in design.inputs:
            ports.append(f"input {bits} {outer}")
            body.append(f"always @(posedge clk) {held} <= {outer};")
            joined.append(f".{name}({held})")
        else:
            ports.append(f"output {bits} {outer}")
            body.append(f"wire {bits} given{number};")
            body.append(f"always @(posedge clk) {held} <= given{number};")
            body.append(f"assign {outer} = {held};")
            joined.append(f".{name}(given{number})")
    core = f'(* dont_touch = "true" *) {design.top} core({", ".join(joined)});'
    return _text([f"module port_registers({', '.join(ports)});", *body, core, "endmodule"])


class Ise(Vendor):
    command = ("xtclsh", SCRIPT)
    # Edalize reads the map reports of the families with DSP48 blocks only.
    part = r"x[caq](5v|6v|6s|7)\w+-\w+(-\w+)?"
    strategies = {"speed": "Speed", "area": "Area"}
    too_large = r"ERROR:(Map:237|Pack:2309) "

    def scripts(self, job: Job) -> dict[str, str]:
        memory = "Auto" if job.block_ram else "Distributed"
        part = job.settings.device
        xst = [
            *("run", "-ifn core.prj", "-ofn core.ngc", f"-top {job.design.top}", f"-p {part}"),
            f"-opt_mode {self.strategies[str(job.settings.strategy)]}",
            *("-iobuf NO", "-register_balancing NO"),
            *(f"-ram_style {memory}", f"-rom_style {memory}"),
            f"-use_dsp48 {'Auto' if job.dsp else 'No'}",
        ]
        # ISE has a hundred cost tables in place of seeds.
        cost_table = (int(job.settings.seed or 1) - 1) % 100 + 1
        ucf = [
            'NET "clk" TNM_NET = "clk";',
            f'TIMESPEC "TS_clk" = PERIOD "clk" {job.settings.clock_mhz:g} MHz HIGH 50%;',
        ]
        return {
            **_script("ise.tcl", part=str(part), cost_table=cost_table),
            "core.prj": _text([f'verilog work "{name}"' for name in sources(job.design)]),
            "core.xst": _text(xst),
            "core.ucf": _text(ucf),
        }

    def read_reports(self, folder: Path) -> Outcome:
        return read_ise(folder)


class Quartus(Vendor):
    command = ("quartus_sh", "-t", SCRIPT)
    part = r"(?!smallest)\w+"
    strategies = {"balanced": "BALANCED", "speed": "HIGH PERFORMANCE EFFORT"}
    too_large = r"Error \((170011|170012|170040)\)"

    def scripts(self, job: Job) -> dict[str, str]:
        design = job.design
        script = _script(
            "quartus.tcl",
            top=design.top,
            sources=sources(design),
            ports=[name for name in design.inputs | design.outputs if name != "clk"],
            part=str(job.settings.device),
            seed=str(job.settings.seed),
            mode=self.strategies[str(job.settings.strategy)],
            block_ram=job.block_ram,
            dsp=job.dsp,
        )
        return script | {"clock.sdc": _clock_constraint(job)}

    def read_reports(self, folder: Path) -> Outcome:
        return read_quartus(folder)


def _script(name: str, **variables: Value) -> dict[str, str]:
    return {SCRIPT: script_files(name)[name]} | settings_file(**variables)


def _clock_constraint(job: Job) -> str:
    assert job.settings.clock_mhz is not None
    return f"create_clock -name clk -period {1000 / job.settings.clock_mhz:.3f} [get_ports clk]\n"


def _text(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
