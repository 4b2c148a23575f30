"""Nothing stale looks like a result, cancelling is quiet, and what is shown can be traced."""

import subprocess
import sys
import time

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolTip

from host.gui.figure_area import SCREEN_DPI
from host.results.store import Store
from tests.gui.reading import cells, show
from tests.report.made_up import add_synthesis, findings
from tests.studies.own_core import WRONG, write_core


def test_a_failed_hash_leaves_no_digest_tick_or_signals(user, window):
    view = window.hash
    user.run(view.run_button)
    view.form.setCurrentText("Hex")
    user.type(view.content, "xyz")
    user.run(view.run_button)

    assert (view.digest.text(), view.agreement.text(), view.cycles.text()) == ("-", "", "-")
    assert not (view.bar.parts or view.blocks.toPlainText() or window.signals.diagram.cycles)
    assert window.connection.good is None and "not hex" in window.signals.message.text()


def test_a_result_of_other_settings_is_grey_and_says_so(user, window):
    user.run(window.hash.run_button)
    user.run(user.open(window.verify).run_button)
    window.picker.algorithm.setCurrentText("luffa256")

    assert not (window.hash.agreement.isEnabled() or window.verify.passed.isEnabled())
    assert "checker verify sha256" in window.verify.notice.text()
    assert not (window.verify.message.text() or window.connection.good)
    window.picker.algorithm.setCurrentText("sha256")
    assert window.hash.agreement.isEnabled() and not window.verify.notice.isVisible()


def test_a_failed_verification_leaves_no_counts(user, window, tmp_path):
    view = user.open(window.verify)
    user.run(view.run_button)
    view.use_files([str(tmp_path / "absent.rsp")])

    assert "absent.rsp" in user.run(view.run_button)
    assert (view.passed.text(), view.passed.good) == ("0 passed", None)


def test_a_failed_study_leaves_no_figure(user, window, cli, tmp_path):
    view = user.open(window.measure)
    for cores in ([], [str(write_core(cli, tmp_path / "own", *WRONG))]):
        window.picker.compare(["sha256"])
        user.run(view.run_button)
        window.picker.compare(cores)
        assert "checker latency sha256" in view.notice.text()
        user.run(view.run_button)

        assert view.message.good is False and view.pane.shown is None
        assert view.pane.figure.picture.pixmap().isNull()


def test_a_refused_filter_leaves_no_report(user, window):
    findings("sha256:basic").save(Store().start_run("made up"))
    view = user.open(window.results)
    user.finish()
    user.type(view.cores, "jh256")
    user.qtbot.keyClick(view.cores, Qt.Key.Key_Return)

    assert "no results of jh256" in user.finish() and view.pane.shown is None


def raises_its_own_error(reporter):
    try:
        reporter.progress(None, "Waiting")
        time.sleep(600)
    except KeyboardInterrupt:
        raise RuntimeError("in place of the interruption") from None


def is_in_a_finaliser(reporter):
    class Slow:
        def __del__(self):
            reporter.progress(None, "Waiting")
            time.sleep(600)

    Slow()
    try:
        time.sleep(600)
    finally:
        reporter.send("cleaned up")


def has_a_tool_that_complains(reporter):
    try:
        reporter.progress(None, "Waiting")
        time.sleep(600)
    finally:
        subprocess.run([sys.executable, "-c", "raise KeyboardInterrupt"])


@pytest.mark.parametrize(
    "task", [raises_its_own_error, is_in_a_finaliser, has_a_tool_that_complains]
)
def test_cancelling_prints_nothing(user, window, capfd, task):
    view, news = window.hash, []
    view.job.news.connect(news.append)
    view.start(task)
    user.wait_until(lambda: news)

    assert user.run(view.cancel_button) == "Cancelled."
    assert capfd.readouterr().err == ""
    assert ("cleaned up" in news) == (task is is_in_a_finaliser)


def is_faulty(reporter):
    raise RuntimeError("a real fault")


def test_a_real_fault_is_still_printed(user, window, capfd):
    window.hash.start(is_faulty)

    assert "The terminal shows where" in user.finish()
    assert "RuntimeError: a real fault" in capfd.readouterr().err


def reopen(user, window, index):
    results = user.open(window.results)
    user.finish()
    results.runs.setCurrentIndex(index)
    user.finish()
    user.click(results.open_button)
    user.wait_until(lambda: not results.job.running)
    return window.current


def test_stored_runs_reopen_in_their_tabs(user, window, cli):
    cli("latency", "luffa256", "--bits", "0-640:64,1000", "--clock", "50")
    cli("throughput", "sha256", "--packets", "40,imix", "--hmac")
    add_synthesis(Store().start_run("made up"), "sha256:basic", target="ice40")

    view = reopen(user, window, 3)
    assert view is window.measure and view.notice.text().startswith("Stored run 1")
    assert "latency luffa256 --bits 0-640:64,1000 --link classic --clock 50" in view.command()
    show(view.pane, "Table: Measurements")
    assert cells(view.pane, "latency_us")[0][0] == f"{114 / 50:.3f}"
    assert "throughput sha256 --packets 40,imix --hmac" in reopen(user, window, 2).command()
    assert view.pane.shown.name == "throughput"
    assert "synth sha256 --target ice40 --scope link" in reopen(user, window, 1).command()
    assert window.synthesis.pane.shown.name == "costs-ice40"


def test_a_leakage_test_reopens_and_leads_the_web_page(user, window, cli):
    cli("leakage", "sha256", "--traces", 500, "--noise", 2)
    view = reopen(user, window, 1)

    assert view.command().startswith("checker leakage sha256 --traces 500 --order 1 --noise 2")
    assert view.pane.shown.name == "leakage"
    assert "leaks at order 1 in 500 traces" in cli("report", "--format", "html").out


def test_a_workload_reopens_with_its_cores(user, window, cli):
    cli("workload", "ml-kem-768")
    view = reopen(user, window, 1)

    assert view.command().startswith("checker workload ml-kem-768 sha3-256 sha3-512 shake128")
    assert view.pane.shown.name == "workloads"


def pointed_at(user, widget, x, y):
    for step in (1, 0):
        user.qtbot.mouseMove(widget, QPoint(round(x) + step, round(y)))
    user.wait_until(QToolTip.text)
    return QToolTip.text()


def test_values_are_shown_under_the_pointer(user, window):
    findings("<b>:basic").save(Store().start_run("made up"))
    user.run(window.hash.run_button)
    assert "Input: 96 of 209 cycles" in pointed_at(user, window.hash.bar, 20, 10)
    assert "Cycle " in pointed_at(user, user.open(window.signals).diagram.viewport(), 300, 100)

    pane = user.open(window.results).pane
    user.finish()
    show(pane, "Table: Performance")
    cell = pane.table.model().index(0, cells(pane, "cycles_per_block")[1])
    assert "&lt;b&gt;, Cycles a block: 161" in cell.data(Qt.ItemDataRole.ToolTipRole)
    show(pane, "Figure: Latency")
    user.wait_until(lambda: pane.figure.drawn is pane.shown)
    spot = pane.figure.picture.spots[4]
    text = pointed_at(user, pane.figure.picture, spot.x * SCREEN_DPI, spot.y * SCREEN_DPI)
    assert "&lt;b&gt;: 1024 bits, 531 cycles" in text
