"""The Measure, Synthesis and Results tabs."""

import csv
import hashlib
import shlex
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, Qt

from host.gui import study_tasks
from host.gui.requests import Picked, Study
from host.gui.worker import Reporter
from host.report import Report
from host.results.store import Store
from host.studies.forms import LatencyForm
from tests.gui.reading import cells, show
from tests.report.made_up import add_sweep, findings
from tests.report.reading import chart
from tests.studies.own_core import write_core


def click_heading(user, pane, key):
    header = pane.table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(cells(pane, key)[1]) + 12, 8)
    user.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)


def tick(user, view, name):
    user.type(view.cores.search, name)
    cores = view.cores.cores
    cores.setCurrentIndex(cores.model().index(0, 0))
    user.qtbot.keyClick(cores, Qt.Key.Key_Space)


def test_a_sweep_is_shown_after_its_first_core_and_at_its_end(monkeypatch):
    # With one worker, the second core cannot finish before the first is reported.
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    sent = []
    choice = Picked("sim", "sha256", None, Store().path)
    options = LatencyForm().typed() | {"bits": "0,1024"}
    asked = Study(LatencyForm, ["luffa256", "sha256"], options, choice)

    study_tasks.measure(Reporter(SimpleNamespace(send=sent.append)), asked)

    reports = [each for each in sent if isinstance(each, Report)]
    assert [len(each.charts[0].panels[0].series) for each in reports] == [1, 2]


def test_a_latency_sweep_fills_its_plot_and_sorts_its_table(user, window, cli):
    view = user.open(window.measure)
    tick(user, view, "luffa256")
    user.type(view.form.fields["bits"], "0,1024")
    assert user.run(view.run_button) == ""
    user.wait_until(lambda: view.pane.figure.drawn is view.pane.shown)

    assert len(view.pane.shown.panels[0].series) == 2
    assert not view.pane.figure.picture.pixmap().isNull()
    show(view.pane, "Table: Measurements")
    click_heading(user, view.pane, "total_cycles")
    assert cells(view.pane, "total_cycles")[0] == ["114", "209", "342", "531"]
    click_heading(user, view.pane, "total_cycles")
    assert cells(view.pane, "core")[0] == ["sha256", "luffa256", "sha256", "luffa256"]
    repeated = cli(*shlex.split(user.copied_command())[1:], "--json").json
    assert sorted(each["cycles"]["total"] for each in repeated) == [114, 209, 342, 531]


def test_a_throughput_sweep_shows_each_workload(user, window, cli):
    view = user.open(window.measure)
    view.kind.setCurrentIndex(1)
    user.type(view.form.fields["packets"], "forty")
    assert "not a size" in user.run(view.run_button)
    user.type(view.form.fields["packets"], "40")
    user.click(view.form.fields["hmac"])
    user.run(view.run_button)

    assert view.pane.shown.name == "throughput"
    show(view.pane, "Table: Throughput")
    assert cells(view.pane, "workload")[0] == ["long messages", "40 bytes", "HMAC, 40 bytes"]
    assert len(cli(*shlex.split(user.copied_command())[1:], "--json").json) == 3


def test_a_cancelled_sweep_keeps_what_it_measured(user, window):
    view = user.open(window.measure)
    user.type(view.form.fields["bits"], "8-800000")
    user.click(view.run_button)
    user.wait_until(lambda: view.pane.shown)

    assert "Cancelled" in user.run(view.cancel_button)
    shown = len(view.pane.shown.panels[0].series[0].x)
    assert 0 < shown <= len(Store().records("latency")) < 100_000


def test_synthesis_is_shown_and_stored(user, window, cli, tmp_path):
    manifest = write_core(cli, tmp_path / "own")
    view = user.open(window.synthesis)
    window.picker.compare([])
    assert "Tick at least one" in user.run(view.run_button)
    user.run(window.picker.open_button, manifest)
    view.form.fields["target"].setCurrentText("xc7")
    view.form.fields["scope"].setCurrentText("link")
    assert user.run(view.run_button) == ""

    [stored] = Store().records("synthesis")
    [repeated] = cli(*shlex.split(user.copied_command())[1:], "--json").json
    assert cells(view.pane, "area")[0] == [str(stored.result["luts"])] == [str(repeated["luts"])]


def test_results_are_browsed_beside_the_published_and_exported(user, window, cli, tmp_path):
    findings("sha256:basic").save(Store().start_run("made up"))
    view = user.open(window.results)
    user.finish()

    assert cells(view.pane, "source")[0] == ["simulated", "published"]
    assert "Saved" in user.run(view.pane.export_button, tmp_path / "table")
    with (tmp_path / "table.csv").open(encoding="utf-8") as file:
        assert [row["cycles_per_block"] for row in csv.DictReader(file)] == ["161", "148"]
    assert "| 148 | 199 |" in cli(*shlex.split(user.copied_command())[1:]).out
    show(view.pane, "Figure: Where the cycles")
    user.run(view.pane.export_button, tmp_path / "figure.svg")
    cli("report", "--published", "--only", "split", "--out", tmp_path / "same.svg")
    assert (tmp_path / "figure.svg").read_bytes() == (tmp_path / "same.svg").read_bytes()
    user.run(view.pane.export_all_button, tmp_path / "all.json")
    assert '"measurements"' in (tmp_path / "all.json").read_text()
    user.run(view.published)
    show(view.pane, "Table: Performance")
    assert cells(view.pane, "core")[0] == ["sha256"]


def test_an_empty_store_shows_the_literature(user, window):
    view = user.open(window.results)

    assert "holds no results" in user.finish()
    assert view.pane.table.model().rowCount() > 100


def test_a_long_table_is_whole_and_sortable(user, window):
    add_sweep(Store().start_run("made up"), 20_000)
    view = user.open(window.results)
    user.finish()
    show(view.pane, "Table: Measurements")
    for _ in range(2):
        click_heading(user, view.pane, "message_bits")

    assert view.pane.table.model().rowCount() == 20_000
    assert cells(view.pane, "message_bits")[0][:11] == ["1999"] * 10 + ["1998"]


def test_a_workload_is_shown_and_stored(user, window, cli):
    view = user.open(window.measure)
    view.kind.setCurrentIndex(2)
    assert user.run(view.run_button) == "Ticked, but of no use to ml-kem-768: sha256."

    show(view.pane, "Table: Hashing in each operation")
    assert cells(view.pane, "calls")[0] == ["17", "18", "18"]
    assert len(cli("report", "--json").json["workloads"]) == 3
    repeated = cli(*shlex.split(user.copied_command())[1:], "--json").json
    assert cells(view.pane, "total_cycles")[0] == [str(e["cycles"]["total"]) for e in repeated]


def test_a_long_output_is_hashed_and_swept_at_the_ports(user, window, cli):
    assert not window.hash.output.isEnabled()
    window.picker.algorithm.setCurrentText("shake128")
    window.picker.link.setCurrentText("ports")
    user.type(window.hash.output, "4032")
    assert user.run(window.hash.run_button) == ""
    digest = hashlib.shake_128(b"abc").hexdigest(504)

    assert window.hash.digest.text().startswith(digest[:64])
    assert window.hash.digest.text().endswith("of 504 bytes")
    assert "own ports" in window.connection.text()
    assert cli(*shlex.split(user.copied_command())[1:], "--json").json["digest"] == digest
    view = user.open(window.measure)
    window.picker.compare(["shake128"])
    user.type(view.form.fields["output_bits"], "4032")
    assert user.run(view.run_button) == ""
    [line] = view.pane.shown.panels[0].series
    assert line.label == "shake128, 4032 bits out"
    assert cli(*shlex.split(user.copied_command())[1:], "--json").json[0]["link"] == "ports"


def test_an_export_keeps_a_users_file_that_the_dialog_did_not_ask_about(user, window, tmp_path):
    findings("sha256:basic").save(Store().start_run("made up"))
    (tmp_path / "paper-split.svg").write_text("my drawing")
    view = user.open(window.results)
    user.finish()

    assert "paper-split.svg exists" in user.run(view.pane.export_all_button, tmp_path / "paper.md")
    assert (tmp_path / "paper-split.svg").read_text() == "my drawing"


def test_a_manifest_of_several_cores_offers_each(user, window, cli, tmp_path):
    edit = ("module my_core (", "module my_core #(parameter W = 0) (")
    manifest = write_core(cli, tmp_path / "own", edit)
    manifest.write_text(manifest.read_text() + "\n[parameters]\nW = [1, 2]\n")
    user.run(window.picker.open_button, manifest)

    assert window.picker.compared_cores()[:2] == [f"{manifest}:W=1", f"{manifest}:W=2"]
    assert window.picker.choice.core == f"{manifest}:W=1"
    assert window.synthesis.form.fields["scope"].findText("axis") >= 0


def test_the_latency_figure_is_that_of_the_report(user, window):
    view = user.open(window.measure)
    user.type(view.form.fields["bits"], "8-1024:64")
    user.run(view.run_button)

    assert view.pane.shown == chart("latency")


def test_leakage_is_tested_and_stored(user, window, cli):
    view = user.open(window.measure)
    view.kind.setCurrentText("Leakage")
    user.type(view.form.fields["traces"], "many")
    assert "not a number of traces" in user.run(view.run_button)
    user.type(view.form.fields["traces"], "500")

    assert "A first-order leak in 500 traces" in user.run(view.run_button)
    assert view.pane.shown.name == "leakage"
    repeated = cli(*shlex.split(user.copied_command())[1:], "--json").json
    show(view.pane, "Table: What leaks most")
    assert cells(view.pane, "register")[0][0] == repeated["registers"][0]


@pytest.mark.full
def test_energy_is_measured(user, window, cli):
    view = user.open(window.measure)
    view.kind.setCurrentText("Energy")
    window.picker.compare(["ascon-hash256:low-power"])
    user.type(view.form.fields["bits"], "512")
    user.type(view.form.fields["clock"], "0.1")
    assert user.run(view.run_button) == ""

    [repeated] = cli(*shlex.split(user.copied_command())[1:], "--json").json
    show(view.pane, "Table: Energy")
    assert cells(view.pane, "energy_nj")[0] == [f"{repeated['energy_nj']:.2f}"]
