"""Key recovery. Forged tags are held to Python's HMAC and to PyCryptodome's KMAC."""

import hmac
import random
import sqlite3
import tracemalloc
from contextlib import closing

import h5py
import numpy as np
import pytest
from Crypto.Hash import KMAC128

from boards.cores import find_core
from host.attack import AttackRequest, analysis, attack, attack_board, attack_file
from host.attack.construction import Construction
from host.attack.correlation import Correlator
from host.results.store import Store

KEY = bytes(range(7, 39))
TAG = hmac.digest(KEY, b"abc", "sha256").hex()
HMAC = AttackRequest(hmac=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("attack") / "traces.npz"
    attack("sha256", AttackRequest(True, 8000, KEY.hex()), save=path)
    return dict(np.load(path))


def forges(core, seed, algorithm="sha256", **options):
    key = random.Random(seed).randbytes(32)
    found = attack(core, AttackRequest(True, key=key.hex(), seed=seed, **options), forge=b"abc")
    return found.forged == hmac.digest(key, b"abc", algorithm).hex()


def test_a_saved_file_has_no_key_and_gives_the_forgery(cli, tmp_path):
    path, plot = tmp_path / "traces.h5", tmp_path / "attack.svg"
    command = "attack", "sha256", "--hmac", "--json"
    first = cli(*command, "--key", KEY.hex(), "--traces", 8000, "--save", path).json
    with h5py.File(path) as file:
        assert {name: len(file[name]) for name in file} == dict.fromkeys(
            ("traces", "messages", "digests"), 8000
        )
        assert bytes(file["digests"][-1]) == hmac.digest(KEY, bytes(file["messages"][-1]), "sha256")
    found = cli(*command, "--from", path, "--forge", "616263", "--plot", plot).json
    assert (found["recovered"], found["traces"], found["forged"]) == (True, 8000, TAG)
    assert found["traces_to_disclosure"] == first["traces_to_disclosure"] < 8000
    for state in found["states"]:
        assert state["ranks"][0]["mean"] > 20 and state["ranks"][-1]["worst"] == 1
        assert max(state["snr"]) > 2 * state["chance_snr"]
    inner, outer = (np.argmax(each["snr"]) for each in found["states"])
    assert 128 <= outer - inner <= 135 and plot.stat().st_size
    assert cli("rerun").status == 0
    with closing(sqlite3.connect(Store().path)) as database:
        rows = str(database.execute("SELECT request, result FROM results").fetchall())
    assert found["states"][0]["value"] not in rows and KEY.hex() not in rows


@pytest.mark.parametrize("core", ["sha256:best", "examples/block-sha256"])
def test_other_cores_fall_too(core):
    assert forges(core, seed=5)


def test_a_scopes_file(saved, tmp_path):
    """Late, upside down, on a drifting offset, in 8 bits, and with a pulse for each cycle."""
    generator = np.random.default_rng(1)
    traces = np.kron(saved["traces"], [0.3, 1, 0.6, 0.1, 0])
    traces = np.pad(traces, [(0, 0), (333, 50)]) + generator.normal(0, 8, (len(traces), 1))
    traces = np.clip(100 - 0.3 * traces + generator.normal(0, 0.7, traces.shape), -128, 127)
    arrays = {"traces": traces.round().astype(np.int8), "digests": saved["digests"][:, :16]}
    np.savez(tmp_path / "scope.npz", **saved | arrays)
    found = attack_file("sha256", tmp_path / "scope.npz", HMAC, forge=b"abc")
    assert found.forged == TAG[:32]


def test_a_long_trace_that_is_half_idle(saved, tmp_path):
    """Eight noisy samples a cycle."""
    traces = np.kron(saved["traces"], np.float32([0.3, 1, 0.8, 0.5, 0.3, 0.1, 0, 0]))
    traces = np.pad(traces, [(0, 0), (1501, 600)])
    traces += np.random.default_rng(1).integers(-3, 4, traces.shape, np.int8)
    np.savez(tmp_path / "long.npz", **saved | {"traces": traces.astype(np.int16)})
    found = attack_file("sha256", tmp_path / "long.npz", HMAC, forge=b"abc")
    assert found.pooled > 1 and found.forged == TAG


@pytest.mark.parametrize("shuffled", [["traces"], ["messages"], ["digests"]])
def test_wrong_pairs_recover_nothing(saved, tmp_path, shuffled):
    arrays = {name: np.roll(saved[name], 1, axis=0) for name in shuffled}
    np.savez(tmp_path / "wrong.npz", **saved | arrays)
    found = attack_file("sha256", tmp_path / "wrong.npz", HMAC, forge=b"abc")
    assert (found.recovered, found.traces_to_disclosure, found.forged) == (False, None, None)
    assert [each.value for each in found.states] == [None, None]


def test_a_key_beside_a_file_only_ranks(saved, tmp_path):
    np.savez(tmp_path / "wrong.npz", **saved | {"traces": saved["traces"][::-1]})
    found = attack_file("sha256", tmp_path / "wrong.npz", AttackRequest(True, key=KEY.hex()))
    assert not found.recovered and 60 < found.states[0].ranks[-1].mean < 200
    assert found.max_snr < found.states[0].chance_snr


def test_memory_does_not_grow_with_the_traces(monkeypatch):
    monkeypatch.setattr(analysis, "HELD_BYTES", 1 << 20)
    generator = np.random.default_rng(0)

    def peak(count):
        def chunks():
            for _ in range(count):
                messages = generator.integers(256, size=(4000, 32), dtype=np.uint8)
                yield analysis.Chunk(generator.random((4000, 64)), messages, messages)

        tracemalloc.start()
        analysis.Analysis(Construction(find_core("sha256").algorithm, True)).run(
            chunks(), 4000 * count
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # By the smaller count, the largest batches have begun.
    assert peak(250) < 1.2 * peak(30)


def test_it_succeeds_if_it_needs_more_traces_than_it_can_hold(saved, tmp_path, monkeypatch):
    """The memory holds under 1,500 traces, and each state needs more."""
    monkeypatch.setattr(analysis, "HELD_BYTES", 200_000)
    np.savez(tmp_path / "t.npz", **saved)
    found = attack_file("sha256", tmp_path / "t.npz", HMAC, forge=b"abc")
    assert found.forged == TAG
    for state in found.states:
        assert state.ranks[-1].traces > 1500 and state.ranks[-1].worst == 1


def test_correlations_are_numpys():
    generator = np.random.default_rng(2)
    values = generator.integers(256, size=(900, 3), dtype=np.uint8)
    levels = generator.integers(-32767, 32768, size=(900, 70), dtype=np.int16)
    correlator = Correlator(3, 70)
    for rows in (slice(1), slice(1, None)):
        correlator.add(values[rows], levels[rows])
    bits = np.unpackbits(values, axis=1, bitorder="little")
    expected = np.corrcoef(bits.T, levels.T)[:24, 24:]
    assert correlator.correlations() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "arguments", ["kmac128 --key {}", "kmac128@key={}", "sha256 --hmac --key={}"]
)
def test_no_key_is_stored(cli, arguments):
    assert cli("attack", *arguments.format(KEY.hex().upper()).split(), "--traces", 250).status == 0
    with closing(sqlite3.connect(Store().path)) as database:
        rows = [
            database.execute(f"SELECT * FROM {each}").fetchall() for each in ("runs", "results")
        ]
    assert all(rows) and KEY.hex() not in str(rows).lower()


def test_a_later_failure_hides_no_recovery(cli, saved, tmp_path):
    path = tmp_path / "traces.npz"
    np.savez(path, **saved)

    def reported(*options):
        cli("attack", "sha256", "--hmac", "--from", path, *options)
        [row] = cli("report", "--json").json["attacks"]
        return row["recovered"], row["traces"]

    assert reported("--traces", 300) == (False, 300)
    assert reported("--traces", 250) == (False, 300)
    assert reported() == (True, 8000)
    assert reported("--traces", 250) == (True, 8000)
    np.savez(path, **{name: rows[:260] for name, rows in saved.items()})
    assert reported() == (False, 260)


def test_kmac():
    found = attack("kmac128", AttackRequest(key=KEY.hex()), forge=b"abc")
    assert found.forged == KMAC128.new(key=KEY, data=b"abc", mac_len=32).hexdigest()


def test_a_board_is_sent_what_is_simulated(saved):
    """The scope is a stand-in, which plays the simulated traces back."""
    halves = iter(saved["traces"].reshape(16000, -1))

    def capture(run):
        run()
        return next(halves)

    request = AttackRequest(True, 8000, KEY.hex())
    found = attack_board("sha256", capture, "sim", request, forge=b"abc")
    assert (found.source, found.forged) == ("simulated board", TAG)


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("sha256", "Add --hmac"),
        ("kmac128 --hmac", "Drop --hmac"),
        ("sha256 --hmac --from traces.npz --jobs 2", "--jobs is for simulated"),
        ("blake256 --hmac", "only on Keccak and SHA-2"),
        ("sha256 --hmac --bytes 3", "16 bytes or more"),
        ("sha256 --hmac --traces 3", "from 250"),
        ("sha256 --hmac --noise nan", "noise"),
        ("sha256 --hmac --key xyz", "not hex"),
        ("sha256 --hmac --forge 6", "not hex"),
        ("sha256 --hmac --no-masks", "takes no masks"),
        ("sha256 --hmac --from none.npz", "no file"),
        ("sha256 --hmac --from fixed.npz", "never change"),
        ("sha256 --hmac --from bare.npz", "messages"),
        ("sha224 --hmac --from sound.npz", "these have 32"),
        ("sha256 --hmac --from sound.npz --noise 1", "not for a file"),
    ],
)
def test_refusals(cli, saved, tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    few = {name: rows[:300] for name, rows in saved.items()}
    np.savez("sound.npz", **few)
    np.savez("fixed.npz", **few | {"messages": few["messages"] * 0})
    np.savez("bare.npz", traces=few["traces"])
    outcome = cli("attack", *arguments.split())
    assert outcome.status == 2 and complaint in outcome.err


@pytest.mark.full
def test_nineteen_of_twenty_keys():
    assert sum(forges("sha256", seed) for seed in range(20)) >= 19


@pytest.mark.full
@pytest.mark.parametrize("algorithm", ["sha224", "sha384", "sha512", "sha3-256"])
def test_other_hashes(algorithm):
    assert forges(algorithm, 1, algorithm.replace("-", "_"))


@pytest.mark.full
def test_masks_resist_a_hundred_times_the_traces():
    bare = attack("kmac128:masked", AttackRequest(masks=False))
    masked = attack("kmac128:masked", AttackRequest(traces=100 * bare.traces_to_disclosure))
    assert bare.recovered and not masked.recovered
    assert masked.max_snr < masked.states[0].chance_snr and masked.states[0].ranks[-1].mean > 14
