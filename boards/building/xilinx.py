"""ISE and Vivado, through LiteX's scripts. Neither has ever been run on these projects."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from litex.build.generic_platform import Misc
from migen import Instance, Signal

from boards.building.board import Flow, FpgaProject
from boards.building.manifest import FpgaRole, Part
from boards.building.timing import BuildTiming, TooFastError
from boards.tools.run import ToolFailedError, ToolMissingError, find_tool, run_tool
from crypto_fpga.architecture import Architecture

BUILD_TIMEOUT_S = 6 * 3600

# Both tools write a bitstream that misses timing, and call it a success. The scripts leave this
# file instead, and fail, so that one that is run by hand is as safe.
MISSED_TIMING = "missed-timing"

# LiteX writes a script for the system that it runs on.
if sys.platform == "win32":
    _SHELL, _SUFFIX = ["cmd", "/c"], "bat"
    _REQUIRE_TIMING = (
        'findstr /C:"All constraints were met" {build_name}.par || '
        f"(del {{build_name}}.bit {{build_name}}.bin & type nul > {MISSED_TIMING} & exit /b 1)\n"
    )
else:
    _SHELL, _SUFFIX = ["bash"], "sh"
    _REQUIRE_TIMING = (
        'grep -q "All constraints were met" {build_name}.par || '
        f"(rm -f {{build_name}}.bit {{build_name}}.bin; touch {MISSED_TIMING}; exit 1)\n"
    )

# From a USB chip's own clock to its outputs. NewAE knows no figure, and assumes this one.
_INPUT_DELAY_NS = 2


class Xilinx(Flow):
    """`program` shows that the suite called `name` is on the PATH."""

    name: str
    program: str

    def buffer_clock(self, top: Any, clock: Signal, name: str) -> Signal:
        buffered = Signal(name=f"{name}_buffered")
        # The constraints name this net.
        buffered.attr.add("keep")
        top.specials += Instance("BUFG", name=f"{name}_buffer", i_I=clock, o_O=buffered)
        return buffered

    def require_tools(self) -> str:
        return find_tool(self.program, f"This FPGA's bitstream needs Xilinx {self.name}.")

    def run(self, project: FpgaProject, part: Part, core: Architecture, folder: Path) -> Part:
        script = [*_SHELL, f"build_{project.role.top}.{_SUFFIX}"]
        marker = folder / MISSED_TIMING
        log = folder / "build.log"
        try:
            self.require_tools()
        except ToolMissingError:
            to_do = f"run `{' '.join(script)}` in {part.role}/, with {self.name}"
            return replace(part, to_do=to_do)
        try:
            log.write_text(run_tool(script, folder, BUILD_TIMEOUT_S))
        except ToolFailedError as error:
            log.write_text(error.log)
            if marker.exists():
                clock = f"{project.timing.clock_hz / 1e6:g} MHz"
                raise TooFastError(f"{self.name} missed timing at {clock}: see {log}.", 2) from None
            cause = str(error).partition("\n")[2]
            raise ToolFailedError(f"{self.name} failed (see {log}):\n{cause}", error.log) from None
        return part

    def _pad_limits(
        self, top: Any, role: FpgaRole, timing: BuildTiming
    ) -> dict[str, tuple[float, float]]:
        """For a control FPGA's ports, by prefix: the ns from a register, and to a register."""
        limits = {}
        if role is FpgaRole.CONTROL:
            limits["link"] = (timing.control_out_ns, timing.control_in_ns)
        if top.phy.pad_limits_ns:
            limits[top.phy.resource] = top.phy.pad_limits_ns
        return limits


class IseFlow(Xilinx):
    name, program = "ISE", "xst"
    pull_down = Misc("PULLDOWN")

    def constrain(self, platform: Any, top: Any, role: FpgaRole, timing: BuildTiming) -> None:
        tools, add = platform.toolchain, platform.add_platform_command
        # Balancing would move registers, and so change the core that is being measured.
        tools.xst_opt = tools.xst_opt.replace("register_balancing yes", "register_balancing no")
        # A pull-down on each unused pin would tug at the other FPGA's configuration lines.
        tools.bitgen_opt += " -g UnusedPin:PullNone"
        tools.ise_commands = _REQUIRE_TIMING
        if role is FpgaRole.CRYPTO:
            platform.add_period_constraint(top.link.clk, round(timing.period_ns, 3))
            setup, valid = timing.crypto_in_ns, timing.crypto_in_ns + timing.half_ns / 2
            add(f'OFFSET = IN {setup:.2f} ns VALID {valid:.2f} ns BEFORE "link_clk";')
            add(f'OFFSET = OUT {timing.crypto_out_ns:.2f} ns AFTER "link_clk";')
            return
        add('NET "sys_buffered" TNM_NET = "sys";')
        add(f'TIMESPEC "TS_sys" = PERIOD "sys" {timing.sys_period_ns:.3f} ns HIGH 50%;')
        if role is FpgaRole.BOTH:
            add('NET "core_buffered" TNM_NET = "core";')
            add(f'TIMESPEC "TS_core" = PERIOD "core" {timing.period_ns:.3f} ns HIGH 50%;')
            for start, end in (("sys", "core"), ("core", "sys")):
                limit = f"{timing.crossing_ns:.2f} ns DATAPATHONLY"
                add(f'TIMESPEC "TS_{start}_{end}" = FROM "{start}" TO "{end}" {limit};')
        for ports, (out_ns, in_ns) in self._pad_limits(top, role, timing).items():
            add(f'TIMEGRP "{ports}" = PADS("{ports}_*");')
            add(f'TIMESPEC "TS_{ports}_out" = FROM "sys" TO "{ports}" {out_ns:.2f} ns;')
            add(f'TIMESPEC "TS_{ports}_in" = FROM "{ports}" TO "sys" {in_ns:.2f} ns;')


class VivadoFlow(Xilinx):
    name, program = "Vivado", "vivado"
    pull_down = Misc("PULLDOWN=TRUE")
    reads_systemverilog = True

    def constrain(self, platform: Any, top: Any, role: FpgaRole, timing: BuildTiming) -> None:
        add = platform.add_platform_command
        # LiteX formats these lines, so Tcl's braces are doubled.
        platform.toolchain.bitstream_commands += [
            f"if {{{{[get_property SLACK [get_timing_paths -{check}]] < 0}}}} "
            f'{{{{close [open {MISSED_TIMING} w]; error "{check} timing is not met"}}}}'
            for check in ("setup", "hold")
        ]
        if role is FpgaRole.CRYPTO:
            inputs = '[get_ports -filter "DIRECTION == IN && NAME != link_clk" link_*]'
            outputs = '[get_ports -filter "DIRECTION == OUT" link_*]'
            period = timing.period_ns
            add(f"create_clock -name core -period {period:.3f} [get_ports link_clk]")
            add(f"set_input_delay -clock core -max {period - timing.crypto_in_ns:.2f} {inputs}")
            add(f"set_input_delay -clock core -min {timing.half_ns / 2:.2f} {inputs}")
            add(f"set_output_delay -clock core -max {period - timing.crypto_out_ns:.2f} {outputs}")
            add(f"set_output_delay -clock core -min 0 {outputs}")
            # Only the wire test reads what passes straight through, and it waits.
            add(f"set_false_path -from {inputs} -to {outputs}")
            return

        def limit(ns: float, start: str, end: str) -> None:
            add(f"set_max_delay -datapath_only {ns:.2f} -from {start} -to {end}")

        control, core = "[get_clocks sys]", "[get_clocks core]"
        add(f"create_clock -name sys -period {timing.sys_period_ns:.3f} [get_pins sys_buffer/O]")
        if role is FpgaRole.BOTH:
            add(f"create_clock -name core -period {timing.period_ns:.3f} [get_pins core_buffer/O]")
            limit(timing.crossing_ns, control, core)
            limit(timing.crossing_ns, core, control)
        for ports, (out_ns, in_ns) in self._pad_limits(top, role, timing).items():
            limit(out_ns, control, f'[get_ports -filter "DIRECTION != IN" {ports}_*]')
            limit(in_ns, f'[get_ports -filter "DIRECTION != OUT" {ports}_*]', control)
        if top.phy.pin_clock_hz:
            ports, period = top.phy.resource, 1e9 / top.phy.pin_clock_hz
            inputs = f'[get_ports -filter "NAME != {ports}_clock" {ports}_*]'
            add(f"create_clock -name usb -period {period:.3f} [get_ports {ports}_clock]")
            add(f"set_input_delay -clock usb {_INPUT_DELAY_NS} {inputs}")
            limit(period, "[get_clocks usb]", f"[get_ports {ports}_data*]")
            # The two clocks are unrelated, and meet only in FIFOs.
            limit(period, "[get_clocks usb]", control)
            limit(period, control, "[get_clocks usb]")


ISE, VIVADO = IseFlow(), VivadoFlow()
