"""A budget stops the programs that go over it, however they were started."""

import sys
from pathlib import Path

import pytest

from boards.tools.budget import Budget, OverBudgetError
from boards.tools.run import run_tool

WAITS = "import time; time.sleep({})"
# Like a compiler, it leaves the work to a child.
DRIVER = "import subprocess, sys; subprocess.run([sys.executable, '-c', sys.argv[1]])"


@pytest.mark.parametrize(
    ("limits", "program"),
    [((0.3,), "while True: pass"), ((60, 64 << 20), f"x = b'x' * 10**8; {WAITS.format(100)}")],
)
def test_program_over_the_budget_is_stopped_and_later_ones_are_not(limits, program):
    with pytest.raises(OverBudgetError), Budget(*limits).enforced():
        run_tool([sys.executable, "-c", DRIVER, program], Path(), 90)
    assert run_tool([sys.executable, "-c", f"{WAITS.format(0.3)}; print(1)"], Path(), 90) == "1\n"
