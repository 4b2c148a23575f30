"""`make bench`: time the commands and the API, beside cocotb, and print the tables as Markdown."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.baseline import cocotb_messages_per_second
from crypto_fpga.catalog import algorithms
from host import Checker, Link, Simulation
from host.measurement import Scope
from host.verify import verify
from host.verify.vector_file import read_vector_file
from protocol.ftdi import FT2232H

CHECKER = str(Path(sys.executable).with_name("checker"))
MESSAGES = 30_000
BASELINE_MESSAGES = 2_000

API_BATCH = """
import random, sys
from host import Checker
with Checker("sha256") as checker:
    for _ in checker.hash_many(random.randbytes(128) for _ in range(int(sys.argv[1]))): pass
"""
API_SINGLY = """
import random, sys
from host import Checker
with Checker("sha256") as checker:
    for _ in range(int(sys.argv[1])): checker.hash(random.randbytes(128))
"""

PORTS = {
    Scope.FIFO: "The FIFO ports",
    Scope.CORE: "The 512-bit block port",
    Scope.LINK: "The 16-bit handshake",
}
# What cocotb drives, and what of ours stands beside it.
COMPARISONS = [
    (Scope.FIFO, "The same ports", Link.PORTS, Simulation()),
    (Scope.CORE, "The FIFO ports", Link.PORTS, Simulation()),
    (
        Scope.LINK,
        "The whole system, with a board's FT2232H",
        Link.CLASSIC,
        Simulation(chip=FT2232H),
    ),
    (Scope.LINK, "The whole system, as simulated by default", Link.CLASSIC, Simulation()),
]

# Each runs twice, in this order, from an empty cache.
COMMANDS = [
    "--help",
    "list",
    "hash sha256 --text abc",
    "hash sha3-256 --text abc",
    "hash sha256 1MB",
    "hash sha256 10MB",
    "hash sha256 10MB --link ports",
    "verify sha256",
    "verify sha256 3000.rsp",
    "verify sha256 30000.rsp",
    "verify sha256 30000.rsp --link ports",
    "soak sha256",
    "latency sha256 sha3-256 blake32 luffa256",
    "throughput sha256 sha3-256 blake32 luffa256",
    "latency --paper --bytes 64",
    "hash shake128 --text abc --output-bits 8388608",
    "workload ml-kem-768",
    "workload slh-dsa-shake-256s",
    "leakage sha3-256 --traces 2000",
    "leakage sha3-256 --traces 200000",
    "demo",
    "runs",
    "baseline baseline.json",
    "rerun",
    "report --out report",
    "synth sha256 --target ecp5",
    "synth sha256 --target asic180",
    "energy sha256 --bytes 64",
    "energy sha256 --bytes 6400",
    "export sha256 --scope axis --out exported",
    "build sha256 --board sakura-g --out project",
    "new-core project",
    "new-core project --from exported",
    "monitor sha256 --text abc",
    "ports",
    "doctor",
    "cache",
]


class Effort(NamedTuple):
    seconds: float
    megabytes: float


def effort_of(*command: str) -> Effort:
    """Wall time, and the peak memory of the largest process."""
    # A command that makes a project wants a new folder.
    shutil.rmtree("project", ignore_errors=True)
    started = time.perf_counter()
    with Path("output").open("w") as output:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=output)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{Path('output').read_text()}")
    return Effort(time.perf_counter() - started, usage.ru_maxrss / 1024)


def write_inputs() -> None:
    random = Random(0)
    for megabytes in (1, 10):
        with Path(f"{megabytes}MB").open("wb") as file:
            file.writelines(random.randbytes(1_000_000) for _ in range(megabytes))
    for count in (BASELINE_MESSAGES, MESSAGES // 10, MESSAGES):
        with Path(f"{count}.rsp").open("w") as file:
            for message in (random.randbytes(128) for _ in range(count)):
                digest = hashlib.sha256(message).hexdigest()
                file.write(f"Len = 1024\nMsg = {message.hex()}\nMD = {digest}\n\n")


def print_heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}")


def time_commands() -> None:
    print_heading("Command", "First run, s", "Again, s", "Peak memory, MB")
    programs = {f"`checker {line}`": [CHECKER, *line.split()] for line in COMMANDS}
    for count in (MESSAGES // 10, MESSAGES):
        programs[f"`hash_many`, {count:,} messages"] = [sys.executable, "-c", API_BATCH, str(count)]
    programs["`hash`, 3,000 calls"] = [sys.executable, "-c", API_SINGLY, "3000"]
    for name, command in programs.items():
        first, again = (effort_of(*command) for _ in range(2))
        print(f"| {name} | {first.seconds:.2f} | {again.seconds:.2f} | {again.megabytes:.0f} |")


def compare_with_cocotb() -> None:
    """By processor time. Neither side counts building, starting or reading the file."""
    print_heading("cocotb drives", "Messages a second", "We run", "Messages a second", "Ratio")
    vectors = Path(f"{BASELINE_MESSAGES}.rsp").absolute()
    rates = {
        each: cocotb_messages_per_second(each, vectors, Path(each).absolute()) for each in PORTS
    }
    file = read_vector_file(Path(f"{MESSAGES}.rsp"))
    for scope, title, link, simulation in COMPARISONS:
        with Checker("sha256", link=link, simulation=simulation) as checker:
            started = time.process_time()
            ours = verify(checker, [file], stress=False).passed / (time.process_time() - started)
        theirs = rates[scope]
        print(f"| {PORTS[scope]} | {theirs:,.0f} | {title} | {ours:,.0f} | {ours / theirs:.1f}x |")


def time_algorithms() -> None:
    print_heading("Over all algorithms", "Median, s", "Most, s", "Slowest")
    os.environ["CHECKER_CACHE"] += " for the algorithms"
    # The control FPGA is built once, whichever core comes first.
    effort_of(CHECKER, "hash", "sha256:x2", "--text", "abc")
    tasks = {
        "The first `hash`, with the core's build": ("hash", "--text", "abc"),
        "`hash` of 1 MB, with the model's check": ("hash", "1MB"),
    }
    for title, (command, *options) in tasks.items():
        seconds = {
            name: effort_of(CHECKER, command, name, *options).seconds for name in algorithms()
        }
        most, slowest = max((each, name) for name, each in seconds.items())
        print(f"| {title} | {median(seconds.values()):.1f} | {most:.1f} | `{slowest}` |")


def main() -> None:
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    print(f"Python {platform.python_version()}, {os.cpu_count()} processors, {platform.machine()}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["CHECKER_CACHE"] = str(Path(folder, "cache"))
        os.environ["CHECKER_RESULTS"] = str(Path(folder, "results.sqlite"))
        write_inputs()
        time_commands()
        compare_with_cocotb()
        time_algorithms()


if __name__ == "__main__":
    main()
