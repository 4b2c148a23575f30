"""Running Yosys on a design, and counting the cells that it leaves."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from boards.tools.synthesis.job import Limits
from boards.tools.synthesis.report import reading
from boards.tools.synthesis.step import run_step, yowasp
from crypto_fpga.gateware.verilog import Design

HEADERS = (".vh", ".svh")
NETLIST = "netlist.json"
VERILOG, SLANG = "read_verilog", "read_slang"
KEEP_NO_HIERARCHY = ["setattr -mod -unset keep_hierarchy", "setattr -unset keep_hierarchy"]


@dataclass(frozen=True)
class CellLibrary:
    """The Yosys command that reads the cells' models, and the files that it needs."""

    command: str
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Netlist:
    """A mapped design. `area` is in the cell library's unit, if there is a library."""

    folder: Path
    top: str
    cells: dict[str, int]
    area: float | None

    @cached_property
    def module(self) -> dict[str, Any]:
        """The flat design, in Yosys's JSON."""
        with reading(self.folder / NETLIST):
            modules = json.loads((self.folder / NETLIST).read_text())["modules"]
            module: dict[str, Any] = modules[self.top]
            return module

    @property
    def log(self) -> str:
        return (self.folder / "yosys.log").read_text(encoding="utf-8")

    def count(self, weights: Mapping[str, int]) -> int:
        """The cells whose types match the patterns of `weights`, each times its weight."""
        return sum(
            number * weight
            for cell, number in self.cells.items()
            for pattern, weight in weights.items()
            if fnmatchcase(cell, pattern)
        )


def run_yosys(
    design: Design,
    reader: str,
    commands: Sequence[str],
    limits: Limits,
    files: Mapping[str, str] | None = None,
    stat_options: str = "",
    keep_hierarchy: bool = False,
) -> Netlist:
    """Read `design`, and run `commands`, which leave it flat and may use the further `files`."""
    script = [
        _read_command(design, reader, keep_hierarchy),
        *commands,
        "delete t:$scopeinfo",
        f"tee -q -o cells.json stat -json {stat_options}",
        f"json -o {NETLIST} {design.top}",
    ]
    inputs = {**design.files, **(files or {}), "script.ys": "\n".join(script) + "\n"}
    folder = run_step(yowasp("yosys"), ["-s", "script.ys"], inputs, limits)
    with reading(folder / "cells.json"):
        report = json.loads((folder / "cells.json").read_text())
        cells = report["modules"][f"\\{design.top}"]["num_cells_by_type"]
        return Netlist(folder, design.top, cells, report["design"].get("area"))


def sources(design: Design) -> list[str]:
    """The files that a tool is given. It finds the headers by itself."""
    return [name for name in design.files if not name.endswith(HEADERS)]


def readers(design: Design) -> list[str]:
    """Yosys's two readers, the likelier first. Its own knows only a part of SystemVerilog."""
    return [SLANG, VERILOG] if _is_systemverilog(design) else [VERILOG, SLANG]


def _is_systemverilog(design: Design) -> bool:
    return any(name.endswith(".sv") for name in design.files)


def _read_command(design: Design, reader: str, keep_hierarchy: bool) -> str:
    names = sources(design)
    if reader == VERILOG:
        options = ["-sv"] if _is_systemverilog(design) else []
        return " ".join([VERILOG, *options, *(f'"{name}"' for name in names)])
    options = [
        "-j 1 --single-unit --ignore-assertions --ignore-timing -D SYNTHESIS",
        # As lenient as Verilator, which has taken the source.
        "--compat vcs --timescale 1ns/1ps --unroll-limit 100000",
        "" if _is_systemverilog(design) else "--std 1364-2005",
        "--best-effort-hierarchy" if keep_hierarchy else "",
    ]
    return " ".join([SLANG, *filter(None, options), "--top", design.top, *names])
