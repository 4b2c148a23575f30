"""A second opinion: OpenSTA's power report for the same netlist and the same waveform.

Debian's OpenSTA cannot read a waveform, so this takes the one inside OpenROAD.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from boards.tools.synthesis.gates.simulator import Words
from boards.tools.synthesis.job import Limits
from boards.tools.synthesis.layout import openroad, run_openroad
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.tcl import script_files, settings_file
from boards.tools.synthesis.yosys import Netlist

PERIOD_NS = 1000


class Waveform:
    """The first run as a VCD file, with every pin of every cell. `add` is a `Watcher`."""

    def __init__(self, module: Mapping[str, Any]):
        self.time_ns = 0
        self.lines = ["$timescale 1ns $end", "$scope module top $end"]
        for name, port in module["ports"].items():
            for number, net in enumerate(port["bits"]):
                self._declare(net, f"{name} [{number}]" if len(port["bits"]) > 1 else name)
        for name, cell in module["cells"].items():
            self.lines.append(f"$scope module {re.sub(r'[][/]', _escaped, name)} $end")
            for pin, nets in cell["connections"].items():
                for net in nets:
                    self._declare(net, pin)
            self.lines.append("$upscope $end")
        self.lines += ["$upscope $end", "$enddefinitions $end"]

    def add(self, *levels: Words) -> None:
        if not self.time_ns:
            self.lines += ["#0", *(f"{level & 1}n{net}" for net, level in enumerate(levels[0]))]
        for before, after in zip(levels, levels[1:]):
            self.time_ns += PERIOD_NS // 2
            changed = ((before ^ after) & 1).nonzero()[0]
            self.lines.append(f"#{self.time_ns}")
            self.lines.append("\n".join(f"{after[net] & 1}n{net}" for net in changed))

    def _declare(self, net: int | str, name: str) -> None:
        self.lines.append(f"$var wire 1 n{net} {name} $end")


def opensta_energy(
    netlist: Netlist, files: Mapping[str, str], waveform: Waveform, limits: Limits
) -> float:
    """In joules, without leakage. `files` are the library's, `netlist.v` and any `wires.spef`."""
    lefs = [name for name in files if name.endswith(".lef")]
    inputs = {
        **files,
        "run.vcd": "\n".join(waveform.lines) + "\n",
        **script_files("power.tcl"),
        **settings_file(lefs=lefs, top=netlist.top, period_ns=PERIOD_NS),
    }
    folder = run_openroad(openroad(), "power.tcl", inputs, limits)
    return read_power(folder / "openroad.log") * waveform.time_ns * 1e-9


def read_power(report: Path) -> float:
    """Internal and switching power in watts. OpenSTA guesses for a pin that the waveform lacks."""
    with reading(report):
        text = report.read_text(encoding="utf-8")
        (annotated,) = map(int, re.findall(r"(?m)^vcd +(\d+)", text))
        (guessed,) = map(int, re.findall(r"(?m)^unannotated +(\d+)", text))
        if guessed > annotated / 100:
            raise ValueError(f"the waveform did not reach {guessed} pins")
        ((internal, switching),) = re.findall(r"(?m)^Total +(\S+) +(\S+) +\S+ +\S+", text)
        return float(internal) + float(switching)


def _escaped(found: re.Match[str]) -> str:
    return "\\" + found[0]
