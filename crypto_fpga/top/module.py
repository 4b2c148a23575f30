"""What the top modules of all scopes share: the clock, and the names of ports."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from migen import ClockDomain, Module, Signal

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.masks import find_masks
from crypto_fpga.gateware.verilog import Design, emit


def numbered_ports(parts: Sequence[Any]) -> tuple[dict[str, Signal], dict[str, Signal]]:
    inputs: dict[str, Signal] = {}
    outputs: dict[str, Signal] = {}
    for number, part in enumerate(parts):
        inputs |= {f"{name}_{number}": port for name, port in part.inputs().items()}
        outputs |= {f"{name}_{number}": port for name, port in part.outputs().items()}
    return inputs, outputs


def clocked(
    spec: CoreSpec,
    name: str,
    parts: list[Any],
    inputs: dict[str, Signal],
    outputs: dict[str, Signal],
) -> Design:
    top = Module()
    # There is no global reset: `init` restarts all that needs it.
    domain = ClockDomain("sys", reset_less=True)
    top.clock_domains += domain
    top.submodules += parts
    if masks := find_masks(*parts):
        inputs = inputs | masks.inputs()
    design = emit(top, name, {"clk": domain.clk} | inputs, outputs)
    if spec.user:
        return replace(design, files=design.files | {spec.user.hdl.file_name: spec.user.hdl.text})
    return design
