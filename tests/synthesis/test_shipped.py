"""The figures that come with the package, and the page that shows them."""

from dataclasses import asdict

import pytest

from benchmarks.synthesis import PAGES, is_stale, key_of
from benchmarks.synthesis_link import gains
from benchmarks.synthesis_page import with_tables
from benchmarks.synthesis_plan import (
    IN_USE,
    ON_WIDE_LUTS,
    ROUTED_FIFO,
    ROUTED_LINK,
    plan,
)
from benchmarks.synthesis_plots import pareto_front
from benchmarks.synthesis_public import all_public_cores, public_cores
from benchmarks.synthesis_seeds import by_seed
from benchmarks.synthesis_tables import ShippedFigures
from boards.tools.synthesis.targets import find_target
from host.results.published import kobayashi
from host.synthesis import Status, shipped


def messages_per_area(result):
    return result.fmax_mhz / result.period_cycles / result.area


# What each tuned architecture is named for. More is better.
PROMISES = {
    "best": lambda result: result.throughput_per_area * messages_per_area(result),
    "fastest": lambda result: -result.latency_ns,
    "best-link": lambda result: -result.latency_ns,
}


def test_every_planned_core_has_figures():
    found = {(each.core, each.target, each.scope) for each in shipped()}

    assert found == set(map(key_of, plan()))


def test_every_figure_is_of_a_finished_run_whose_netlist_passed_its_vectors():
    found = {(each.status, each.reason, each.netlist_check) for each in shipped()}

    assert found == {(Status.OK, None, "passed")}


@pytest.mark.parametrize("architecture", PROMISES)
@pytest.mark.parametrize("name", IN_USE)
def test_the_algorithms_in_use_have_three_tuned_cores_with_clocks(name, architecture):
    request = ROUTED_LINK if architecture == "best-link" else ROUTED_FIFO

    assert ShippedFigures(shipped()).of(request, name)[architecture].fmax_mhz


@pytest.mark.parametrize("architecture", PROMISES)
def test_no_shipped_core_beats_a_tuned_one_at_what_it_is_named_for(architecture):
    routed, score = [each for each in shipped() if each.target == "ecp5"], PROMISES[architecture]
    pairs = [
        (tuned, other)
        for tuned in routed
        for other in routed
        if tuned.core == f"{other.algorithm}:{architecture}" != other.core
        and tuned.scope == other.scope
    ]

    assert len(pairs) >= 9
    assert [(a.core, b.core, a.scope) for a, b in pairs if score(b) > score(a)] == []


def test_the_nine_for_the_link_are_no_larger_than_their_basic_cores_in_all():
    figures = ShippedFigures(shipped())
    found = [figures.of(ROUTED_LINK, name) for name in kobayashi()]

    assert sum(each["best-link"].slices - each["basic"].slices for each in found) <= 0
    assert all(gains(figures).values())


@pytest.mark.parametrize("name", ON_WIDE_LUTS)
def test_on_six_input_luts_best_is_no_larger_than_the_public_core(name):
    (ours,) = (each for each in shipped() if (each.algorithm, each.target) == (name, "xc7"))

    assert ours.luts <= public_cores(name, "xc7")[0].luts


def test_every_headline_was_routed_from_the_other_seeds_too():
    headings, *rows = by_seed(ShippedFigures(shipped()))

    assert len(rows) == 5 and "Seed 3" in headings
    assert [row for row in rows if "-" in row] == []


def test_public_cores_were_measured_with_our_settings_and_tools():
    def pairs(text):
        return dict(each.split("=") for each in text.split())

    for public in all_public_cores():
        defaults = asdict(find_target(public.target).defaults)
        assert pairs(public.settings) == {name: str(n) for name, n in defaults.items() if n}
        for ours in (each for each in shipped() if each.target == public.target):
            assert ours.tools == pairs(public.tools)
            assert ours.settings == find_target(public.target).defaults


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_pages_show_the_shipped_figures(path):
    page = path.read_text(encoding="utf-8")

    assert "<!-- end -->" in page
    assert with_tables(page, shipped()) == page


def test_shipped_figures_are_of_todays_verilog_under_this_python():
    stale = [(each.core, each.target) for each in shipped() if is_stale(each)]

    assert shipped() and not stale, "run `python -m benchmarks.synthesis`"


def test_the_pareto_front_drops_points_that_are_beaten_in_both():
    points = [(3, 9), (1, 2), (2, 2), (3, 5), (4, 8), (2, 1), (5, 10)]

    assert pareto_front(points) == [(1, 2), (3, 9), (5, 10)]
