"""The window with a board on a port."""

import os
from functools import partial

from boards.simulation.serve import serving
from host.gui import board_tasks, study_tasks
from host.gui.requests import command
from host.results.store import Store
from tests.boards.stand_ins import stand_in  # noqa: F401
from tests.on_board.desk import desk, lost_after, without_routing  # noqa: F401
from tests.usb.rig import simulated_board


def with_stand_ins(path, module, task, *arguments):
    """In the worker, which has neither this test's PATH nor its patches."""
    os.environ["PATH"] = path
    with without_routing():
        getattr({"board": board_tasks, "sweep": study_tasks}[module], task)(*arguments)


def test_a_core_is_built_and_loaded_also_for_a_sweep(user, window, desk, monkeypatch):  # noqa: F811
    standing_in = partial(with_stand_ins, os.environ["PATH"])
    monkeypatch.setattr(
        board_tasks, "build_and_load", partial(standing_in, "board", "build_and_load")
    )
    monkeypatch.setattr(study_tasks, "measure", partial(standing_in, "sweep", "measure"))
    view = user.open(window.board)
    assert "needs no loading" in user.run(view.load_button)
    user.run(view.find_button)
    window.picker.board.setEditText(str(desk.port))
    view.model.setCurrentIndex(view.model.findText("ulx3s"))

    assert "sha256:basic is loaded" in user.run(view.load_button) and view.message.good
    assert window.connection.text().startswith("● ulx3s")
    assert user.copied_command() == f"checker verify sha256 --port {desk.port} --board ulx3s"

    user.click(view.in_sweeps)
    window.picker.compare(["luffa256"])
    sweep = user.open(window.measure)
    assert user.run(sweep.run_button) == ""
    assert len(set(desk.loads)) == 2
    assert "board-checks" in [each.name for each in sweep.pane.report.tables]
    assert " --board ulx3s " in user.copied_command()


def test_the_rate_and_the_build_seed_reach_the_rig(user, window):
    view = user.open(window.board)
    view.model.setEditText("tang-nano-20k")
    user.click(view.in_sweeps)
    assert window.picker.rig.to_json() == {"board": "tang-nano-20k"}

    view.baud.setValue(1_000_000)
    view.build_seed.setValue(3)
    assert command(**window.picker.rig.to_json()) == (
        "checker --board tang-nano-20k --baud 1000000 --build-seed 3"
    )


def test_a_healthy_board_with_another_core_has_not_failed(user, window):
    with serving(simulated_board(core="luffa256")) as port:
        window.picker.board.setEditText(port)
        assert "runs luffa256:basic" in user.run(window.hash.run_button)

    assert window.connection.good and "luffa256:basic" in window.connection.text()


def test_the_header_names_the_board_during_a_sweep_and_after_it(user, window):
    view = user.open(window.measure)
    with serving(simulated_board()) as port:
        window.picker.board.setEditText(port)
        user.click(view.run_button)
        assert window.connection.text() == f"● Working on {port}"
        user.finish()

    assert window.connection.good and "sha256:basic" in window.connection.text()


def test_a_board_lost_in_a_sweep_leaves_its_results_and_says_so(user, window):
    view = user.open(window.measure)
    user.type(view.form.fields["bits"], "4000-7992")
    with lost_after(simulated_board(), 120_000) as port:
        window.picker.board.setEditText(port)
        message = user.run(view.run_button)

    kept = len(Store().records("latency"))
    assert 0 < kept < 500 and f"{kept} lengths of sha256:basic" in message
    [shown] = [each for each in view.pane.report.tables if each.name == "measurements"]
    assert len(shown.rows) == kept
    assert window.connection.good is False
