"""Verilog modules that a design instantiates, and carries in its own file."""

from __future__ import annotations

from typing import Any

from migen.fhdl.specials import Special

from crypto_fpga.gateware.verilog import OWN_MODULES


class OwnModule(Special):
    def __init__(self, module: str):
        super().__init__()
        self.module = module

    @staticmethod
    def emit_verilog(own: OwnModule, names: Any, add_data_file: Any) -> str:
        add_data_file(f"{own.module}.v", OWN_MODULES[own.module])
        return ""
