"""`pytest --resume` leaves out what passed, on the same files, in a run that did not succeed."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

import pytest

from boards.tools.verilator.build import toolchain_key

ROOT = Path(__file__).parents[1]
FOLDERS = ("protocol", "crypto_fpga", "control_fpga", "boards", "host")
FOLDERS += ("benchmarks", "docs", "examples", "tests")


class Resuming:
    """A pytest plug-in. Its file has a line for each test that has passed."""

    def __init__(self, config):
        self.file = config.cache.mkdir("resume") / "passed"
        self.file.touch()
        self.is_worker = hasattr(config, "workerinput")
        self.called = set()
        # Now, so that an edit during the run does not pass for tested.
        shared_hash()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        passed = set(self.file.read_text(encoding="utf-8").splitlines())
        config.hook.pytest_deselected(items=[e for e in items if line_of(e.nodeid) in passed])
        items[:] = [each for each in items if line_of(each.nodeid) not in passed]

    def pytest_runtest_logreport(self, report):
        if self.is_worker or not report.passed:
            return
        if report.when == "call":
            self.called.add(report.nodeid)
        elif report.when == "teardown" and report.nodeid in self.called:
            with self.file.open("a", encoding="utf-8") as file:
                print(line_of(report.nodeid), file=file)

    def pytest_sessionfinish(self, exitstatus):
        is_complete = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if is_complete and not self.is_worker:
            self.file.unlink()


def line_of(node_id):
    return f"{shared_hash()} {file_hashes()[node_id.partition('::')[0]]} {node_id}"


@cache
def shared_hash():
    """Of all that any test may depend on. Editing any other file of tests repeats only those."""
    imported = imported_test_files()
    shared = {
        name: digest
        for name, digest in file_hashes().items()
        if name in imported or not Path(name).match("test_*.py")
    }
    return hashlib.sha256(repr((sys.version, toolchain_key(), shared)).encode()).hexdigest()[:16]


def imported_test_files():
    code = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("*.py"))
    modules = re.findall(r"(?m)^\s*(?:from|import) (tests\.[\w.]+)", code)
    return {f"{module.replace('.', '/')}.py" for module in modules}


@cache
def file_hashes():
    paths = [*ROOT.iterdir(), *(path for name in FOLDERS for path in (ROOT / name).rglob("*"))]
    return {
        path.relative_to(ROOT).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        for path in sorted(paths)
        if path.is_file() and path.suffix != ".pyc"
    }
