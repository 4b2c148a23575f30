"""The link master against a slave that shares no code with it, and answers at random times."""

import random
import struct

import pytest

from boards.simulation.board import SimulatedBoard, Simulation
from boards.tools.verilator.build import build_model
from crypto_fpga.gateware.verilog import Design
from host.driver.session import Exchange, Session
from protocol import commands
from protocol.commands import REPORT_BYTES, JobReport, JobStatus, Opcode
from protocol.link import WIRED_LINKS, WIRES

# It folds all that it takes into `sum`. It gives that sum, a 1, and its own counts of busy cycles
# and of all cycles. After each word it rests for `gap` cycles, which `init` sets, or for longer.
SLAVE = """
module slave(input clk, rst_n, init, load, fetch, eom, input [15:0] idata,
             output reg ack, output reg busy, output reg [15:0] odata);
  reg [31:0] noise = 1;
  reg [15:0] sum, cycles, busy_cycles, fetched;
  reg [2:0] gap;
  reg [5:0] rest;
  wire moves = (load | fetch) && rest == 0;
  always @(posedge clk) begin
    noise <= noise * 1664525 + 1013904223;
    ack <= moves;
    busy <= (load | fetch) && fetched == 0 && noise[20];
    busy_cycles <= busy_cycles + busy;
    if (load | fetch) cycles <= cycles + 1;
    if (rest != 0) rest <= rest - 1;
    if (moves) rest <= gap + (noise[31] ? 0 : noise[30] ? noise[25:24] : noise[28:24]);
    if (moves && load) sum <= sum * 31 + idata + (eom ? 777 : 0);
    if (moves && fetch) fetched <= fetched + 1;
    odata <= !moves ? noise[27:12] : fetched == 0 ? sum : fetched == 2 ? busy_cycles
           : fetched == 3 ? cycles + 1 : fetched;
    if (init) gap <= idata[2:0];
    if (!rst_n) {ack, busy, sum, cycles, busy_cycles, fetched, rest} <= 0;
  end
endmodule
"""


def slave_board(**choices):
    inputs, outputs = (
        {wire.name: wire.width for wire in WIRES if wire.to_core == inward}
        for inward in (True, False)
    )
    design = Design("slave", {"slave.v": SLAVE}, inputs | {"clk": 1}, outputs)
    return SimulatedBoard(build_model(design), Simulation(**choices))


def run_jobs(board, jobs, cycles_per_word, gap):
    def exchange(words):
        data = struct.pack(f">{len(words)}H", *words)
        request = [
            commands.start(variant=gap, cycles_per_word=cycles_per_word),
            *commands.load(data, last=True),
            commands.command(Opcode.FETCH, 4),
        ]
        return Exchange(lambda: request, 8 + REPORT_BYTES)

    replies = Session(board).run(map(exchange, jobs))
    return [(struct.unpack(">4H", each[:8]), JobReport.decode(each[8:])) for each in replies]


@pytest.mark.parametrize("link", WIRED_LINKS)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_each_word_moves_once_and_both_ends_count_alike(link, seed):
    generator, pace = random.Random(seed), link.cycles_per_word
    sizes = [1, 2, 15, 16, 17, 4096, *(generator.randrange(1, 200) for _ in range(100))]
    jobs = [[generator.getrandbits(16) for _ in range(size)] for size in sizes]
    board = slave_board(seed=seed, stall_chance=0.05 * (seed - 1), stall_cycles=100)

    for words, (fetched, report) in zip(jobs, run_jobs(board, jobs, pace, pace - 1), strict=True):
        folded = 0
        for word in words:
            folded = folded * 31 + word
        checksum, one, busy_cycles, cycles = fetched
        assert (checksum, one) == ((folded + 777) % 2**16, 1)
        # A handshake of several cycles ends one cycle after its `ack`.
        total = cycles + (pace > 1)
        assert report == (JobStatus.OK, total, busy_cycles, pace * len(words), pace * 4)


def test_slave_that_answers_too_soon_is_caught_and_the_next_job_runs():
    board = slave_board()
    [(_, hasty)] = run_jobs(board, [range(100)], cycles_per_word=3, gap=1)
    [(_, proper)] = run_jobs(board, [range(100)], cycles_per_word=3, gap=2)
    assert (hasty.status, proper.status) == (JobStatus.EARLY_ACK, JobStatus.OK)
