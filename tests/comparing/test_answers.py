"""What a comparison says of its rows."""

import shutil
import subprocess
from pathlib import Path
from random import Random

from host.cli.output import show
from host.comparing import Answer
from host.comparing.estimate import in_order
from host.results.store import Store
from tests.comparing.made_up_figures import add_figures, figures

THREE = [
    figures("a:quick", 50, 4000, 30),
    figures("b:small", 400, 1000, 20),
    figures("c:poor", 500, 5000, 40),
]


def fronts(*rows):
    return {each["core"]: each["front"] for each in Answer.of(rows, {}).to_json()}


def test_the_sentence_names_each_leader_and_its_margin():
    assert str(Answer.of(THREE, {})) == (
        "For 64 bytes on asic180, a:quick is the fastest (500 ns, 88% less than b:small); b:small "
        "is the smallest (1,000 GEs, 75% less than a:quick) and uses the least energy (20.0 nJ, "
        "33% less than a:quick)."
    )


def test_a_margin_is_never_rounded_to_nothing_or_to_all():
    rows = [figures("a:x", 1, 9999, message_bits=8), figures("b:x", 10_000, 10_000, message_bits=8)]

    said = str(Answer.of(rows, {}))

    assert said.startswith("For 1 byte on") and "99.99% less" in said and "0.01" in said


def test_long_work_starts_at_once_and_short_work_answers_early():
    guesses = {"c": 3, "e": 5, "a": 1, "d": 4, "b": 2}

    orders = ["".join(in_order(guesses, workers)) for workers in (1, 2, 3, 8)]

    assert orders == ["abcde", "eabcd", "edabc", "edcba"]


def test_energy_alone_puts_a_core_on_the_front_and_equals_stay_there():
    frugal, twin = figures("d:frugal", 900, 9000, 1), figures("e:twin", 50, 4000, 30)

    found = fronts(*THREE, frugal, twin)

    assert [name for name, front in found.items() if not front] == ["c:poor"]
    assert "500 ns, like e:twin" in str(Answer.of([*THREE, twin], {}))


def test_the_front_of_random_cores():
    random = Random(1)
    costs = {f"c{n}:x": tuple(random.sample(range(1, 1000), 3)) for n in range(60)}

    found = fronts(*(figures(name, *each) for name, each in costs.items()))

    for name, own in costs.items():
        rivals = [each for other, each in costs.items() if other != name]
        assert found[name] != any(all(map(int.__le__, each, own)) for each in rivals)


def test_a_core_that_did_not_fit_wins_nothing_with_its_luts():
    placed = figures("a:x", 100, 900, area_unit="slice")
    unplaced = figures("b:x", 1, 10, fmax_mhz=None, area_unit="LUT", reason="did not fit. Full.")
    answer = Answer.of([unplaced, placed], {})

    assert "b:x" not in str(answer) and fronts(unplaced, placed) == {"a:x": True, "b:x": False}
    assert "b:x: did not fit" in answer.parts()[0].note


def test_without_an_fmax_cycles_decide():
    rows = [figures("a:x", 10, 9, fmax_mhz=None), figures("b:x", 20, 5, fmax_mhz=None)]

    assert "a:x takes fewest cycles (10 cycles, 50% less" in str(Answer.of(rows, {}))


def test_a_report_opens_with_the_last_answer_and_keeps_technologies_apart(cli):
    add_figures(Store().start_run("first"), *THREE)
    other = {"target": "ecp5", "area_unit": "slice"}
    add_figures(Store().start_run("second"), figures("a:quick", 50, 70, **other))

    tables, text = cli("report", "--json").json, cli("report").out

    assert [len(tables[name]) for name in ("comparison", "comparison-2")] == [1, 3]
    assert text.index("For 64 bytes on ecp5, a:quick has 70 slices") < text.index("|")


def test_many_cores_in_a_workload_give_one_table_and_alike_operations_are_one(capsys):
    calls = {"workload": "kem", "message_bits": None}
    rows = [
        figures(f"shake128:design-{n:02}", cycles * n, 40_000 * n, 3000 * n, operation=at, **calls)
        for at, cycles in (("keygen", 100), ("encaps", 200), ("decaps", 200))
        for n in range(1, 14)
    ]
    answer = Answer.of(rows, {})
    table, chart = answer.parts()

    show(table)

    lines = capsys.readouterr().out.splitlines()
    assert sum("design-" in each for each in lines) == 2 * 13 and max(map(len, lines)) <= 80
    assert [each.title for each in chart.panels] == ["keygen", "each of encaps and decaps"]
    assert str(answer).endswith("for keygen, 2.00 µs and 3.00 µJ for each of encaps and decaps.")


def test_chosen_columns_and_captions(cli):
    add_figures(Store().start_run("made up"), *THREE)
    only = "report", "--only", "comparison"

    text = cli(*only, "--columns", "core,time_us=Delay, µs", "--caption", "A = 50%", "--fragments")

    assert r"\caption{A = 50\%}" in text.out and r"Core & Delay, $\mu$s \\" in text.out
    assert r"a:quick & 0.500 \\" in text.out
    assert "It has: core, operation" in cli(*only, "--columns", "speed").err
    assert "NAME=TEXT" in cli("report", "--caption", "Whose?").err


def test_the_designs_table_has_every_kind_with_ports_and_the_commit_that_was_measured(
    cli, tmp_path
):
    folder = shutil.copytree(Path(__file__).parents[2] / "examples/block-sha256", tmp_path / "core")

    def git(*words):
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        return subprocess.check_output(["git", *author, *words], cwd=folder, text=True).strip()

    def measured():
        request, row = figures("sha256:mine", 10, 10, scope="core")
        add_figures(Store().start_run("x"), (request | {"core": str(folder / "core.toml")}, row))
        [listed] = cli("report", "--json").json["designs"]
        return listed["input_bits"], listed["output_bits"], listed["commit"]

    git("init")
    assert measured() == (512, 256, None)
    git("add", ".")
    git("commit", "-m", "first")
    first = git("rev-parse", "--short=12", "HEAD")
    assert measured()[2] == first
    git("commit", "--allow-empty", "-m", "second")
    assert cli("report", "--json").json["designs"][0]["commit"] == first
    with next(folder.glob("*.v")).open("a") as source:
        source.write("// Edited.\n")
    assert measured()[2].endswith("-dirty")


def test_operations_of_equal_cost_are_printed_once_and_exported_each():
    rows = [
        figures(core, cycles, 100, operation=operation, workload="w", message_bits=None)
        for operation in ("sign", "verify")
        for core, cycles in (("a:x", 10), ("b:x", 20))
    ]

    table, _ = Answer.of(rows, {}).parts()

    assert [each[0] for each in table.printed().rows] == ["a:x", "b:x"]
    assert table.title.endswith("for each of sign and verify")
    assert [each["operation"] for each in table.records()] == ["sign", "sign", "verify", "verify"]
