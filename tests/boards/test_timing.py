"""What a router's report must show before a design is said to meet timing."""

import json

import pytest

from boards.building.ecp5 import check_timing
from boards.building.manifest import FpgaRole
from boards.building.timing import BuildTiming, TooFastError, require_hold
from protocol.errors import ToolError

SYS, EARLY, CORE = "posedge $glbnet$sys_clk", "posedge early_clk", "posedge $glbnet$core.sys_clk"


def timed(tmp_path, request_ns, answer_ns):
    delays = {(SYS, SYS): 14, (SYS, EARLY): 5, (CORE, CORE): 30}
    delays |= {(SYS, CORE): request_ns, (CORE, SYS): answer_ns}
    paths = [{"from": a, "to": b, "path": [{"delay": ns}]} for (a, b), ns in delays.items()]
    (tmp_path / "report.json").write_text(json.dumps({"critical_paths": paths}))
    return check_timing(tmp_path / "report.json", FpgaRole.BOTH, BuildTiming(50_000_000, 2))


def test_early_clock_takes_from_the_request_what_it_gives_the_answer(tmp_path):
    paths = timed(tmp_path, 14, 16)
    assert (paths["control to core"], paths["core to control"]) == ((14, 15), (16, 17))
    with pytest.raises(TooFastError, match="control to core: 16 ns of 15"):
        timed(tmp_path, 16, 16)


def test_broken_hold_time_is_an_error(tmp_path):
    (tmp_path / "log").write_text("Warning: Hold/min time violation for clock 'posedge clk':\n")
    with pytest.raises(ToolError, match="hold times"):
        require_hold(tmp_path / "log")
