"""A board and a scope. Both are stand-ins: the scope sees the weight of a digest's first byte."""

import hashlib
import hmac

import numpy as np
import pytest

from host import BoardError
from host.leakage import Request, assess, assess_board
from host.verify.known_answers import sample_message
from tests.boards.stand_ins import stand_in  # noqa: F401
from tests.on_board.desk import desk, no_routing  # noqa: F401
from tests.usb.rig import bus  # noqa: F401

SCOPE = """
import numpy as np

random, buffer = np.random.default_rng(0), np.zeros(5)

def capture(run):
    buffer[:] = random.normal(size=5)
    buffer[2] += sum(run().digest) / 50
    return buffer
"""


def test_command_builds_loads_captures_and_saves(cli, desk, no_routing, tmp_path):  # noqa: F811
    (tmp_path / "scope.py").write_text(SCOPE)
    board = "--board", "ulx3s", "--port", desk.port, "--capture", tmp_path / "scope.py"
    path = tmp_path / "captured.h5"
    outcome = cli("leakage", "sha256", *board, "--traces", 120, "--save", path, "--json")
    assert outcome.status == 0, outcome.err
    test = outcome.json
    assert (test["source"], test["leaking"], test["registers"]) == ("board", [2], [])
    assert not test["timing"]["depends_on_secret"]
    assert cli("leakage", "--from", path, "--json").json["t"] == pytest.approx(test["t"])
    assert cli("rerun").status == 0


def test_a_board_gets_the_schedule_of_the_simulation_and_the_hmac_is_pythons(tmp_path):
    digests = []

    def capture(run):
        digests.append(run().digest)
        return [0.5, 1.5, 2.5]

    request = Request(60, hmac=True, fixed="0b" * 20, seed=3)
    test = assess_board("sha256", capture, "sim", request, save=tmp_path / "board.npz")
    assess("sha256", request, save=tmp_path / "simulated.npz")
    fixed = np.load(tmp_path / "board.npz")["fixed"]
    assert (fixed == np.load(tmp_path / "simulated.npz")["fixed"]).all()
    tag = hmac.digest(b"\x0b" * 20, sample_message(256).to_bytes(), hashlib.sha256)
    assert [each == tag for each in digests[1::2]] == list(fixed)
    assert (test.leaks, test.samples, test.source) == (None, 6, "simulated board")


@pytest.mark.parametrize("suffix", [".npz", ".h5", ".trs"])
def test_a_failing_scope_loses_no_more_than_the_last_traces(cli, tmp_path, suffix):
    left = iter(range(40))
    path = tmp_path / f"partial{suffix}"
    with pytest.raises(BoardError, match="StopIteration"):
        assess_board("sha256", lambda run: [run().cycles.total, next(left)], "sim", save=path)
    assert cli("leakage", "--from", path, "--json").json["traces"] == 32

    earlier, left = path.read_bytes(), iter(range(20))
    with pytest.raises(BoardError):
        assess_board("sha256", lambda run: [run().cycles.total, next(left)], "sim", save=path)
    assert path.read_bytes() == earlier and path.with_suffix(f".part1{suffix}").exists()


@pytest.mark.parametrize(
    "text, cause",
    [
        ("x = 1", "defines no function"),
        ("import no_such_scope", "ModuleNotFoundError"),
        ("capture = lambda run: [1]", "once, not 0 times"),
        ("capture = lambda run: run() and None", "one trace"),
        ("capture = lambda run: [0] * (run().digest[0] + 1)", "samples, and then"),
    ],
)
def test_a_wrong_capture_function_is_explained(cli, tmp_path, text, cause):
    (tmp_path / "scope.py").write_text(text)
    outcome = cli("leakage", "sha256", "--capture", tmp_path / "scope.py")
    assert outcome.status in (2, 3) and cause in outcome.err
