"""A core with set delays measures exactly those, and a core that misbehaves is named."""

import pytest

from boards.benches.link import LinkBench
from boards.cores import find_core
from host import Checker, Cycles, Link, Message
from host.measurement import Scope
from host.synthesis.scopes import measure_scope


@pytest.mark.parametrize(("message_bytes", "blocks"), [(0, 1), (7, 1), (8, 2), (100, 13)])
def test_set_delays_are_measured_exactly(timed, message_bytes, blocks):
    with Checker(timed.manifest) as checker:
        cycles = checker.hash(bytes(message_bytes)).cycles
    core, words = 11 * blocks + 5, 4 * blocks
    assert cycles == Cycles(total=3 * words + core + 6, core=core, input=3 * words, output=6)


def test_seven_more_busy_cycles_a_block_show_as_seven(timed):
    with Checker(timed.manifest) as checker:
        before = checker.hash(bytes(32)).cycles
    timed.edit("core.toml", "BLOCK_CYCLES = 11", "BLOCK_CYCLES = 18")
    with Checker(timed.manifest) as checker:
        after = checker.hash(bytes(32)).cycles
    assert after == before._replace(total=before.total + 5 * 7, core=before.core + 5 * 7)


def test_fetch_delay_holds_back_the_first_fetch(timed):
    timed.add_keys("fetch_delay = 40")
    with Checker(timed.manifest) as checker:
        cycles = checker.hash(b"").cycles
    # The delay starts in the last cycle of the last load.
    assert cycles.total == cycles.input - 1 + 40 + cycles.output


@pytest.mark.parametrize("command", ["hash", "monitor"])
@pytest.mark.parametrize(
    ("word", "named"),
    [("bad0", "hangs"), ("bad1", "acknowledged twice"), ("bad2", "$finish"), ("bad3", "hangs")],
)
def test_misbehaving_core_gives_status_3_and_says_why(cli, timed, command, word, named):
    outcome = cli(command, timed.manifest, "--hex", word)
    assert outcome.status == 3
    assert named in outcome.out + outcome.err


def test_finish_is_shown_with_its_line(cli, timed):
    place = f"timed.v:{timed.line_of('timed.v', '$finish')}"
    assert place in cli("hash", timed.manifest, "--hex", "bad2").err


def test_monitor_and_board_name_the_same_cycle(cli, timed):
    [report] = cli("monitor", timed.manifest, "--hex", "0000bad1", "--json").json["messages"]
    assert report["violations"][0]["cycle"] == 5
    assert "cycle 5 " in cli("hash", timed.manifest, "--hex", "0000bad1").err


def test_monitor_drives_the_link_as_the_control_fpga_does(timed):
    message = Message.of(b"two blocks")
    with Checker(timed.manifest) as checker:
        checker.transport.record_link(1000)
        checker.hash(message)
        board = checker.transport.link_recording()
    ours = LinkBench(checker.spec, Link.CLASSIC).run(message).link
    start = board["rst_n"].index(0)
    for wire in ("rst_n", "init", "load", "fetch", "eom", "idata", "ack", "busy"):
        assert [wires[wire] for wires in ours] == board[wire][start : start + len(ours)]


def test_log_lists_every_word_with_its_wait(cli, timed):
    [report] = cli("monitor", timed.manifest, "--text", "abc", "--log", "--json").json["messages"]
    loads, fetches = report["words"][:4], report["words"][4:]
    assert [word["word"] for word in loads] == [0x6162, 0x6380, 0, 0]
    assert [word["eom"] for word in loads] == [False, False, False, True]
    assert [(word["kind"], word["busy"]) for word in fetches] == [("fetch", 16), ("fetch", 0)]
    assert "6380" in cli("monitor", timed.manifest, "--text", "abc", "--log").out


def test_stalls_find_a_core_that_counts_on_the_next_word(cli, timed):
    arguments = ("monitor", timed.manifest, "--hex", "bad40001" * 8)
    assert cli(*arguments).status == 0
    outcome = cli(*arguments, "--stalls", 1)
    assert outcome.status == 3
    assert "neither load nor fetch" in outcome.out


@pytest.mark.parametrize("command", ["hash", "monitor"])
def test_random_initial_values_find_a_register_that_is_never_set(cli, timed, command):
    assert cli(command, timed.manifest, "--hex", "bad5").status == 0
    assert cli(command, timed.manifest, "--hex", "bad5", "--seed", 1).status == 1


def test_monitor_names_a_violation_at_the_cores_own_ports(cli, example):
    core = example("lwc-ascon")
    core.edit("ascon_lwc.sv", "SQUEEZE: if (do_ready)", "SQUEEZE: if (1)")
    outcome = cli("monitor", core.manifest, "--stalls", 1, "--patience", 200)
    assert outcome.status == 3
    assert "`do_data` changed before `do_ready`" in outcome.out


@pytest.mark.full
def test_fifo_core_that_writes_a_cycle_late_is_measured_and_named(cli, example):
    core = example("fifo-cubehash")
    core.edit("cubehash_fifo.vhd", "<= writes;", "<= writes when rising_edge(clk);")
    core.edit("cubehash_fifo.vhd", "(x(0));", "(x(0)) when rising_edge(clk);")
    assert cli("verify", core.manifest).status == 0
    outcome = cli("monitor", core.manifest, "--stalls", 1)
    assert outcome.status == 3
    assert "`dst_write` is high while `dst_ready` says" in outcome.out


@pytest.mark.full
def test_lwc_core_on_an_eight_bit_bus(cli, timed):
    (timed.folder / "timed.v").write_text("""
        module timed(input clk, rst, input [7:0] pdi_data, sdi_data, input pdi_valid, sdi_valid,
                     output pdi_ready, output [7:0] do_data, output do_valid, input do_ready);
            reg [3:0] step;  // 0 to 4 the instruction and header, 5 the blocks, 6 to 14 the reply.
            reg [15:0] length, taken;
            reg [31:0] total;
            wire [7:0] next = taken < length ? pdi_data : taken == length ? 8'h80 : 8'h00;
            wire [71:0] reply = {32'h93000004, total, 8'he0};
            assign pdi_ready = step < 5 || step == 5 && taken < length;
            assign do_valid = step > 5, do_data = reply[8 * (14 - step) +: 8];
            always @(posedge clk) begin
                if (step < 5 && pdi_valid) begin
                    {length, taken, total} <= {length[7:0], pdi_data, 16'd0, 32'd1};
                    step <= step + 1;
                end
                if (step == 5 && (pdi_valid || !pdi_ready)) begin
                    total <= taken[0] ? total + next : total * 33 + 256 * next;
                    taken <= taken + 1;
                    if (taken >= length && taken[2:0] == 7) step <= 6;
                end
                if (do_valid && do_ready) step <= step == 14 ? 0 : step + 1;
                if (rst) step <= 0;
            end
        endmodule""")
    timed.manifest.write_text(
        'algorithm = "checksum.py"\ninterface = "lwc"\ntop = "timed"\nsources = ["timed.v"]'
    )
    # It takes one segment.
    timed.add_keys("max_message_bytes = 65528")
    assert cli("verify", timed.manifest).status == 0
    assert measure_scope(find_core(str(timed.manifest)), Scope.FIFO).cycles_per_block == 8


def test_core_that_holds_ack_high_is_not_taken_for_a_dead_board(cli, timed):
    timed.edit("timed.v", "ack <= 0;", "ack <= 1;")
    outcome = cli("hash", timed.manifest, "--text", "abc")
    assert outcome.status == 3
    assert "The core holds ack high" in outcome.err
