"""Throughput against area, after Kobayashi's Figures 14 and 15."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from host.metrics import throughput_mbps
from host.results.chart import Chart, Panel, Series
from host.results.notes import left_out, padding_note
from host.results.published import KOBAYASHI, TILLICH, kobayashi, tillich
from host.studies.clocks import is_of
from host.studies.parts.charts import views, without_busy
from host.studies.parts.subject import Subject, once_a_design
from host.synthesis.cost_tables import Built, short_technology

_THROUGHPUT = "Throughput (Mbit/s)"

# A design's name, its synthesis, and its Mbit/s.
_Point = tuple[str, Built, float | None]


def area(built: Sequence[Built], subjects: Sequence[Subject], published: bool) -> Chart:
    """A point's area, Fmax and cycles are all of one design. Scopes never share a panel."""
    timed = [each for each in built if each.result.fmax_mhz and each.result.area]
    if not timed:
        return Chart("area", "", "points", [], "")
    subjects = once_a_design(subjects)
    own = {
        id(subject): [
            each
            for each in timed
            if each.name.label == subject.findings.name.label
            and is_of(each.result, subject.findings.setup)
        ]
        for subject in subjects
    }
    paired = [each for each in subjects if own[id(each)]]

    panels = []
    for title, group, alone in views(paired):
        points: list[_Point] = []
        for subject in group:
            profile = subject.findings.profile
            cycles = profile.terms.i_core if alone else profile.cycles_per_block
            points += [
                (subject.label, e, throughput_mbps(profile.block_bits, cycles, e.result.fmax_mhz))
                for e in own[id(subject)]
            ]
        panels.append(_panel(title, points))
    drawn = {id(each) for found in own.values() for each in found if each.result.streams == 1}
    scopes: dict[str, list[Built]] = defaultdict(list)
    for each in timed:
        scopes[each.result.view].append(each)
    for scope, alike in sorted(scopes.items()):
        if not drawn.issuperset(map(id, alike)):
            points = [(each.name.label, each, each.result.throughput_mbps) for each in alike]
            panels.append(_panel(f"Scope {scope}, all messages in flight", points))

    first = timed[0].result
    note = f"Long messages. Derived from counted cycles and each design's own {first.source} Fmax."
    note += padding_note(f"{e.name.label} in {e.result.view}" for e in timed if e.result.pads)
    note += without_busy(paired)
    shown = set(map(id, timed))
    places: dict[str, list[str]] = defaultdict(list)
    for each in built:
        if id(each) not in shown:
            places[f"in {each.result.view}"].append(each.name.label)
    for subject in subjects:
        if not own[id(subject)]:
            places[f"on {subject.findings.setup.link}"].append(subject.label)
    untimed = (f"{', '.join(dict.fromkeys(labels))} {place}" for place, labels in places.items())
    note += left_out("with no Fmax here", untimed)
    if published:
        is_asic = first.area_unit == "GE"
        panels += _published_panels(is_asic, laid_out=bool(first.utilisation))
        note += f" Published by {TILLICH if is_asic else KOBAYASHI}, for another technology."
    title = f"Throughput against area on {first.technology}"
    return Chart(f"area-{short_technology(first)}", title, "points", panels, note)


def _panel(title: str, points: Sequence[_Point]) -> Panel:
    """In slices if all of its designs were placed."""
    results = [built.result for _, built, _ in points]
    unit = "LUT" if len({each.area_unit for each in results}) > 1 else results[0].area_unit
    has_devices = len({each.device for each in results}) > 1
    series = []
    for (name, _, mbps), each in zip(points, results):
        label = f"{name} ({each.device})" if has_devices else name
        series.append(
            Series(label, label, [each.luts if unit == "LUT" else each.area], [mbps or 0])
        )
    return Panel(title, f"Area ({unit}s)", _THROUGHPUT, series)


def _published_panels(is_asic: bool, laid_out: bool) -> Iterator[Panel]:
    rows = (tillich(laid_out) if is_asic else kobayashi()).values()
    paper, unit = ("Tillich", "UMC 0.18 µm GEs") if is_asic else ("Kobayashi", "Virtex-5 slices")
    keys = {} if is_asic else {"with the interface": "throughput_mbps_with_interface"}
    for title, key in (keys | {"core alone": "throughput_mbps_core"}).items():
        points = [
            Series(row.name, row["matches"], [row.number("area")], [row.number(key) or 0])
            for row in rows
        ]
        yield Panel(f"{paper} et al., {title}", f"Area ({unit})", _THROUGHPUT, points)
