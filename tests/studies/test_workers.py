"""No worker outlives the program that started it."""

import os
import select
import signal
import subprocess
import sys

import pytest

# Every process holds standard output, which therefore ends only when the last of them has.
PROGRAM = """
import os, sys, time

def stay(*_):
    print("working", flush=True)
    time.sleep(300)

if __name__ == "__main__":
    if sys.argv[1] == "study":
        from host.parallel import in_parallel
        os.cpu_count = lambda: 2
        list(in_parallel(stay, range(4)))
    else:
        from PySide6.QtCore import QCoreApplication
        from host.gui.job import BackgroundJob
        application = QCoreApplication([])
        BackgroundJob(application).start(stay)
        application.exec()
"""


@pytest.mark.parametrize("program", ["study", "window"])
def test_workers_end_when_their_parent_is_killed(tmp_path, program):
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [sys.executable, tmp_path / "program.py", program]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline().startswith(b"working")
        process.kill()
        while select.select([process.stdout], [], [], 60)[0]:
            if not os.read(process.stdout.fileno(), 100):
                return
        os.killpg(process.pid, signal.SIGKILL)
    pytest.fail("A worker is still running.")
