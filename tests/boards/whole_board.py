"""A board's own top levels, joined pin to pin, and driven by its oscillator and its USB chip."""

from contextlib import contextmanager

from boards.building.manifest import FpgaRole
from boards.building.timing import BuildTiming
from boards.building.top import make_project
from boards.cores import find_core
from boards.hardware import find_board
from boards.simulation.board import Harness, Simulation
from boards.simulation.serve import serving
from boards.tools.verilator.model import Model
from control_fpga.phys import make_phy
from control_fpga.phys.phy import BUS
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.top.link import link_design
from protocol.frames import HEARTBEAT_CYCLES
from protocol.link import Link

# A simulator without delays cannot make a faster clock. So the board's `clk` has the PLL's rate,
# the oscillator is divided from it, and the PLL passes it on only if its dividers give that rate.
# The second output rises between two edges of the first, as its phase has it.
PRIMITIVES = """
module BUFG(input I, output O); assign O = I; endmodule
module DCCA(input CLKI, CE, output CLKO); assign CLKO = CLKI && CE; endmodule
module EHXPLLL(input CLKI, RST, STDBY, output CLKOP, CLKOS, CLKOS2, output reg LOCK = 0);
  parameter CLKI_DIV = 0, CLKFB_DIV = 0, FEEDBK_PATH = "";
  parameter CLKOP_ENABLE = "", CLKOP_DIV = 0, CLKOP_CPHASE = 0, CLKOP_FPHASE = 0;
  parameter CLKOS_ENABLE = "", CLKOS_DIV = 0, CLKOS_CPHASE = 0, CLKOS_FPHASE = 0;
  parameter CLKOS2_ENABLE = "", CLKOS2_DIV = 0, CLKOS2_CPHASE = 0, CLKOS2_FPHASE = 0;
  localparam FEEDBACK_DIV = FEEDBK_PATH == "INT_OS2" ? CLKOS2_DIV : 0;
  localparam LAG = CLKOS_CPHASE - CLKOP_CPHASE;
  reg [7:0] ratio = 0;
  reg was_high = 0;
  always @(posedge pcb.clk) begin
    was_high <= CLKI;
    ratio <= CLKI && !was_high ? 1 : ratio + 1;
    if (CLKI && !was_high)
      LOCK <= !RST && !STDBY && ratio * CLKI_DIV * CLKOP_DIV == CLKFB_DIV * FEEDBACK_DIV
              && CLKOS_DIV == CLKOP_DIV && 4 * LAG == 3 * CLKOP_DIV;
  end
  reg runs = 0;
  always @(negedge pcb.clk) runs <= LOCK;
  assign CLKOP = pcb.clk && runs, CLKOS = !pcb.clk && runs;
endmodule
"""


def top_level(name, core="sha256"):
    board = find_board(name)
    return simulate(board, projects(board, core))


@contextmanager
def plugged_in(name, core="sha256"):
    """The path of a serial port with the board behind it. The block's end unplugs it."""
    with serving(top_level(name, core)) as path:
        yield path


def projects(board, core="sha256", link=Link.CLASSIC, clock_hz=None):
    timing = BuildTiming.at_most(board.sys_hz, clock_hz or board.clock_hz)
    crypto = link_design(find_core(core), link)
    return {role: make_project(board, role, timing, crypto) for role in board.fpgas}


def simulate(board, projects, files=None, oscillator_hz=None):
    """`files` stand in for the projects' Verilog; `oscillator_hz` for the board's oscillator."""
    phy = make_phy(board.sys_hz, board.chip)
    inputs = {"clk": 1} | {name: len(pin) for name, pin in phy.inputs.items()}
    outputs = {name: len(pin) for name, pin in phy.outputs.items()}
    has_trigger = any("trigger" in each.pins.values() for each in projects.values())
    outputs |= {"scope": 1, "scope_clock": 1} if has_trigger else {}
    ports = [f"input [{width - 1}:0] {name}" for name, width in inputs.items()]
    ports += [f"output [{width - 1}:0] {name}" for name, width in outputs.items()]
    lines = [f"module pcb({', '.join(ports)});"]
    for role, project in projects.items():
        lines += _place(project, "far_" if role is FpgaRole.CRYPTO else "")
    for name, wire in board.link.items():
        near = projects[FpgaRole.CONTROL].pins[wire.control]
        far = "far_" + projects[FpgaRole.CRYPTO].pins[wire.crypto]
        comes_back = name.startswith(("ack", "busy", "odata"))
        lines.append(f"assign {near} = {far};" if comes_back else f"assign {far} = {near};")
    lines += ["assign scope = trigger, scope_clock = capture_clock;"] * has_trigger
    lines += [*_oscillator(board), *_chip(phy), "endmodule", PRIMITIVES]

    if files is None:
        files = {k: text for each in projects.values() for k, text in each.design.files.items()}
    design = Design("pcb", files | {"pcb.v": "\n".join(lines)}, inputs, outputs)
    clock_hz = (oscillator_hz or board.oscillator_hz) * board.oscillator_multiplier
    # Only a missing heartbeat shows from outside that the board is at rest.
    patience_cycles = 2 * HEARTBEAT_CYCLES * board.oscillator_divider
    model = Model.of(design)
    pcb = Harness(model, Simulation(clock_hz=clock_hz, chip=board.chip), patience_cycles)
    pcb.pins = model
    return pcb


def _oscillator(board):
    if board.oscillator_multiplier == 1:
        return [f"assign {board.oscillator} = clk;"]
    return [
        "reg [7:0] beat = 0;",
        f"always @(posedge clk) beat <= (beat + 1) % {board.oscillator_multiplier};",
        f"assign {board.oscillator} = beat == 0;",
    ]


def _chip(phy):
    """Join the pads to the ports that the chip's model knows."""
    pad = f"{phy.resource}_"
    lines = [f"assign {pad}{name} = {name};" for name in phy.inputs if name not in BUS]
    lines += [f"assign {name} = {pad}{name};" for name in phy.outputs if name not in BUS]
    if strobe := phy.chip_drives:
        lines += [
            f"assign {pad}data = {strobe} ? 8'bz : data_i;",
            f"assign data_o = {pad}data, data_oe = {strobe} && {pad}data !== 8'bzzzzzzzz;",
        ]
    return lines


def _place(project, prefix):
    names = [bit.partition("[")[0] for bit in project.pins.values()]
    ports = dict.fromkeys(names)
    wires = [f"wire [{names.count(port) - 1}:0] {prefix}{port};" for port in ports]
    connections = ", ".join(f".{port}({prefix}{port})" for port in ports)
    return [*wires, f"{project.design.top} {prefix}fpga({connections});"]
