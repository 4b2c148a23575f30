"""The tables of layout and of energy. Each is made of figures by `CORE/KIND`."""

from collections.abc import Mapping
from typing import Any

from benchmarks.energy_plan import ENERGIES
from benchmarks.synthesis_tables import Row, number, whole
from host.results.published import tillich
from host.synthesis.energy_result import Energy

Figures = Mapping[str, Any]


def beside_tillich(figures: Figures) -> list[Row]:
    rows: list[Row] = [
        ["Core", "GE", "Paper", "Core mm²", "Utilisation", "MHz", "Paper", "Mbit/s", "Paper"]
    ]
    for name, paper in tillich(laid_out=True).items():
        ours = figures.get(f"{name}:tillich/layout")
        area, core, share, fmax, mbps = (
            getattr(ours, each, None)
            for each in ("area_ge", "core_area_um2", "utilisation", "fmax_mhz", "throughput_mbps")
        )
        rows.append(
            [
                *(f"`{name}`", whole(area) if ours else "not run", whole(paper.number("area"))),
                number(core and core / 1e6, ".2f"),
                number(share, ".0%"),
                number(fmax, ".1f"),
                number(paper.number("fmax_mhz"), ".1f"),
                whole(mbps),
                whole(paper.number("throughput_mbps_core")),
            ]
        )
    return rows


def energy(figures: Figures) -> list[Row]:
    rows: list[Row] = [
        ["Core", "GE", "Cycles", "nJ", "Clock", "Registers", "Logic", "Static", "In glitches"]
        + ["µW", "Of `basic`"]
    ]
    for core in sorted(ENERGIES["energy"][0]):
        ours = figures[f"{core}/energy"]
        parts = ours.energy_nj, ours.clock_nj, ours.registers_nj, ours.logic_nj, ours.leakage_nj
        rows.append(
            [
                f"`{core}`",
                whole(ours.area_ge),
                whole(ours.cycles),
                *(number(each, ",.1f") for each in (*parts, ours.glitch_nj)),
                number(1000 * ours.power_mw, ".1f"),
                _share(ours, figures[f"{core.partition(':')[0]}:basic/energy"]),
            ]
        )
    return rows


def mapped_alike(figures: Figures) -> list[Row]:
    rows: list[Row] = [
        ["Algorithm", "`basic`, MHz", "`low-power`, MHz", "`basic` for 10 MHz, GE", "nJ"]
        + ["`low-power`, of that"]
    ]
    for core in ENERGIES["mapped-alike"][0]:
        name, slow = core.partition(":")[0], figures[f"{core}/mapped-alike"]
        basic, ours = (figures[f"{name}:{each}/energy"] for each in ("basic", "low-power"))
        speeds = (number(each.fmax_mhz, ".0f") for each in (basic, ours))
        spent = number(slow.energy_nj, ".1f")
        rows.append([f"`{name}`", *speeds, whole(slow.area_ge), spent, _share(ours, slow)])
    return rows


def cross_checks(figures: Figures) -> list[Row]:
    rows: list[Row] = [["Core", "Note", "nJ", "Clock", "Against OpenSTA"]]
    for kind in ("checked", "laid-out"):
        for core in ENERGIES[kind][0]:
            ours = figures[f"{core}/{kind}"]
            spent = (number(each, ".1f") for each in (ours.energy_nj, ours.clock_nj))
            rows.append([f"`{core}`", ours.method, *spent, f"{ours.against_opensta - 1:+.1%}"])
    return rows


def _share(ours: Energy, other: Energy) -> str:
    return f"{ours.energy_nj / other.energy_nj:.2f}x"


TABLES = {
    "layout": beside_tillich,
    "energy": energy,
    "mapped-alike": mapped_alike,
    "cross-checks": cross_checks,
}
