"""A mark in the Verilog that keeps synthesis to the LUT levels as they were written."""

from __future__ import annotations

from typing import Any

from migen import Instance, Signal
from migen.fhdl.specials import Special

from crypto_fpga.gateware.verilog import LUT4_BOUNDARY
from crypto_fpga.word import Word

SOURCE = """
(* keep_hierarchy *)
module {} #(parameter WIDTH = 1) (input [WIDTH-1:0] given, output [WIDTH-1:0] same);
assign same = given;
endmodule
"""


class LutBoundary(Special):
    """What a `Circuit` makes of `Word.boundary()`: the end of a level of LUTs.

    ABC restructures logic across any wire, even one marked `keep`, and for wide XORs finds many
    more LUTs than were written. It cannot look through a module, so the words pass through an
    empty one. This costs no logic and no delay.
    Those that are `lut4_only` have a module of their own, which `Design.for_wide_luts` opens up.
    """

    def __init__(self, circuit: Any):
        super().__init__()
        self.circuit = circuit
        self.modules: set[str] = set()
        circuit.specials += self

    def __call__(self, word: Word, lut4_only: bool) -> Signal:
        module = LUT4_BOUNDARY if lut4_only else "lut_boundary"
        self.modules.add(module)
        same, given = Signal(word.width, name_override="kept"), self.circuit.wire(word)
        self.circuit.specials += Instance(module, p_WIDTH=word.width, i_given=given, o_same=same)
        return same

    @staticmethod
    def emit_verilog(boundary: LutBoundary, names: Any, add_data_file: Any) -> str:
        for module in sorted(boundary.modules):
            add_data_file(f"{module}.v", SOURCE.format(module))
        return ""
