"""Latches that save energy: clock gates for registers, and barriers against glitches."""

from typing import Any

from migen import ClockDomain, ClockSignal, Instance, Signal
from migen.fhdl.specials import Special

from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.word import Word


class ClockGates(Special):
    """The gated clocks of a circuit: one for each enable.

    Migen cannot describe a latch, so the gate is a module of Verilog. The latch holds the enable
    while the clock is high, so that only whole pulses pass.
    """

    SOURCE = """
module clock_gate(input clk, input enable, output gated);
reg passes;
/* verilator lint_off LATCH */
always @(*) if (!clk) passes = enable;
/* verilator lint_on LATCH */
assign gated = clk & passes;
endmodule
"""

    def __init__(self, circuit: Circuit):
        super().__init__()
        self.circuit = circuit
        self._domains: dict[object, str] = {}
        circuit.specials += self

    def update(self, register: Word, value: Word, enable: Word) -> None:
        """As `Circuit.update`, but with no multiplexer to hold the old value."""
        circuit, name, key = self.circuit, register.detail.name_override, _formula(enable)
        if key not in self._domains:
            self._domains[key] = name
            domain = ClockDomain(name, reset_less=True)
            circuit.clock_domains += domain
            passes = circuit.wire(enable, f"{name}_enable")
            circuit.specials += Instance(
                "clock_gate", i_clk=ClockSignal(), i_enable=passes, o_gated=domain.clk
            )
        statements = getattr(circuit.sync, self._domains[key])
        statements += register.detail.eq(circuit.wire(value, f"{name}_next"))

    @staticmethod
    def emit_verilog(gates: "ClockGates", names: Any, add_data_file: Any) -> str:
        add_data_file("clock_gate.v", gates.SOURCE)
        return ""


class GlitchBarriers(Special):
    """Latches that open in the second half of each cycle with `enable`.

    By then the logic before them has come to rest, so the logic behind them sees one change.
    """

    SOURCE = """
module glitch_barrier #(parameter WIDTH = 1) (
    input clk, input enable, input [WIDTH-1:0] given, output reg [WIDTH-1:0] settled
);
/* verilator lint_off LATCH */
always @(*) if (!clk && enable) settled = given;
/* verilator lint_on LATCH */
endmodule
"""

    def __init__(self, circuit: Circuit, enable: Word):
        super().__init__()
        self.circuit, self.enable = circuit, enable

    def __call__(self, word: Word) -> Word:
        """The same value, by the end of the cycle."""
        circuit, settled = self.circuit, Signal(word.width, name_override="settled")
        pins = {"i_enable": circuit.wire(self.enable), "i_given": circuit.wire(word)}
        circuit.specials += (
            self,
            Instance(
                "glitch_barrier", p_WIDTH=word.width, i_clk=ClockSignal(), o_settled=settled, **pins
            ),
        )
        return circuit.read(settled)

    @staticmethod
    def emit_verilog(barriers: "GlitchBarriers", names: Any, add_data_file: Any) -> str:
        add_data_file("glitch_barrier.v", barriers.SOURCE)
        return ""


def _formula(word: Word) -> object:
    """Equal for two words that are made in the same way."""
    if word.op == "input":
        return word
    return word.op, word.width, word.value, word.detail, *map(_formula, word.operands)
