"""Shell scripts that take the place of tools."""

import os
import shutil

import pytest


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Put a script on the PATH under a tool's name. No real vendor tool is found any more."""
    folder = tmp_path / "bin"
    folder.mkdir()
    vendors = ("xst", "vivado")
    kept = [e for e in os.get_exec_path() if not any(shutil.which(v, path=e) for v in vendors)]
    loader = shutil.which("openFPGALoader")
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *kept]))

    def install(name, script=""):
        if name == "openFPGALoader":
            # It knows just the boards and cables that the real one does.
            script = f'case $1 in --list-*) exec "{loader}" "$1";; esac\n{script}'
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install
