"""The commands, programs, links and tables of the README and the docs are true."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from crypto_fpga.catalog import algorithms
from host.cli import make_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


@each_page
def test_examples_run(page, tmp_path):
    # Some pages use the examples, as a reader with a checkout would.
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shells = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}
    for language, code in blocks(page):
        if language in shells:
            done = subprocess.run(
                [*shells[language], code],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
                timeout=1200,
            )
            assert done.returncode == 0, f"{code}\n{done.stdout}{done.stderr}"


@each_page
def test_commands_that_need_a_board_or_minutes_are_well_formed(page):
    app = get_command(make_app())
    for language, code in blocks(page):
        lines = code.replace("\\\n", " ").splitlines() if language == "console" else []
        for line in lines:
            if line.startswith("$ make "):
                assert re.search(rf"(?m)^{line.split()[2]}:", (ROOT / "Makefile").read_text())
            if line.startswith("$ checker "):
                name, *words = shlex.split(re.split(r" [|>&]", line)[0], comments=True)[2:]
                command = app.commands[name]
                command.make_context(name, words)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_table_of_algorithms():
    page = (ROOT / "docs" / "algorithms.md").read_text()
    # A new family need not touch the page, but what the page says is true.
    rows = re.findall(r"(?m)^\| [A-Z][^|]+ \| (`[^|]+`) \| (yes )?\|$", page)
    listed = {name: bool(yes) for names, yes in rows for name in re.findall(r"`(.+?)`", names)}
    assert len(listed) >= 71
    assert listed == {name: algorithms()[name].needs_length for name in listed}
