"""The counters, and what happens when the crypto FPGA fails."""

import hashlib
import re
import tracemalloc
from dataclasses import replace
from random import Random

import pytest
from migen import ClockDomain

from boards.cores import find_core
from boards.simulation.board import SimulatedBoard
from boards.tools.verilator.build import build_model
from boards.tools.verilator.model import Model
from control_fpga.link_master import LinkMaster
from crypto_fpga.gateware.verilog import Design, emit
from crypto_fpga.top.link import link_design
from host import BoardError, Checker, Cycles, Link, Message, Simulation
from host.driver.device import Device
from protocol.commands import COUNTERS, REPORT_BYTES, JobReport, JobStatus, Opcode, SocRegister
from protocol.ftdi import FT2232H, FT2232H_SYNC
from protocol.link import WIRED_LINKS


@pytest.mark.parametrize(
    "link, cycles",
    [
        ("classic", Cycles(total=531, core=195, input=288, output=48)),
        ("two-cycle", Cycles(total=419, core=195, input=192, output=32)),
        # One block and a register to load, three to hash, and the digest.
        ("stream", Cycles(total=32 + 1 + 195 + 16, core=195, input=96, output=16)),
    ],
)
def test_sha256_of_1024_bits(link, cycles):
    with Checker("sha256", link=link) as checker:
        result = checker.hash(bytes(128))
    assert result.digest == hashlib.sha256(bytes(128)).digest()
    assert (result.padded_bits, result.cycles) == (1536, cycles)


def test_counters_agree_with_the_wires():
    with Checker("blake32") as checker:
        checker.transport.record_link(1000)
        cycles = checker.hash(bytes(100)).cycles
        wires = checker.transport.link_recording()
    requests = [load | fetch for load, fetch in zip(wires["load"], wires["fetch"])]
    assert cycles.total == sum(requests) + 1
    assert cycles.core == sum(wires["busy"])
    assert cycles.input + cycles.output == 3 * sum(wires["ack"])
    last_load = max(i for i, load in enumerate(wires["load"]) if load and wires["ack"][i])
    assert [i for i, ack in enumerate(wires["ack"]) if ack and wires["eom"][i]] == [last_load]


def lone_master():
    master = LinkMaster()
    master.clock_domains.cd_sys = ClockDomain("sys", reset_less=True)
    master.comb += [master.has_room.eq(1), master.watchdog_cycles.eq(1000)]
    inputs = {"clk": master.cd_sys.clk, "busy": master.pins.busy, "valid": master.steps.valid}
    inputs |= {"opcode": master.steps.opcode, "data": master.steps.data}
    outputs = {"trigger": master.trigger, "replies": master.reply.valid, "word": master.reply.data}
    return emit(master, "master", inputs, outputs)


def start_unanswered_job(model):
    for opcode in [Opcode.START, Opcode.FETCH, *[0] * 20]:
        model["valid"], model["opcode"], model["data"] = bool(opcode), opcode, 1
        model.tick()


def test_counters_carry_into_their_top_word_and_report_it():
    # Counting so far would take hours, so this Verilog clears its counters to a large number.
    start = 0xA5C3_FFFF_FFF0
    design = lone_master()
    [(name, text)] = design.files.items()
    text, count = re.subn(r"(count_\w+ <=) \d+'d0;", rf"\1 49'd{start};", text)
    assert count == len(COUNTERS)
    model = Model.of(replace(design, files={name: text}))
    model["busy"] = 1
    start_unanswered_job(model)
    reply = b""
    for _ in range(1100):
        model.tick()
        reply += model["word"].to_bytes(2) * model["replies"]
    report = JobReport.decode(reply[-REPORT_BYTES:])
    assert report == (JobStatus.FETCH_TIMEOUT, start + 1000, start + 1000, start, start)


def test_trigger_follows_busy():
    model = Model.of(lone_master())
    start_unanswered_job(model)
    for busy in [0, 1, 1, 0, 1, 0, 0]:
        model["busy"] = busy
        model.tick()
        assert model["trigger"] == busy


@pytest.mark.parametrize("link", WIRED_LINKS)
@pytest.mark.parametrize("core", ["sha256", "hamsi256"])
def test_usb_stalls_change_no_count(core, link):
    messages = [Random(size).randbytes(size) for size in (0, 3, 200, 1500)] * 3

    def measure(**stalls):
        with Checker(core, link=link, simulation=Simulation(**stalls)) as checker:
            return list(checker.hash_many(messages))

    steady = measure()
    for seed, (chance, cycles) in enumerate([(1, 3), (0.3, 40), (0.02, 700), (0.002, 20_000)], 1):
        for chip in (FT2232H_SYNC, FT2232H):
            assert measure(chip=chip, stall_chance=chance, stall_cycles=cycles, seed=seed) == steady


def test_full_reply_queue_changes_no_count():
    # These replies are longer than their requests, so the way back is the bottleneck.
    with Checker("hamsi256", simulation=Simulation(chip=FT2232H)) as checker:
        results = list(checker.hash_many([b""] * 1000))
    assert len(results) == 1000 and len(set(results)) == 1


def test_message_far_larger_than_the_buffer(tmp_path):
    data = Random(1).randbytes(10_000_000)
    path = tmp_path / "message"
    path.write_bytes(data)
    with Checker("sha256", simulation=Simulation(stall_chance=0.001, seed=1)) as checker:
        tracemalloc.start()
        result = checker.hash(Message.from_file(path))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    blocks = len(data) // 64 + 1
    assert result.digest == hashlib.sha256(data).digest()
    assert result.cycles == Cycles(161 * blocks + 48, 65 * blocks, 96 * blocks, 48)
    assert peak < 1_000_000


def test_counter_overflow_is_an_error():
    with Checker("sha256", simulation=Simulation(counter_bits=9)) as checker:
        assert checker.hash(bytes(64)).cycles.total == 370
        with pytest.raises(BoardError, match="overflowed"):
            checker.hash(bytes(128))
        assert checker.hash(b"abc").cycles.total == 209


def stuck_board(ack):
    design = link_design(find_core("sha256"))
    ports = [f"input [{width - 1}:0] {name}" for name, width in design.inputs.items()]
    ports += [f"output [{width - 1}:0] {name}" for name, width in design.outputs.items()]
    text = f"module stuck({', '.join(ports)}); assign ack = {ack}; endmodule\n"
    library = build_model(Design("stuck", {"stuck.v": text}, design.inputs, design.outputs))
    return SimulatedBoard(library, Simulation())


@pytest.mark.parametrize("ack, cause", [(0, "does not answer"), (1, "holds ack high")])
def test_dead_crypto_fpga_is_named(ack, cause):
    with pytest.raises(BoardError, match=cause) as error:
        Checker("sha256", stuck_board(ack))
    assert error.value.exit_status == 3


def test_watchdog_names_the_word_and_the_board_recovers():
    with Checker("sha256") as checker:
        checker.device.write(SocRegister.WATCHDOG_CYCLES, 20)
        with pytest.raises(BoardError, match="hangs.*input word 33"):
            checker.hash(bytes(5000))
        with pytest.raises(BoardError, match="hangs.*digest word 1"):
            checker.hash(b"abc")
        checker.device.write(SocRegister.WATCHDOG_CYCLES, 100)
        assert checker.hash(b"abc").digest == hashlib.sha256(b"abc").digest()


def test_wrong_design_is_named_and_not_measured():
    board = SimulatedBoard.with_core(find_core("luffa256"), Link.CLASSIC, Simulation())
    assert Device(board).descriptor().core == "luffa256:basic"
    with pytest.raises(BoardError, match="Expected sha256:basic.*runs luffa256:basic"):
        Checker("sha256", board)


def test_abandoned_batch_does_not_leak_into_the_next():
    with Checker("sha256") as checker:
        next(checker.hash_many([bytes(1000)] * 100))
        assert checker.hash(b"abc").digest == hashlib.sha256(b"abc").digest()
