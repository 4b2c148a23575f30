"""Every number in a figure is one of its table's."""

from dataclasses import replace
from itertools import product

import pytest

from host import Cycles
from host.report import Options, stored_report
from host.report.drawing import image
from host.report.layout import uncrowded
from host.results.chart import Chart, Panel, Series
from host.results.split import split_cycles
from host.results.store import Store
from tests.history.old_stores import restore
from tests.report.made_up import add_synthesis, findings

LINKS = {"With the classic link": "classic", "With the stream link": "stream"}


@pytest.fixture
def report(tmp_path):
    """Of every kind; with a core that has no clock, and one that is busy while words move."""
    restore("0.2", tmp_path)
    run = Store().start_run("made up")
    for core, link, mhz in (("a:slow", "classic", 50.0), ("a:slow", "stream", 80.0)):
        findings(core, link=link).save(run)
        add_synthesis(run, core, link=link, fmax_mhz=mhz)
    add_synthesis(run, "a:fifo", scope="fifo", slices=700)
    busy, cycles = findings("a:busy"), Cycles(400, 395, 288, 48)
    busy.latencies[1024] = replace(busy.latencies[1024], cycles=cycles)
    replace(busy, profile=replace(busy.profile, table_cycles=cycles)).save(run)
    return stored_report(Store(), Options())


def rows_of(report, name, **cells):
    [table] = [each for each in report.tables if each.name == name]
    return [row for row in table.records() if cells.items() <= row.items()]


def of_panel(report, name, panel, label, **cells):
    """The rows of a core in a panel of one link, or of the core alone."""
    title = panel.title.removesuffix(", no clock")
    link = {} if title == "Core alone" else {"link": LINKS.get(title, "ports")}
    return rows_of(report, name, core=label.partition(", ")[0], **link, **cells)


def latency(report, panel):
    part = "core" if "alone" in panel.title else "total"
    in_time = "core_latency_us" if part == "core" else "latency_us"
    key = in_time if "µs" in panel.y_label else f"{part}_cycles"
    for each in panel.series:
        for bits, drawn in zip(each.x, each.y, strict=True):
            yield (
                drawn,
                of_panel(report, "measurements", panel, each.label, message_bits=bits)[0][key],
            )


def split(report, panel):
    for label, bar in zip(panel.rows, zip(*(each.x for each in panel.series)), strict=True):
        [row] = of_panel(report, "measurements", panel, label, message_bits=1024)
        listed = [row[f"{counter}_cycles"] for counter in Cycles._fields]
        yield from zip(_bar(bar), listed, strict=True)


def _bar(parts):
    """Its total, core, input and output."""
    loading, with_input, alone, with_output, output, _ = parts
    return (
        sum(parts),
        with_input + alone + with_output or None,
        loading + with_input,
        with_output + output,
    )


def throughput(report, panel):
    part = "core_" if "alone" in panel.title else ""
    for each in panel.series:
        for label, drawn in zip(panel.rows, each.x, strict=True):
            rows = of_panel(report, "throughput", panel, label, workload=each.label)
            if not rows:
                yield drawn, None
            elif "Mbit/s" in panel.x_label:
                yield drawn, rows[0][f"{part}payload_mbps"]
            else:
                yield drawn, rows[0]["payload_bits"] / rows[0][f"{part}cycles"]


def workloads(report, panel):
    workload, link = panel.title.split(", ")
    for operation, bar in zip(panel.rows, zip(*(each.x for each in panel.series)), strict=True):
        [row] = rows_of(report, "workloads", workload=workload, link=link, operation=operation)
        yield from zip(_bar(bar), (row["total_cycles"], row["core_cycles"]))


def area(report, panel):
    for each in panel.series:
        scope = {"scope": f"link ({LINKS[panel.title]})"} if panel.title in LINKS else {}
        row = rows_of(report, "costs-ecp5", core=each.label, **scope)[0]
        yield each.x[0], row["slices" if "slices" in panel.x_label else "area"]
        if "alone" in panel.title:
            row = rows_of(report, "performance", core=each.label)[0]
        yield each.y[0], row.get("core_throughput_mbps") or row["throughput_mbps"]


def energy(x_key, y_key):
    def pairs(report, panel):
        for each in panel.series:
            rows = rows_of(report, "energy", core=each.label)
            yield each.x, [row[x_key] for row in rows]
            yield each.y, [row[y_key] for row in rows]

    return pairs


def leakage(report, panel):
    [row], [curve] = rows_of(report, "leakage"), panel.series
    yield from ((abs(each.y[0]), row["threshold"]) for each in panel.outlines)
    if panel.x_label == "Traces":
        yield (curve.x[-1], curve.y[-1]), (row["traces"], row["max_t"])
    else:
        drawn = [abs(t) for t in curve.y if t == t]
        yield (len(drawn), max(drawn)), (row["samples"], row["max_t"])


PAIRS = {
    "latency": latency,
    "split": split,
    "throughput": throughput,
    "area-ecp5": area,
    "workloads": workloads,
    "energy": energy("message_bits", "energy_nj"),
    "energy-per-bit": energy("message_bits", "pj_per_bit"),
    "power": energy("area_ge", "rfid_power_uw"),
    "leakage": leakage,
}


def test_every_figure_agrees_with_its_table(report):
    assert {chart.name for chart in report.charts} == set(PAIRS)
    for chart in report.charts:
        for panel in chart.panels:
            pairs = list(PAIRS[chart.name](report, panel))
            assert pairs, (chart.name, panel.title)
            for drawn, listed in pairs:
                assert drawn == pytest.approx(listed), (chart.name, panel.title)


def test_a_bar_adds_up_to_its_total_whatever_overlaps():
    for core, loading, output in product([None, *range(7)], range(7), range(7)):
        parts = split_cycles(Cycles(6, core, loading, output))

        assert sum(parts) == 6 and min(parts) >= 0
        if loading + output <= 6:
            assert _bar(parts) == (6, core or None, loading, output)


def test_a_long_sweep_gets_a_panel_of_its_own():
    short = [Series(name, name, [128, 1024], [1, 2]) for name in "ab"]
    long = Series("c", "c", [512, 1 << 20], [1, 2000])
    chart = Chart("x", "", "lines", [Panel("Link", "", "", [*short, long])], "")

    near, far = chart.with_long_lines_apart().panels

    assert [each.x for each in near.series] == [[128, 1024], [128, 1024], [512]]
    assert far.series == [long]


def test_curves_that_share_a_panel_are_named():
    def drawn(*names):
        curves = [Series(name, name, [1, 2], [3, 4]) for name in names]
        return image(Chart("x", "", "curves", [Panel("", "", "", curves)], ""), "svg")

    assert b"outer" in drawn("inner", "outer") and b"inner" not in drawn("inner")


def test_a_crowd_of_lines_is_shared_out_from_the_lowest():
    lines = [Series(f"core{n}", f"core{n}", [0, 512], [1, 30 - n]) for n in range(30)]

    panels = uncrowded(Chart("x", "", "lines", [Panel("Link", "", "", lines)], "")).panels

    assert [len(each.series) for each in panels] == [10, 10, 10]
    assert [line for each in panels for line in each.series] == lines[::-1]
    assert panels[1].title == "Link: 11 to 20 of 30, from the lowest"
