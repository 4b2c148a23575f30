"""The hash calls of the post-quantum standards and of users' files, and what they cost."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from host import Checker, InputError, Link, Message
from host.results.store import Store
from host.studies.workloads import find_workload, measure_workload

# For each operation: calls, bytes in and bytes out. Counted in M.-J. Saarinen's py-acvp-pqc
# (commit 1c85995) through wrappers around its hash functions, with the same seeds and message.
OUTSIDE = {
    "ml-kem-512": [(10, 1101, 2715), (11, 1165, 2715), (11, 1165, 2715)],
    "ml-kem-768": [(17, 1721, 5052), (18, 1785, 5180), (18, 1721, 5180)],
    "ml-kem-1024": [(26, 2409, 8713), (27, 2473, 8841), (27, 2505, 8841)],
    "ml-dsa-44": [(26, 2418, 13579), (42, 5282, 21964), (20, 2818, 12502)],
    "ml-dsa-65": [(43, 3732, 25726), (67, 7296, 39759), (34, 3950, 23311)],
    "ml-dsa-87": [(73, 5520, 45288), (94, 8586, 61647), (60, 5746, 43313)],
    "slh-dsa-sha2-128f": [
        (4495, 462954, 143840),
        (104895, 10830600, 3356640),
        (6218, 650852, 198976),
    ],
    "slh-dsa-sha2-192f": [
        (6543, 730458, 209856),
        (168853, 19549830, 5683168),
        (8998, 1047462, 299296),
    ],
    "slh-dsa-sha2-256s": [
        (274943, 33024810, 8814528),
        (3280367, 426334458, 116636064),
        (4500, 584882, 156256),
    ],
    "slh-dsa-sha2-256f": [
        (17183, 2063850, 550848),
        (345386, 43087628, 11641536),
        (9033, 1140832, 301952),
    ],
    "slh-dsa-shake-128s": [
        (287743, 18702256, 4603888),
        (2185897, 142821156, 34974366),
        (2189, 147826, 35038),
    ],
    "slh-dsa-shake-128f": [
        (4495, 292144, 71920),
        (104967, 6849300, 1679490),
        (6411, 427026, 102594),
    ],
    "slh-dsa-shake-192f": [
        (6543, 533208, 157032),
        (168881, 13926860, 4053162),
        (9327, 781274, 223866),
    ],
    "slh-dsa-shake-256f": [
        (17183, 1683840, 549856),
        (345339, 34306372, 11050865),
        (9242, 936514, 295761),
    ],
}
CLEAN = """operation,algorithm,input bytes,output bytes,count
boot,sha256,1000,,3
boot,shake128,34,504,9
log,sha256,40,32,2
"""
CALLS = {
    "boot": {("sha256", 1000, 0): 3, ("shake128", 34, 504): 9},
    "log": {("sha256", 40, 32): 2},
}


def written(tmp_path, text):
    (tmp_path / "calls.csv").write_bytes(text.encode())
    return find_workload(tmp_path / "calls.csv")


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.full if n.endswith("s") else ()) for n in OUTSIDE]
)
def test_calls_are_those_of_an_outside_implementation(name):
    counted = [
        (counts.total(), *(sum(shape[i] * n for shape, n in counts.items()) for i in (1, 2)))
        for counts in find_workload(name.upper()).calls.values()
    ]

    assert counted == OUTSIDE[name]


def test_a_cost_is_what_the_calls_take_one_by_one(tmp_path):
    boot, log = measure_workload(written(tmp_path, CLEAN), ["sha256:x2"], [Link.STREAM])

    with Checker("sha256:x2", link="stream") as sha, Checker("shake128", link="stream") as shake:
        each = [sha.hash(bytes(1000)) for _ in range(3)]
        each += [shake.hash(Message.of(bytes(34)).with_output(4032)) for _ in range(9)]
    assert list(boot.cycles) == [sum(counter) for counter in zip(*(m.cycles for m in each))]
    assert (boot.calls, boot.permutations, log.calls) == (12, 3 * 16 + 9 * 3, 2)


def test_cores_for_one_algorithm_are_compared_and_one_with_modes_serves_all():
    costs = measure_workload(find_workload("ml-kem-768"), ["sha3-256:fips202", "shake128"])

    assert [(each.operation, each.calls) for each in costs] == 2 * [
        ("keygen", 17),
        ("encaps", 18),
        ("decaps", 18),
    ]
    used = [{share.setup.core.partition(":")[2] for share in each.shares} for each in costs]
    assert used == 3 * [{"fips202"}] + 3 * [{"basic"}]
    assert all(each.cycles.core == 24 * each.permutations for each in costs)


def test_a_core_that_the_workload_cannot_use_is_refused():
    with pytest.raises(InputError, match="sha256 computes none"):
        measure_workload(find_workload("ml-kem-512"), ["sha256"])


@pytest.mark.parametrize("seed", range(20))
def test_a_file_means_the_same_however_it_is_saved(tmp_path, seed):
    chance = random.Random(seed)
    order = chance.sample(range(5), 5)
    separator, end = chance.choice([",", ";", "\t", ", "]), chance.choice(["\n", "\r\n", "\n\n"])
    rows = [[line.split(",")[i] for i in order] for line in CLEAN.splitlines()]
    rows[0] = [chance.choice([str.upper, str.title])(cell) for cell in rows[0]]
    text = end.join(separator.join(row) for row in rows).replace("sha256", "SHA-256")

    assert written(tmp_path, chance.choice(["", "\ufeff", "Calls of 2026\n"]) + text).calls == CALLS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("input bytes", "input bits"), "line 3: the input 34 is not in whole bytes"),
        (CLEAN.replace("count", "time (s)"), "line 1: cannot tell what 'time"),
        ("algorithm,input,unit\nsha256,512,bits\n", "line 2: name the unit 'bits'"),
        (CLEAN.replace("log,", "# log,"), "line 4: is this a comment"),
        ("op,hash,bytes\n" + "".join(f"o{n},sm3,1\n" for n in range(1001)), "1000 operations"),
        (CLEAN.replace("1000", "many"), "line 2: 'many' is not a number"),
        (CLEAN.replace(",9", ",9.5"), "line 3: the count 9.5 is not a whole number"),
        (CLEAN.replace("log,", ","), "line 4: it names no operation"),
        (CLEAN.replace("1000", "999999999"), "add up to over"),
        (CLEAN.partition("\n")[2], "no headings for algorithm"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        written(tmp_path, text)


def test_a_unit_in_a_heading_counts_and_an_operation_may_have_a_number(tmp_path):
    calls = written(tmp_path, "operation,algorithm,input (bits)\n#1 boot,sha256,512\n").calls

    assert calls == {"#1 boot": {("sha256", 64, 0): 1}}


def test_a_file_that_is_not_utf8_is_refused(tmp_path):
    (tmp_path / "calls.csv").write_bytes(CLEAN.replace("log", "clé").encode("cp1252"))

    with pytest.raises(InputError, match="UTF-8"):
        find_workload(tmp_path / "calls.csv")


def test_the_worked_table_in_the_docs(cli):
    page = (Path(__file__).parents[2] / "docs/workloads.md").read_text(encoding="utf-8")

    for each in cli("workload", "ml-kem-768", "--link", "classic,stream", "--json").json:
        counts = [
            each["calls"],
            each["permutations"],
            each["cycles"]["total"],
            each["cycles"]["core"],
        ]
        cells = " | ".join(f"{count:,}" for count in counts)
        share = f"{each['interface_share']:.0%}"
        assert f"| `{each['operation']}` | `{each['link']}` | {cells} | {share} |" in page


def test_workloads_are_stored_reported_and_repeated(cli, tmp_path):
    for folder, text in (("a", CLEAN), ("b", CLEAN.replace(",9", ",1"))):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "calls.csv").write_text(text)
    shown = {}
    for folder in "aba":
        for each in cli("workload", tmp_path / folder / "calls.csv", "--clock", 10, "--json").json:
            shown[f"calls.csv ({folder})", each["operation"]] = each["cycles"]["total"]
            assert each["latency_us"]["total"] == pytest.approx(each["cycles"]["total"] / 10)
    rows = cli("report", "--json").json["workloads"]

    assert [((r["workload"], r["operation"]), r["total_cycles"]) for r in rows] == [*shown.items()]
    assert [row["core"] for row in rows[:2]] == ["basic cores", "sha256"]
    assert cli("rerun", "--json").json == {"same": 9, "differences": [], "errors": []}
    assert cli("baseline", tmp_path / "baseline.json").status == 0
    assert str(tmp_path) not in (tmp_path / "baseline.json").read_text()
    assert cli("rerun", "--baseline", tmp_path / "baseline.json", "--json").json["same"] == 6


def test_an_operation_that_has_lost_a_share_is_not_shown_in_part(cli, tmp_path):
    (tmp_path / "calls.csv").write_text(CLEAN)
    cli("workload", tmp_path / "calls.csv")
    with closing(sqlite3.connect(Store().path)) as database, database:
        database.execute("UPDATE results SET result = '' WHERE id = 1")

    assert [row["operation"] for row in cli("report", "--json").json["workloads"]] == ["log"]
    assert "for want of a core's share" in cli("report").out
