"""Time reports and the GUI over 100,000 made-up measurements: `python -m benchmarks.reports`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from host.results.context import silent
from host.results.store import Store
from tests.report.made_up import add_sweep, add_synthesis, findings

MEASUREMENTS = 100_000

OPEN_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
from host.cli import make_app
from host.gui.window import Window
make_app()
application = QApplication([])
Window().grab()
os._exit(0)
"""


def timed(name: str, *command: str) -> None:
    started = time.perf_counter()
    subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)
    print(f"| {name} | {time.perf_counter() - started:.1f} |")


def stored_run_actions(store: Store) -> None:
    """In processor time."""
    from host.gui.stored_tasks import reopen
    from host.report.drawing import picture

    sent = []
    for name, run in zip(("the large run", "a small run beside it"), store.runs()):
        started = time.process_time()
        reopen(SimpleNamespace(send=sent.append, progress=silent), store.path, run)
        print(f"| Reopening {name} | {time.process_time() - started:.2f} |")
    started = time.process_time()
    picture(sent[0].report.charts[0], "png", dpi=100)
    print(f"| Drawing the large run's latency | {time.process_time() - started:.2f} |")


def longest_stall() -> None:
    """Load the results, then show and sort each part, timing every turn of the event loop."""
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from host.gui.window import Window

    application = QApplication([])
    window, turns = Window(), []
    view = window.results

    def turn(action, *arguments) -> None:
        started = time.perf_counter()
        action(*arguments)
        turns.append(time.perf_counter() - started)

    def settle() -> None:
        turn(application.processEvents)
        while view.job.running or view.pane.figure.chart not in (None, view.pane.figure.drawn):
            time.sleep(0.01)
            turn(application.processEvents)

    window.show()
    window.tabs.setCurrentWidget(view)
    settle()
    for index in range(view.pane.parts.count()):
        turn(view.pane.parts.setCurrentIndex, index)
        turn(view.pane.table.horizontalHeader().setSortIndicator, 3, Qt.SortOrder.DescendingOrder)
        settle()
    print(f"| The window's longest stall | {max(turns):.2f} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CHECKER_RESULTS"] = str(Path(folder, "results.sqlite"))
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        run = Store().start_run("made up")
        add_sweep(run, MEASUREMENTS)
        for number in range(10):
            add_synthesis(run, f"core{number}:basic", luts=1000 + 500 * number)
        findings("sha256:basic").save(Store().start_run("small"))
        print("\n| Task | Seconds |\n|---|--:|")
        for suffix in (".md", ".html", ".tex", ".csv", ".json"):
            out = str(Path(folder, f"report{suffix}"))
            timed(
                f"`checker report --out report{suffix}`", "-m", "host.cli", "report", "--out", out
            )
        timed("Opening the window", "-c", OPEN_WINDOW)
        stored_run_actions(Store())
        longest_stall()


if __name__ == "__main__":
    main()
