"""The package works away from its checkout."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.full)])
def test_installed_outside_the_checkout(tmp_path, origin):
    def run(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        options = {"cwd": tmp_path, "env": environment, "text": True, "timeout": 900}
        return subprocess.check_output(command, **options)

    run(sys.executable, "-m", "venv", "new env")
    programs = tmp_path / "new env" / "bin"
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
        [source] = tmp_path.glob("*.whl")
    run(programs / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", source)
    output = run(programs / "checker", "hash", "sha256", "--text", "abc")
    assert hashlib.sha256(b"abc").hexdigest() in output
    assert '"failed": 0' in run(programs / "checker", "verify", "blake32", "--json")
