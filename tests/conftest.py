import json
import os
from typing import NamedTuple

import pytest

from host.cli import main
from tests.resuming import Resuming

# Before NumPy is loaded. Beside other tests, its threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def own_results(tmp_path, monkeypatch):
    """No test may touch the user's stored results."""
    monkeypatch.setenv("CHECKER_RESULTS", str(tmp_path / "results.sqlite"))


@pytest.fixture
def cli(capsys):
    """Run `checker` in this process, and return its exit status and output."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


def pytest_addoption(parser):
    parser.addoption("--resume", action="store_true", help="Go on with a run that did not succeed.")


def pytest_configure(config):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if config.getoption("--resume"):
        config.pluginmanager.register(Resuming(config))
