"""Glitches: on small netlists whose answer is plain, and on whole cores against Icarus."""

from random import Random

import numpy as np
import pytest

from boards.cores import find_core
from boards.power import activity
from boards.power.activity import ActivityCounter, CountedRun
from boards.tools.synthesis.asic import read_netlist
from boards.tools.synthesis.gates.kernel import bound
from boards.tools.synthesis.job import Limits, Recording
from boards.tools.synthesis.targets import OSU018
from host.synthesis.energy import Meter
from host.synthesis.energy_result import EnergyRequest
from tests.synthesis.icarus import changes_in_icarus

CYCLES = 20
RISING = "DFFPOSX1 source(.CLK(clk), .D(given), .Q(early));"
FALLING = "DFFNEGX1 source(.CLK(clk), .D(given), .Q(early));"
GATED = """INVX1 low(.A(clk), .Y(clk_n)); LATCH holds(.CLK(clk_n), .D(ENABLE), .Q(passes));
    AND2X1 gate(.A(clk), .B(passes), .Y(gated));
    DFFPOSX1 source(.CLK(gated), .D(given), .Q(early));"""


def pulses(tmp_path, source, buffers=6, sink="BUFX2 sink(.A(pulse), .Y(result));"):
    """Glitches a cycle behind an XOR of a net that changes in each cycle and a late copy of it."""
    chain = "".join(f"BUFX2 slow{n}(.A(late{n}), .Y(late{n + 1}));" for n in range(buffers))
    (tmp_path / "netlist.v").write_text(f"""module top(input clk, given, output result);
        {source} assign late0 = early; {chain}
        XOR2X1 differs(.A(early), .B(late{buffers}), .Y(pulse)); {sink} endmodule""")
    library = OSU018.read_text()
    netlist = read_netlist(tmp_path / "netlist.v", "top", library, Limits())
    recording = Recording(
        "toggling", {"given": 1}, ["given"], [], bytes([0, 1]) * (2 + CYCLES // 2)
    )
    found = ActivityCounter(netlist, library, Limits()).count([CountedRun(recording, 4)])
    return found.glitches[netlist.module["ports"]["result"]["bits"][0]] / CYCLES


@pytest.mark.parametrize(
    "source, glitches",
    [
        ("assign early = given;", 2),
        (RISING, 2),
        (FALLING, 2),
        (GATED.replace("ENABLE", "1'b1"), 2),
        (GATED.replace("ENABLE", "1'b0"), 0),
    ],
    ids=["port", "rising", "falling", "gate open", "gate shut"],
)
def test_paths_of_unequal_length_make_a_pulse(tmp_path, source, glitches):
    assert pulses(tmp_path, source) == glitches


def test_a_pulse_shorter_than_a_gates_delay_is_swallowed(tmp_path):
    assert pulses(tmp_path, RISING, buffers=0) == 0


@pytest.mark.parametrize("enable, glitches", [("clk", 2), ("shut", 0)])
def test_a_latch_passes_glitches_only_while_it_is_open(tmp_path, enable, glitches):
    sink = f"INVX1 other(.A(clk), .Y(shut)); LATCH sink(.CLK({enable}), .D(pulse), .Q(result));"

    assert pulses(tmp_path, RISING, sink=sink) == glitches


@pytest.mark.parametrize(
    "core",
    [
        "ascon-hash256:low-power",
        "ascon-hash256:x2",
        *(
            pytest.param(core, marks=pytest.mark.full)
            for core in ("sha256", "ascon-hash256:x4", "keccak256:low-area", "sha256:low-power")
        ),
    ],
)
def test_energy_agrees_with_icarus_on_the_librarys_delays(core, tmp_path):
    meter = Meter(find_core(core), EnergyRequest(), Limits())
    run = meter.runs(0)[0]
    ours = meter.counter.count([run])
    clean, timed, icarus = (
        meter.counter.cells.cost(changes, ours.high).dynamic
        for changes in (
            ours.changes,
            ours.changes + ours.glitches,
            changes_in_icarus(meter, run, tmp_path),
        )
    )

    assert timed == pytest.approx(icarus, rel=0.05, abs=0)
    assert clean < 0.95 * icarus


def test_a_sample_of_the_cycles_stands_for_all(monkeypatch):
    meter = Meter(find_core("ascon-hash256:low-power"), EnergyRequest(), Limits())
    sampled = meter.measure(1024)
    monkeypatch.setattr(activity, "TIMED_CYCLES", 1 << 30)

    assert sampled.energy_nj == pytest.approx(meter.measure(1024).energy_nj, rel=0.01)


def longest_rise(values, steps):
    longest = 0
    start = 0
    for place in range(1, len(values)):
        steps[place] = (values[place] - values[place - 1]) >> 1
        if values[place] > values[place - 1]:
            continue
        if place - start > longest:
            longest = place - start
        start = place
        while longest:
            if longest < 6:
                break
            return 0 - longest
    return longest


def test_a_kernel_does_the_same_compiled_and_as_it_stands():
    random = Random(1)
    for size in range(40):
        values = [random.randrange(-99, 99) for _ in range(size)]
        plain, compiled = [0] * size, np.zeros(size, np.int16)

        assert bound(longest_rise, np.array(values, np.int8), compiled)() == longest_rise(
            values, plain
        )
        assert compiled.tolist() == plain
