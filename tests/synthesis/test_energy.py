"""`checker energy`, the low-power cores, and the shipped figures."""

import shutil
import tracemalloc
from pathlib import Path
from random import Random

import pytest

from benchmarks.energy import PAGE, load, plan, with_tables
from benchmarks.synthesis import is_stale
from boards.cores import find_core
from boards.tools.synthesis.job import Limits
from crypto_fpga.generated.sums import with_calm_sums
from crypto_fpga.word import OPERATORS, Word, cat, in_order
from host import Checker
from host.measurement import Scope
from host.report import Options, stored_report
from host.results.store import Store
from host.synthesis import Request
from host.synthesis.energy import Meter, call_energies, measure_energy
from host.synthesis.energy_result import BEFORE_LAYOUT, EnergyRequest
from host.synthesis.scopes import measure_scope
from host.verify import verify
from protocol.errors import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = "ascon-hash256:low-power"


def test_energy_is_split_stored_reported_and_repeated(cli, tmp_path):
    empty, short, long = cli("energy", SMALL, "--bits", "0,512,1024", "--clock", 0.1, "--json").json
    [fast] = cli("energy", SMALL, "--bytes", 64, "--no-store", "--json").json

    parts = [short[f"{part}_nj"] for part in ("clock", "registers", "logic", "leakage")]
    assert min(parts) > 0 and sum(parts) == pytest.approx(short["energy_nj"])
    assert short["power_mw"] == pytest.approx(short["energy_nj"] * 0.1 / short["cycles"])
    assert (short["method"], short["clock"]) == ("pre-layout", {"mhz": 0.1, "name": "given"})
    assert long["cycles"] - short["cycles"] == 8 * 12 and empty["pj_per_bit"] is None
    steps = short["energy_nj"] - empty["energy_nj"], long["energy_nj"] - short["energy_nj"]
    assert steps[0] == pytest.approx(steps[1], rel=0.02)
    assert fast["clock"]["mhz"] == fast["fmax_mhz"] and fast["logic_nj"] == short["logic_nj"]

    report = stored_report(Store(), Options())
    assert [each.name for each in report.charts] == ["energy", "energy-per-bit", "power"]
    assert report.charts[2].panels[0].series[0].y == [pytest.approx(1000 * short["power_mw"])]
    assert 0.05 < short["glitch_nj"] / short["energy_nj"] < 0.5
    assert "without glitches" not in " ".join(cli("report").out.split())
    assert cli("rerun", "--json").json == {"same": 3, "differences": [], "errors": []}
    assert cli("baseline", tmp_path / "kept.json").status == 0
    assert cli("rerun", "--baseline", tmp_path / "kept.json", "--json").json["same"] == 3


def test_a_result_stored_without_glitches_keeps_its_figure_and_is_marked(cli, tmp_path):
    request = EnergyRequest([64], glitches=False)
    [old] = measure_energy([SMALL], request)
    asked, row = request.to_json(SMALL), old.to_json()
    del asked["glitches"], row["glitch_nj"]
    Store().start_run("energy").add("energy", asked, [row])

    report = " ".join(cli("report").out.split())
    assert f"{old.energy_nj:.2f}" in report and "pre-layout, without glitches" in report
    assert cli("baseline", tmp_path / "kept.json").status == 0
    [new] = cli("energy", SMALL, "--bits", 64, "--json").json
    assert new["energy_nj"] - new["glitch_nj"] == pytest.approx(old.energy_nj, rel=1e-4)
    assert cli("rerun", "--baseline", tmp_path / "kept.json", "--json").json["same"] == 1
    assert "without glitches" not in " ".join(cli("report").out.split())


def test_shapes_of_calls_are_measured_on_one_netlist():
    found = call_energies(find_core(SMALL), [(64, 128), (512, None), (64, 128)], BEFORE_LAYOUT)
    short, long = measure_energy([SMALL], EnergyRequest([64, 512]))

    assert found == {(64, 128): short.energy_nj, (512, None): long.energy_nj}
    assert short.energy_nj < long.energy_nj / 2


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--clock", 5000], "cannot run at 5000 MHz"),
        (["--clock", "nan"], "The clock must be"),
        (["--bits", 13], "whole bytes"),
        (["--bits", 1 << 30], "add up to more"),
        (["--output-bits", 512], "256"),
        (["--scope", "link", "--bytes", 1 << 17], "up to 64 KiB"),
        (["--target", "ecp5"], "asic180"),
    ],
)
def test_what_cannot_be_measured_is_refused(cli, options, cause):
    result = cli("energy", SMALL, *options)

    assert result.status == InputError.exit_status and cause in result.err


@pytest.mark.parametrize(
    "manifest",
    [
        pytest.param(path, id=path.parent.name, marks=pytest.mark.full)
        for path in sorted(EXAMPLES.glob("*/core.toml"))
    ],
)
def test_the_examples_take_more_energy_for_more_blocks(manifest):
    short, long = measure_energy([manifest], EnergyRequest([512, 4096], 0.1))[:2]

    assert 1 < short.energy_nj < long.energy_nj / 2 and short.cycles < long.cycles


@pytest.mark.full
def test_memory_does_not_grow_with_the_message():
    meter, peaks = Meter(find_core(SMALL), EnergyRequest(), Limits()), []
    meter.measure(8192)
    for bits in (40_000, 120_000):
        tracemalloc.start()
        meter.measure(bits)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.skipif(not shutil.which("openroad"), reason="needs OpenROAD")
@pytest.mark.parametrize("target", ["asic180", "asic180-layout"])
def test_opensta_finds_the_same_energy_in_the_same_waveform(target):
    [result] = measure_energy([SMALL], EnergyRequest(netlist=Request(target), cross_check=True))

    assert result.against_opensta == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("algorithm", ["sha256", "ascon-xof128", "blake32"])
def test_low_power_cores_pass_on_the_link_and_behind_padding(algorithm):
    spec = find_core(f"{algorithm}:low-power")
    with Checker(spec) as checker:
        verdict = verify(checker)
    speeds = (measure_scope(each, Scope.AXIS) for each in (spec, find_core(algorithm)))

    assert verdict.passed >= 30 and not verdict.failed
    assert len({each.cycles_per_block for each in speeds}) == 1


@pytest.mark.parametrize("seed", range(20))
def test_sums_keep_their_values_when_they_are_arranged_against_glitches(seed):
    random = Random(seed)
    inputs = [Word.input(number, 8) for number in range(5)]
    words = list(inputs)
    for _ in range(12):
        a, b = random.sample(words, 2)
        words.append(random.choice([a + b, a + b, a + b, a + 77, a + a, a ^ b.rotl(3)]))
    values = random.sample(words, 4)
    calm = with_calm_sums(values, barrier=lambda word: word)

    known = {each: Word(random.getrandbits(8), 8) for each in inputs}
    for word in in_order([*values, *calm], set(known)):
        operands = [known[each] for each in word.operands]
        if word.op == "slice":
            known[word] = operands[0][word.detail : word.detail + word.width]
        elif word.op == "cat":
            known[word] = cat(*operands)
        else:
            known[word] = OPERATORS[word.op](*operands) if operands else word
    assert [int(known[each]) for each in calm] == [int(known[each]) for each in values]


def test_the_page_shows_figures_of_todays_verilog():
    figures, page = load(), PAGE.read_text(encoding="utf-8")

    assert plan().keys() - figures.keys() <= {"bmw256:tillich/layout"}
    assert "<!-- energy -->" in page and with_tables(page, figures) == page
    assert not [key for key in figures if is_stale(figures[key])], "run python -m benchmarks.energy"
