"""A report holds each design once, under a name of its own, and names what it leaves out."""

from dataclasses import replace

import pytest

from host.results.store import Store
from host.studies import Mix, Traffic
from tests.history.old_stores import restore
from tests.report.made_up import add_synthesis, findings, synthesis
from tests.report.reading import chart, rows, table

CORE = "sha256:top"


def labels(panel):
    return [each.label for each in panel.series]


def test_two_cores_of_one_name_are_told_apart_by_their_folders(cli, run):
    for folder, luts in (("one", 100), ("two", 200)):
        path = f"/cores/{folder}/rtl/core.toml"
        findings(CORE, design=folder, path=path).save(run)
        add_synthesis(run, CORE, path, design=folder, luts=luts)
    names = [f"{CORE} (one)", f"{CORE} (two)"]

    assert {name: row["area"] for name, row in rows(cli, "costs-ecp5").items()} == dict(
        zip(names, (100, 200))
    )
    assert list(rows(cli, "performance")) == labels(chart("area-ecp5").panels[0]) == names
    assert list(rows(cli, "performance", "/cores/two/rtl/core.toml")) == names[1:]


def test_a_copy_of_a_core_is_the_same_design(cli, run):
    findings(CORE, lengths=[8], path="/a/core.toml").save(run)
    findings(CORE, lengths=[16], path="/b/core.toml").save(run)

    found = [(row["core"], row["message_bits"]) for row in table(cli, "measurements")]
    assert found == [(CORE, 8), (CORE, 16)]


def test_what_was_measured_before_an_edit_has_another_name(cli, run):
    findings(CORE, design="111111", link="stream").save(run)
    add_synthesis(run, CORE, design="111111", scope="core", fmax_mhz=None)
    add_synthesis(run, CORE, design="222222", scope="fifo")
    findings(CORE, design="222222").save(run)
    earlier = f"{CORE} (earlier 111111)"

    assert {(r["link"], r["scope"]): r["core"] for r in table(cli, "designs")} == {
        ("classic", "link"): CORE,
        ("stream", "link"): earlier,
        ("ports", "fifo"): CORE,
    }
    assert {r["scope"]: r["core"] for r in table(cli, "costs-ecp5")} == {
        "fifo": CORE,
        "core": earlier,
    }
    assert list(rows(cli, "performance", "--link", "stream")) == [earlier]

    findings(CORE, design="111111").save(run)
    assert {row["core"] for row in table(cli, "designs")} == {CORE}


def test_an_edit_that_broke_a_core_does_not_pass_for_the_old_design(cli, run):
    findings(CORE, design="111111").save(run)
    broken = findings(CORE, design="222222")
    failure = vars(broken.setup) | broken.origin._asdict()
    Store().start_run("fails").add("failure", broken.request, [failure])

    assert list(rows(cli, "performance")) == [f"{CORE} (earlier 111111)"]
    assert f"Left out for a wrong digest: {CORE} (classic)" in cli("report").out


def test_a_wrong_digest_withdraws_only_the_area_from_before_it(cli, run):
    add_synthesis(run, CORE, scope="core")
    wrong = findings(CORE)
    run.add("failure", wrong.request, [vars(wrong.setup) | wrong.origin._asdict()])
    # A manifest's byte order can be put right without a change to the Verilog.
    add_synthesis(Store().start_run("later"), CORE, scope="fifo")

    assert [row["scope"] for row in table(cli, "costs-ecp5")] == ["fifo"]


def test_a_manifest_chooses_its_own_results_even_after_a_move(cli, run, tmp_path):
    for folder in ("one", "two"):
        cli("new-core", tmp_path / folder)
    findings("ascon-hash256:my_core", path=str(tmp_path / "one/core.toml")).save(run)

    assert "no results of" in cli("report", tmp_path / "two").err
    (tmp_path / "one").rename(tmp_path / "moved")
    assert len(table(cli, "performance", tmp_path / "moved")) == 1


def test_a_run_that_got_less_far_does_not_hide_a_designs_figures(cli, run):
    add_synthesis(run, CORE)
    add_synthesis(run, CORE, fmax_mhz=None, method="mapped")
    add_synthesis(run, CORE, fmax_mhz=None, luts=None, status="tool missing")

    assert [row["fmax_mhz"] for row in table(cli, "costs-ecp5")] == [100]


def test_an_unchecked_figure_goes_when_its_netlist_fails(cli, run):
    findings(CORE).save(run)
    run.add("synthesis", {"core": CORE}, [synthesis(CORE).to_json() | {"revision": None}])
    assert table(cli, "performance")[0]["clock_mhz"] == 100
    add_synthesis(run, CORE, fmax_mhz=None, luts=None, status="failed")

    assert table(cli, "performance")[0]["clock_mhz"] is None
    assert [row["area"] for row in table(cli, "costs-ecp5")] == [None]


def test_shipped_figures_of_the_same_verilog_bear_the_measured_name(cli, run, shipped):
    for core in ("keccak256-r2:basic", "keccak256-r2:twin"):
        shipped += [synthesis(core, "keccak", scope) for scope in ("link", "fifo")]
    shipped.append(synthesis("sha3-256:basic", "before an upgrade", "core"))
    findings("sha3-256:basic", design="keccak").save(run)

    assert [(r["core"], r["scope"]) for r in table(cli, "costs-ecp5")] == [
        ("sha3-256", "link (classic)")
    ]
    assert "keccak256" not in cli("report").out


@pytest.mark.parametrize(
    ("files", "count"),
    [(["/a/mix.csv", "/b/mix.csv"], 2), (["/a/mix.csv"] * 2, 1), ([None, None], 2)],
    ids=["two folders", "edited", "unknown folders"],
)
def test_mixes_of_one_name_stay_apart_unless_one_is_an_edit(cli, run, files, count):
    for size, file in enumerate(files, 1):
        mix = Mix("mix.csv", ((size, 1),), file=file)
        replace(findings(CORE), traffic={mix: Traffic(mix, 8 * size, 512, 209, 65)}).save(run)
    found = {row["workload"]: row["payload_bits"] for row in table(cli, "throughput")[1:]}

    assert list(found.values()) == [8, 16][-count:]
    assert labels(chart("throughput").panels[0])[1:] == list(found)


def test_the_area_plot_has_every_scope_and_names_what_it_lacks(run):
    findings("a:measured").save(run)
    add_synthesis(run, "a:fifo", scope="fifo", slices=900)
    add_synthesis(run, "a:axis", scope="axis", slices=950, pads=True)
    add_synthesis(run, "a:mapped", scope="fifo", fmax_mhz=None)
    found = chart("area-ecp5")

    assert [(p.x_label, labels(p), p.series[0].x) for p in found.panels] == [
        ("Area (slices)", ["a:axis"], [950]),
        ("Area (slices)", ["a:fifo"], [900]),
    ]
    assert "a:mapped in fifo; a:measured on classic" in found.note
    assert "Padding in the core: a:axis in axis." in found.note


def test_a_panel_names_the_cores_that_it_cannot_show(run):
    blind = findings("a:blind")
    terms = replace(blind.profile.terms, i_core=None, i_final=None)
    replace(blind, profile=replace(blind.profile, terms=terms)).save(run)
    findings("sha256:basic").save(run)
    findings("a:elsewhere", lengths=[8]).save(run)
    replace(findings("a:bare", lengths=[]), traffic={}).save(run)

    assert "busy wire: a:blind." in chart("latency").note
    assert "no lengths measured: a:bare." in chart("latency").note
    assert "no packets measured: a:bare." in chart("throughput").note
    assert "with SHA-256: a:elsewhere." in chart("latency", normalise=True).note


def test_long_names_stay_apart_in_a_figure(run):
    cores = [f"ascon-hash256:long_name,WIDTH={width},ROUNDS_A_CYCLE=1" for width in (32, 64)]
    for core in cores:
        findings(core).save(run)
    drawn = chart("latency").with_short_names(30)

    assert len(set(labels(drawn.panels[0]))) == 2
    assert all(core in drawn.note for core in cores)


def test_costs_are_ranked_by_slices_where_designs_were_placed(cli, run):
    add_synthesis(run, "a:few-luts", luts=100, slices=900, latency_cycles=300)
    add_synthesis(run, "a:few-slices", luts=1000, slices=600, pads=True)
    add_synthesis(run, "a:unplaced", luts=10)
    found = rows(cli, "costs-ecp5")

    assert list(found) == ["a:few-slices", "a:few-luts", "a:unplaced"]
    assert found["a:few-slices"]["throughput_per_slice"] == pytest.approx(512 * 100 / 161 / 600)
    assert (found["a:few-slices"]["pads"], found["a:few-slices"]["area"]) == (True, 1000)
    assert (found["a:few-luts"]["latency_cycles"], found["a:few-luts"]["latency_ns"]) == (300, 3000)
    assert chart("area-ecp5").panels[0].x_label == "Area (LUTs)"


def test_leakage_tests_of_two_cores_of_one_name_stay_apart(cli, tmp_path):
    restore("0.2", tmp_path)
    [stored], run = Store().records("leakage"), Store().start_run("made up")
    for folder, leaks in (("one", True), ("two", False)):
        own = {"core": CORE, "design_hash": folder, "revision": folder, "leaks": leaks}
        run.add("leakage", {"core": f"/{folder}/core.toml"}, [stored.result | own])
    found = {name: row["leaks"] for name, row in rows(cli, "leakage", CORE).items()}

    assert found == {f"{CORE} (one)": True, f"{CORE} (two)": False}
