"""Which tables and figures a report has of cycles."""

from collections.abc import Sequence

from host.results.entry import Part, Selection
from host.results.kind import Options
from host.studies.findings import Findings
from host.studies.parts import area_chart, board_checks, charts, cycle_tables
from host.studies.parts.ranking import ranking
from host.studies.parts.subject import subjects
from host.studies.rows import OriginRow
from host.synthesis import Synthesis
from host.synthesis.cost_tables import by_technology


def every_part(findings: Sequence[Findings], selection: Selection, options: Options) -> list[Part]:
    lines = subjects(findings, selection.consult(Synthesis), options.clock)
    published = options.published
    technologies = by_technology(selection.of(Synthesis))
    parts: list[Part] = [ranking(lines), cycle_tables.performance(lines, published)]
    if published:
        parts.append(cycle_tables.against_paper(lines))
    parts += [cycle_tables.terms(lines), cycle_tables.latency(lines)]
    if any(each.clock.mhz and each.findings.latencies for each in lines):
        parts.append(cycle_tables.latency(lines, in_time=True))
    return [
        *parts,
        cycle_tables.throughput(lines),
        cycle_tables.measurements(lines),
        board_checks.table(board_checks.stored(selection.of(OriginRow))),
        charts.latency(lines, published),
        charts.split(lines, published),
        charts.throughput(lines),
        *(area_chart.area(group, lines, published) for group in technologies),
    ]
