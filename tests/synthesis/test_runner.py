"""Parallel jobs: on this machine, on a cluster, cancelled and killed."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from boards.tools.synthesis.job import CancelledError, Job, Status
from boards.tools.synthesis.targets import find_target
from host.synthesis.runner import open_runner
from tests.synthesis.designs import ADDER, scrambler

ICE40 = find_target("ice40")
SWEEP = """
from host.synthesis.runner import open_runner
from tests.synthesis.test_runner import ICE40, sweep_jobs
with open_runner(workers=1) as runner:
    runner.run(ICE40, sweep_jobs())
"""


def sweep_jobs():
    return [Job(scrambler(bits), map_only=True) for bits in (8, 9)]


def wait_until(condition):
    deadline = time.monotonic() + 1800
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def finished(cache):
    return {seal.parent for seal in cache.glob("synthesis/*/sealed.json") if seal.stat().st_size}


def test_a_cluster_gives_what_this_machine_gives():
    from distributed import LocalCluster

    jobs = [ADDER, Job(scrambler(8))]
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        open_runner(scheduler=cluster.scheduler_address) as runner,
    ):
        remote = runner.run(ICE40, jobs)
        done = cluster.scheduler.n_tasks
    with open_runner(workers=2) as runner:
        assert runner.run(ICE40, jobs) == remote
    assert [(each.status, each.ffs) for each in remote] == [(Status.OK, 32), (Status.OK, 8)]
    assert done == len(jobs)


def test_cancelling_stops_the_tool_and_leaves_no_result(empty_cache, tool_runs):
    cancel = threading.Event()
    threading.Thread(target=lambda: wait_until(lambda: tool_runs) and cancel.set()).start()
    with pytest.raises(CancelledError), open_runner(cancel=cancel) as runner:
        runner.run(ICE40, [Job(scrambler(20_000))])

    assert not finished(empty_cache)
    assert not [p for p in psutil.Process().children() if "yosys" in p.cmdline()]


def test_a_killed_sweep_repeats_no_finished_job(empty_cache, tool_runs):
    with subprocess.Popen([sys.executable, "-c", SWEEP], cwd=Path(__file__).parents[2]) as sweep:
        wait_until(lambda: len(finished(empty_cache)) >= 2 or sweep.poll() is not None)
        sweep.kill()
    kept = finished(empty_cache)
    with open_runner() as runner:
        outcomes = runner.run(ICE40, sweep_jobs())

    assert [each.ffs for each in outcomes] == [8, 9]
    assert len(kept) >= 2 and set(tool_runs) == finished(empty_cache) - kept
