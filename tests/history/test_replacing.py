"""A later run that shows less does not hide a recovered key or a leak."""

import pytest

from host.attack.request import AttackRequest
from host.attack.result import AttackedState, Recovery
from host.history.select import select
from host.leakage import Request
from host.leakage.assessment import Assessment
from host.leakage.form import LeakageForm
from host.results.store import Store
from protocol.errors import InputError

WHOSE = {"core": "sha256:basic", "reference": "sha256:basic", "design_hash": "ab", "samples": 1}


def attack(traces, recovered, source="simulated"):
    return Recovery(
        **WHOSE,
        algorithm="sha256",
        source=source,
        request=AttackRequest(True, traces),
        recovered=recovered,
        traces=traces,
        traces_to_disclosure=traces if recovered else None,
        max_snr=1,
        piece="byte",
        guesses=256,
        states=[AttackedState("inner")],
    )


def leakage(traces, leaks, source="simulated"):
    return Assessment(
        **WHOSE,
        source=source,
        request=Request(traces),
        order=1,
        traces=traces,
        max_t=1.0,
        threshold=4.5,
        leaks=leaks,
        max_t_by_order=(1.0, 1.0),
        leaking=[],
        curve=[(traces, 1.0)],
        positions=[0],
        t=[1.0],
    )


@pytest.mark.parametrize(
    "earlier, later, shown",
    [
        (attack(5000, True), attack(500, False), 1),
        (attack(5000, True), attack(9000, False), 1),
        (attack(5000, True, "file"), attack(500, False, "file"), 1),
        (attack(5000, True, "file"), attack(5000, False, "file"), 2),
        (attack(5000, False), attack(500, False), 1),
        (attack(5000, False), attack(500, True), 2),
        (leakage(5000, True), leakage(500, False), 1),
        (leakage(5000, True), leakage(9000, None), 1),
        (leakage(5000, True), leakage(5000, None), 1),
        (leakage(5000, True), leakage(5000, False), 2),
        (leakage(5000, False), leakage(500, True), 2),
    ],
)
def test_which_of_two_runs_a_report_has(earlier, later, shown):
    for each in (earlier, later):
        each.keep(Store().start_run("made up"))

    assert [each.run for each in select(Store()).entries] == [shown]


def test_no_simulation_is_offered_in_place_of_a_boards_test():
    leakage(5000, True, "board").keep(Store().start_run("made up"))

    with pytest.raises(InputError, match="captured traces"):
        LeakageForm.of(select(Store()).entries)
