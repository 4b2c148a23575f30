"""Commands with `--board`, on the ULX3S of `desk.py`."""

import hashlib
import re
from types import SimpleNamespace

import pytest

from boards.cores import find_core
from boards.simulation.serve import serving
from boards.tools.cache import cache_folder
from host import Message
from host.driver.runners import BoardRunner
from host.on_board import Rig, in_turn
from host.results.published import kobayashi
from host.results.store import Store
from host.studies import Plan, study
from tests.boards.whole_board import top_level
from tests.on_board.desk import TOO_LARGE
from tests.usb.cw305 import SimulatedCw305
from tests.usb.rig import simulated_board


@pytest.fixture
def on_board(cli, desk):
    return lambda *words: cli(*words, "--board", "ulx3s", "--port", desk.port)


def cycles(rows):
    return [(each["core"], each["message_bits"], each["cycles"]) for each in rows]


def test_demo_runs_on_a_board_and_survives_unplugging(cli, on_board, desk, no_routing):
    # In the third core's turn the board comes back. In the fifth's, the sixth load, it does not.
    desk.pulls, desk.replugs = {3: 6000, 6: 6000}, 1
    stopped = on_board("demo", "--json")
    assert stopped.status == 3
    assert "Kept as run 1" in stopped.err and "20 lengths" in stopped.err
    assert "same command again" in stopped.err
    assert len(cli("report", "--json").json["performance"]) == 4

    desk.plug_in()
    outcome = on_board("demo", "--json")
    assert outcome.status == 0, outcome.err
    # Nine cores, and one more load for each time that the board was lost.
    assert len(desk.loads) == 11 and len(set(desk.loads)) == 9
    checks = outcome.json["board-checks"]
    assert [each["core"] for each in checks] == list(kobayashi())
    assert all(e["equals_simulator"] and e["compared"] == e["messages"] for e in checks)
    assert [each["reconnections"] for each in checks][:4] == [0, 0, 1, 0]
    assert all(each["resumed"] == each["messages"] for each in checks[:4])
    assert 0 < checks[4]["resumed"] < checks[4]["messages"]
    assert {each["resumed"] for each in checks[5:]} == {0}

    def counts(report):
        rows = report["against-paper"]
        return [{k: v for k, v in row.items() if k not in ("source", "board")} for row in rows]

    assert counts(outcome.json) == counts(cli("demo", "--json", "--no-store").json)
    stored = cli("report", "--json").json
    assert {(e["board"], e["source"]) for e in stored["measurements"]} == {("ulx3s", "board")}
    assert len(stored["measurements"]) == 45
    assert [each["run"] for each in stored["board-checks"]].count(2) == 9


def test_a_finished_run_is_not_recalled_and_its_bitstream_is(cli, on_board, desk, no_routing):
    first = on_board("latency", "sha256", "--bits", "0,512", "--json")
    made = desk.loads[0].stat().st_mtime_ns
    second = on_board("throughput", "sha256", "--packets", "40")
    third = on_board("latency", "sha256", "--bits", "0,512", "--json")

    simulated = cli("latency", "sha256", "--bits", "0,512", "--json", "--no-store").json
    assert cycles(first.json) == cycles(third.json) == cycles(simulated)
    assert "board_check" not in simulated[0]
    assert third.json[0]["board_check"]["resumed"] == 0
    # The heading may fold over two lines.
    assert re.search(r"Equal( |.*\n.*)counts", second.out) and "Source: board" in second.out
    assert "[1/1] sha256:basic: loading" in second.err
    assert desk.loads == [desk.loads[0]] * 3 and desk.loads[0].stat().st_mtime_ns == made

    assert cli("rerun", 1).status == 0
    assert len(desk.loads) == 4


def test_verify_goes_on_where_it_stopped_unless_told_not_to(on_board, desk, no_routing):
    desk.pulls = {1: 6000, 3: 6000}
    resumed = []
    for options in ([], ["--restart"]):
        assert on_board("verify", "sha256").status == 3
        desk.plug_in()
        verdict = on_board("verify", "sha256", "--json", *options).json
        assert verdict["source"] == "board" and not verdict["failed"]
        assert verdict["board_check"]["compared"] == verdict["passed"]
        resumed.append(verdict["board_check"]["resumed"])
    assert resumed[0] > 0 == resumed[1]


def test_ctrl_c_loses_nothing_and_a_damaged_journal_only_time(desk, no_routing):
    rig, plan = Rig("ulx3s", str(desk.port)), Plan([0, 8])

    def interrupt(share, doing):
        raise KeyboardInterrupt

    def interrupted_run():
        with pytest.raises(KeyboardInterrupt):
            study(["sha256"], plan, port=rig, on_progress=interrupt)
        journals = (cache_folder() / "unfinished").iterdir()
        return max(journals, key=lambda path: path.stat().st_mtime_ns)

    interrupted_run()
    [whole] = study(["sha256"], plan, port=rig)
    assert len(desk.loads) == 1 and whole.board_check.resumed == whole.board_check.messages

    journal = interrupted_run()
    journal.write_bytes(journal.read_bytes()[:-5])
    [mended] = study(["sha256"], plan, port=rig)
    assert mended.latencies == whole.latencies
    assert mended.board_check.resumed == whole.board_check.messages - 1
    assert not journal.exists()


def test_a_wrong_digest_is_not_resumed(desk, no_routing, monkeypatch):
    rig, cores = Rig("ulx3s", str(desk.port)), [(find_core("sha256"), None)]
    messages = [Message.of(each) for each in (b"a", b"b", b"c")]
    sound = BoardRunner.run

    def faulty(*arguments):
        for message, digest, cycles in sound(*arguments):
            yield message, bytes(32) if message is messages[1] else digest, cycles
        raise KeyboardInterrupt

    def work(index, checker):
        return [digest for _, digest, _ in checker.run_unchecked(messages)], checker.check().resumed

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(BoardRunner, "run", faulty)
        in_turn(rig, cores, work)

    right = [hashlib.sha256(each.to_bytes()).digest() for each in messages]
    assert in_turn(rig, cores, work) == [(right, 1)]


def test_any_function_can_take_turns_on_a_rig(desk, no_routing):
    cores = [(find_core("sha256"), None)]
    steps = []
    rig = Rig("ulx3s", str(desk.port), on_progress=steps.append)
    [found] = in_turn(rig, cores, lambda index, checker: checker.hash(b"abc"))

    assert found.digest == hashlib.sha256(b"abc").digest() and found.setup.board == "ulx3s"
    assert [each.split()[2].strip(",") for each in steps] == ["building", "loading", "measuring"]


def test_a_rig_takes_its_fpga_from_usb_and_a_seed_makes_a_new_bitstream(
    on_board, desk, no_routing, bus
):
    named = {"vid": 0x0403, "pid": 0x6015, "product": "ULX3S FPGA 45K v3.0.3"}
    place = {"device": str(desk.port.resolve()), "location": "1-4", "serial_number": "K00042"}
    bus.serial_ports.append(SimpleNamespace(**named, **place))
    for options in ([], ["--build-seed", 2]):
        assert on_board("latency", "sha256", "--bits", "8", *options).status == 0

    assert len(set(desk.loads)) == 2
    assert "LFE5U-45F" in desk.loads[1].with_name("outcome.json").read_text()


def test_workload_loads_a_core_for_each_algorithm(cli, on_board, desk, no_routing, tmp_path):
    calls = tmp_path / "calls.csv"
    calls.write_text("operation,algorithm,input bytes,count\nboot,sha256,99,3\nboot,luffa256,5,2\n")
    [cost] = on_board("workload", calls, "--json").json

    assert cost["cycles"] == cli("workload", calls, "--json", "--no-store").json[0]["cycles"]
    assert len(set(desk.loads)) == 2
    assert [each["board_check"]["equals_simulator"] for each in cost["cores"]] == [True, True]
    assert len(cli("report", "--json").json["board-checks"]) == 2


def test_a_core_that_does_not_fit_costs_the_others_nothing(on_board, no_routing):
    outcome = on_board("latency", TOO_LARGE, "sha256", "--bits", "8")

    assert outcome.status == 4
    assert f"{TOO_LARGE}:basic was not built: It does not fit." in outcome.err
    assert [each.result["core"] for each in Store().records("latency")] == ["sha256:basic"]


def test_a_load_that_does_not_take_gives_no_result(on_board, no_routing, stand_in):
    stand_in("openFPGALoader")
    outcome = on_board("latency", "sha256")

    assert outcome.status == 3 and "Expected the control design for ulx3s" in outcome.err
    assert not Store().records()


def test_with_a_jtag_cable_only_the_crypto_fpga_is_loaded(cli, ise, stand_in, tmp_path):
    ise()
    stand_in("impact", f'grep assignFile "$2" >> "{tmp_path}/calls"')

    def verify(board):
        with serving(board) as port:
            return cli("verify", "sha256", "--board", "sakura-g", "--port", port)

    refused = verify(simulated_board())
    assert refused.status == 3 and "checker load sakura-g-build --fpga=control" in refused.err
    assert not (tmp_path / "calls").exists()

    assert "counts equal the simulator's" in verify(top_level("sakura-g")).out
    assert (tmp_path / "calls").read_text() == 'assignFile -p 1 -file "crypto_top.bit"\n'


def test_the_only_cw305_is_found_and_needs_no_loader(cli, bus, stand_in):
    # The sync word of a Xilinx bitstream.
    stand_in("vivado", r"printf '\252\231\125\146' > both_top.bit")
    bus.chips.append(chip := SimulatedCw305(top_level("cw305")))
    outcome = cli("verify", "sha256", "--board", "cw305", "--json")

    assert outcome.status == 0, outcome.err
    assert chip.is_configured and outcome.json["board"] == "cw305"
    assert outcome.json["board_check"]["equals_simulator"]


@pytest.fixture
def no_build(monkeypatch):
    def build(*arguments):
        raise AssertionError("a build was started")

    monkeypatch.setattr("host.on_board.station.in_parallel", build)


@pytest.mark.parametrize(
    "words, status, cause",
    [
        ("demo --board nexys", 2, "The boards:"),
        ("demo --board ulx3s", 3, "No board fits"),
        ("demo --board ulx3s --port sim", 2, "needs no loading"),
        ("demo --board ulx3s --clock-mhz 900", 2, "clock can be"),
        ("demo --board arty", 4, "vivado"),
        ("demo --board sasebo-gii", 2, "prints the template"),
        ("demo --port usb", 2, "Add --board"),
        ("demo --clock-mhz 12", 2, "go with --board"),
        ("verify sha256 missing.rsp --board ulx3s", 2, "missing.rsp"),
        ("verify sha256 --board ulx3s --seed 1", 2, "simulated board"),
    ],
)
def test_faults_are_found_before_any_build(cli, stand_in, no_build, words, status, cause):
    outcome = cli(*words.split())
    assert outcome.status == status and cause in outcome.err


def test_so_are_a_missing_loader_and_a_link_that_no_board_has(on_board, no_build, monkeypatch):
    assert "needs a link" in on_board("demo", "--link", "ports").err
    monkeypatch.setenv("PATH", "")
    outcome = on_board("demo")
    assert outcome.status == 4 and "apt install openfpgaloader" in outcome.err


@pytest.mark.full
def test_a_real_bitstream_is_built_loaded_and_measured(on_board, desk):
    outcome = on_board("latency", "sha256", "--json")

    assert outcome.status == 0, outcome.err
    assert outcome.json[0]["board_check"]["equals_simulator"]
    # The preamble of every ECP5 bitstream.
    assert bytes.fromhex("ffffbdb3") in desk.loads[0].read_bytes()
