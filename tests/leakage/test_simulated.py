"""The test on simulated cores, plain and masked."""

import os
from dataclasses import replace
from hashlib import sha256
from hmac import digest as mac
from pathlib import Path

import h5py
import numpy as np
import pytest

from benchmarks.leakage import waveform_traces
from boards.cores import find_core
from boards.hdl.flip_flops import find_registers
from crypto_fpga.gateware.verilog import Design
from host.leakage import Request, assess
from host.leakage.schedule import Batch, Schedule
from host.leakage.trace_files import reading
from tests.leakage.conftest import PLAIN
from tests.leakage.test_statistics import welch

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "words, register, left_out",
    [
        ("sha256 --hmac", "w0", [0, 65, 130, 131, 196, 261]),
        ("sha3-256", "a17", [0, 24]),
        ("ascon-hash256", "s4", [0, 12, 24, 36, 48, 96]),
    ],
)
def test_plain_cores_leak(cli, words, register, left_out):
    outcome = cli("leakage", *words.split(), "--traces", 500, "--json")
    test = outcome.json
    assert outcome.status == 0 and test["leaks"] and test["max_t"] > 5 * test["threshold"]
    assert (test["order"], test["traces"], test["samples"]) == (1, 500, len(test["t"]))
    assert register in test["registers"] and test["left_out"] == left_out
    assert not test["timing"]["depends_on_secret"]


def test_samples_are_what_a_waveform_shows_and_t_is_scipys(tmp_path):
    request = Request(200, all_cycles=True)
    test = assess("sha3-256", request, save=tmp_path / "traces.npz")
    saved = np.load(tmp_path / "traces.npz")
    work = Schedule(find_core("sha3-256").algorithm, request).work(Batch(0, 0, 16), warms_up=True)
    messages = [row.tobytes() for row in work.messages[0]]
    shown = waveform_traces("sha3-256", messages, tmp_path / "core.vcd")
    assert (saved["traces"][:16] == shown[1:, 1:]).all()
    with pytest.warns(RuntimeWarning):
        assert test.t[:-1] == pytest.approx(welch(saved["traces"], saved["fixed"], 1)[:-1])


@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(100), marks=pytest.mark.full)])
def test_nothing_leaks_if_both_classes_are_random(seeds):
    tests = [assess("sha3-256", Request(2000, both_random=True, seed=seed)) for seed in seeds]
    assert all(max(each.max_t_by_order) < each.threshold for each in tests)
    assert not any(each.leaks for each in tests)
    assert np.std([each.t for each in tests]) == pytest.approx(1, abs=0.15)


def test_a_seed_gives_one_result_however_the_work_is_split():
    from distributed import LocalCluster

    request = Request(20_000, order=2, noise=3, seed=5)
    alone = assess("sha3-256", request, workers=1)
    assert assess("sha3-256", request, workers=3) == alone
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert assess("sha3-256", request, scheduler=cluster.scheduler_address) == alone
        assert cluster.scheduler.n_tasks
    assert assess("sha3-256", replace(request, seed=6), workers=1).t != alone.t


def test_noise_hides_a_leak_and_nets_are_more_than_registers():
    assert assess("sha3-256", Request(200, noise=10_000)).leaks is False
    assert any(
        name.startswith("chi") for name in assess("sha3-256", Request(200, nets=True)).registers
    )


@pytest.mark.parametrize(
    "name, register, cycles",
    [
        ("link-sha1", "w", 207),
        ("block-sha256", "w", 67),
        pytest.param("apb-sha256", "core.w", 120, marks=pytest.mark.full),
        pytest.param("lwc-ascon", "s", 116, marks=pytest.mark.full),
        pytest.param("fifo-cubehash", "x_reg", 218, marks=pytest.mark.full),
        pytest.param("axis-keccak", "state", 33, marks=pytest.mark.full),
    ],
)
def test_users_cores_leak_under_their_own_names(name, register, cycles):
    test = assess(EXAMPLES / name, Request(300))
    assert test.registers[0] == register and test.timing.fixed == (cycles, cycles)


@pytest.mark.parametrize("noise", [0, 2])
def test_a_core_whose_secret_moves_only_in_cycles_left_out_gets_no_verdict(cli, toy, noise):
    core = toy(keys=PLAIN)
    outcome = cli("leakage", core, "--traces", 200, "--noise", noise, "--json")
    assert outcome.json["leaks"] is None and outcome.json["untested"]
    assert "no verdict" in cli("report").out
    assert assess(core, Request(200, all_cycles=True)).leaks


@pytest.mark.parametrize("hmac", [False, True])
def test_saved_files_hold_the_messages_and_their_digests(tmp_path, hmac):
    request = Request(100, hmac=hmac, fixed="0b" * 20)
    for suffix in (".npz", ".h5", ".trs"):
        assess("sha256", request, save=tmp_path / f"t{suffix}", workers=1)
    saved = np.load(tmp_path / "t.npz")
    for message, digest in zip(*(saved[name][saved["fixed"]] for name in ("messages", "digests"))):
        key, text = b"\x0b" * 20, message.tobytes()
        assert digest.tobytes() == (mac(key, text, "sha256") if hmac else sha256(key).digest())
    with h5py.File(tmp_path / "t.h5") as file:
        assert all((file[name][:] == saved[name]).all() for name in saved)
    with reading(tmp_path / "t.trs", ["digests"]) as file:
        assert (np.vstack([each["digests"] for each in file.chunks]) == saved["digests"]).all()


def test_registers_are_told_from_nets_and_temporaries():
    text = """
    interface bus; logic [7:0] held; endinterface
    module inner #(parameter PIPED = 0) (input clk, input [7:0] d, output logic [7:0] q, bus far);
        if (PIPED) always_ff @(posedge clk) q <= d; else always_comb q = d;
        always_ff @(posedge clk) far.held <= d;
    endmodule
    module top (input clk, en, input [7:0] d, output reg [7:0] shown, output [7:0] seen);
        reg [7:0] plain, net, step, sum, kept, read_outside, by_task, latched, both, rows [0:3];
        struct packed { logic a, b; } pair;
        integer i;
        bus far ();
        inner inner (.clk, .d, .q(), .far);
        task store; by_task <= d; endtask
        assign seen = read_outside;
        always @* for (i = 0; i < 8; i = i + 1) net[i] <= d[i];
        always_latch if (en) latched = d;
        always @(negedge clk) begin
            step = d + 1;
            if (en) both = d; else both = step;
            if (en) kept = d;
            sum = sum + step;
            {shown, read_outside} = {d, d};
            for (i = 0; i < 4; i = i + 1) rows[i] <= both;
            {plain, pair.a} <= {kept ^ latched, en};
            for (int j = 0; j < 2; j += 1) rows[j] <= step;
            store;
        end
    endmodule
    """
    in_top = ["by_task", "kept", "latched", "pair", "plain", "read_outside", "rows", "shown", "sum"]
    expected = [("bus", "held"), *(("top", name) for name in in_top)]
    assert find_registers(Design("top", {"top.sv": text})) == expected


def test_cycle_count_that_depends_on_the_secret_is_reported(cli, toy, tmp_path):
    path = tmp_path / "traces.npz"
    outcome = cli("leakage", toy("slow"), "--traces", 400, "--no-probing", "--save", path)
    assert "The cycle count depends on the secret: 13 fixed, 13 to 14 random" in outcome.out
    assert np.load(path)["traces"].shape == (400, 14)


def test_one_wrong_digest_in_hundreds_stops_the_test(cli, toy):
    outcome = cli("leakage", toy("wrong"), "--traces", 5000)
    assert outcome.status == 1 and "wrong digest" in outcome.err


def test_a_later_short_test_hides_no_leak(cli):
    def reported(traces):
        found = cli("leakage", "sha3-256", "--noise", 300, "--traces", traces, "--json").json
        [row] = cli("report", "--json").json["leakage"]
        return found["leaks"], row["leaks"], row["traces"]

    assert reported(60) == (False, False, 60)
    assert reported(50) == (False, False, 60)
    assert reported(3000) == (True, True, 3000)
    assert reported(50) == (False, True, 3000)


def test_file_whose_name_is_no_text_gets_its_verdict(cli, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.npz")
    fixed = np.arange(400) % 2 == 0
    np.savez(path, traces=np.random.default_rng(0).normal(size=(400, 3)), fixed=fixed)
    found = cli("leakage", "--from", path, "--json").json
    assert (found["core"], found["leaks"]) == (path.name, False)
    assert cli("report", "--json").json["leakage"][0]["traces"] == 400


def test_results_are_stored_reported_drawn_and_repeated(cli, tmp_path):
    plot, path = tmp_path / "t.svg", tmp_path / "traces.npz"
    shown = cli("leakage", "sha3-256", "--traces", 200, "--plot", plot, "--save", path)
    assert "Left out" in shown.out and "no proof for silicon" in shown.out
    assert "<svg" in plot.read_text()
    cli("leakage", "sha3-256", "--traces", 300)
    cli("leakage", "--from", path, "--order", 2)
    cli("latency", "sha256", "--bits", 8)

    def reported(*cores):
        rows = cli("report", *cores, "--json").json.get("leakage", [])
        return [(row["core"], row["traces"], row["order"], row["source"]) for row in rows]

    ours, from_file = ("sha3-256:basic", 300, 1, "simulated"), ("traces.npz", 200, 2, "file")
    assert reported() == [ours, from_file]
    assert (reported("sha3-256"), reported("sha256"), reported(path)) == ([ours], [], [from_file])
    assert cli("rerun").status == 0
    with np.load(path) as file:
        changed = {"traces": file["traces"], "fixed": file["fixed"][::-1]}
    np.savez(path, **changed)
    assert "max_t" in cli("rerun").out


@pytest.mark.parametrize(
    "words, cause",
    [
        ("", "either a core"),
        ("sha256 --from a.npz", "either a core"),
        ("--from a.npz --hmac", "takes only"),
        ("--from a.csv", "End it in .npz"),
        ("--from missing.npz", "no file"),
        ("sha256 --order 4", "from 1 to 3"),
        ("sha256 --traces 3", "from 50"),
        ("sha256 --noise nan", "noise"),
        ("sha256 --bytes 0", "from 1 to 4096"),
        ("sha256 --fixed xyz", "not hex"),
        (f"sha256 --hmac --fixed {'00' * 65}", "1 to 64 bytes"),
        ("sha256 --plot a.txt", ".png"),
        ("sha256 --link stream", "--capture"),
        ("sha3-256 --no-masks", "takes no masks"),
    ],
)
def test_bad_requests_are_refused(cli, words, cause):
    outcome = cli("leakage", *words.split())
    assert outcome.status == 2 and cause in outcome.err
