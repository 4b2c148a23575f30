"""At the ports, the cycles between messages count."""

from pathlib import Path

import pytest

from boards.benches.period import measure_period
from boards.benches.ports import PortBench
from boards.cores import find_core
from crypto_fpga.top.fifo import fifo_design
from host import Checker, Message
from host.measurement import Scope
from host.synthesis.scopes import measure_scope

WIPE = 40
# Each message is one word. Its digest comes out eight cycles later, while the next ones go in.
PIPELINE = """module pipe(input clk, rst, input [7:0] in_tdata, input in_tkeep, in_tlast, in_tvalid,
    output in_tready, output [79:0] out_tdata, output out_tvalid, input out_tready);
    `include "toy.vh"
    reg [31:0] states [0:7];
    reg [7:0] full;
    integer i;
    assign out_tvalid = full[7];
    assign in_tready = !out_tvalid || out_tready;
    for (genvar k = 0; k < 10; k = k + 1) assign out_tdata[8*k+:8] = squeeze(states[7], k);
    always @(posedge clk) begin
        if (in_tready) begin
            full <= {full[6:0], in_tvalid};
            states[0] <= absorb(1, in_tdata);
            for (i = 1; i < 8; i = i + 1) states[i] <= states[i-1];
        end
        if (rst) full <= 0;
    end
endmodule
"""


@pytest.fixture
def wiping(toy):
    """A core that takes no word for `WIPE` cycles after each digest."""
    core = toy("axis", "stream", "[constants]\noutput_bytes = 10")
    source = Path(core).with_name("stream.v")
    done = "{state, given, ended} <= {32'd1, 32'd0, 1'b0}"
    wipes = f"{{state, given, ended, rest}} <= {{32'd1, 32'd0, 1'b0, 32'd{WIPE}}}"
    source.write_text(source.read_text().replace(done, wipes))
    return core


def test_workloads_packets_and_the_period_count_a_wipe(cli, wiping, tmp_path):
    calls = tmp_path / "calls.csv"
    calls.write_text("algorithm,input bytes,count\ntoy,64,100\n")
    [alone] = cli("latency", wiping, "--bytes", 64, "--link", "ports", "--json").json
    each = alone["cycles"]["total"] + WIPE

    [cost] = cli("workload", calls, wiping, "--link", "ports", "--json").json
    packets = cli("throughput", wiping, "--packets", 64, "--link", "ports", "--json").json

    assert cost["cycles"]["total"] == 100 * each
    assert packets[-1]["cycles"]["total"] == each
    assert measure_scope(find_core(wiping), Scope.CORE).period_cycles == each
    # The core shows no `busy`, so its work cannot be told from its transfers.
    assert cost["interface_share"] is None and alone["cycles"]["core"] is None


def test_packets_overlap_and_calls_do_not(toy):
    core = toy("axis", "pipe")
    Path(core).with_name("pipe.v").write_text(PIPELINE)
    with Checker(core, link="ports") as checker:
        [(alone, closely)] = checker.hash_in_a_row([b"a"])
        [(_, in_turn)] = checker.hash_in_a_row([b"a"], in_turn=True)

    assert in_turn.total == alone.cycles.total == 9
    assert closely.total <= 9 / 2


def test_the_period_is_the_distance_between_first_words():
    spec = find_core("sha256")
    bench = PortBench(fifo_design(spec), spec, record=True)
    period = measure_period(bench, Message.of(bytes(64)))
    trace = bench.trace()
    takes = [
        n for n, pair in enumerate(zip(trace["din_valid_0"], trace["din_ready_0"])) if all(pair)
    ]

    # Two blocks are 16 words.
    assert period.total == takes[32] - takes[16]
