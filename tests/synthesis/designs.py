"""Small designs whose cost is known without a tool."""

import struct
from random import Random

from boards.tools.synthesis.job import Heeded, Job, Recording
from boards.tools.synthesis.targets import TARGETS
from boards.tools.verilator.model import Model
from crypto_fpga.gateware.verilog import Design

# Those that need neither a vendor's tool nor OpenROAD.
OPEN_TARGETS = [
    name for name, target in TARGETS.items() if target.method in ("mapped", "routed", "pre-layout")
]


def design(verilog, name="top.v"):
    return Design("top", {name: verilog})


def recorded(body, before="", cycles=200, **options):
    """A job for a module with fixed ports, and what Verilator makes of it for random inputs."""
    verilog = f"""{before}
        module top(input clk, rst, input [31:0] given, output [31:0] result);
            {body}
        endmodule"""
    whole = Design("top", {"top.v": verilog}, {"clk": 1, "rst": 1, "given": 32}, {"result": 32})
    model, random = Model.of(whole), Random(1)
    rows = b""
    for cycle in range(cycles):
        model["rst"], model["given"], model["clk"] = cycle % 70 < 2, random.getrandbits(32), 0
        model.eval()
        is_reset = cycle >= 3
        rows += struct.pack("<BIIB", model["rst"], model["given"], model["result"], is_reset)
        model["clk"] = 1
        model.eval()
    widths = {"rst": 1, "given": 32, "result": 32, "is_reset": 1}
    heeded = [Heeded("result", ["is_reset"])]
    recording = Recording("random inputs", widths, ["rst", "given"], heeded, rows)
    return Job(whole, recordings=[recording], **options)


def scrambler(bits):
    """`bits` registers, each behind one LUT, and more port bits than a small part has pins."""
    return design(f"""
        module top(input clk, input [{bits - 1}:0] given, output reg [{bits - 1}:0] state = 1);
            always @(posedge clk) state <= given ^ {{state[0], state[{bits - 1}:1]}};
        endmodule""")


ADDER = Job(
    design("""
        module top(input clk, input [15:0] given, output reg [15:0] sum = 5);
            reg [15:0] held = 0;
            always @(posedge clk) begin held <= given; sum <= sum + held; end
        endmodule""")
)
