"""Workloads as a kind of measurement. A row is one core's share of one operation."""

from collections.abc import Hashable, Sequence

from msgspec.structs import replace

from boards.cores import find_core
from host.measurement import Setup
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, Team, if_grown, if_more
from host.results.rows import SetupRow, as_json
from host.results.store import Json
from host.studies.counting import place_from
from host.studies.rows import GAPS_CAVEAT, StudyRequest
from host.studies.workloads import parts
from host.studies.workloads.cost import ShareRow, gathered_costs
from host.studies.workloads.form import WorkloadForm
from host.studies.workloads.measure import CallsJob, measure_shapes
from host.synthesis import Synthesis
from protocol.link import Link


class WorkloadKind(Kind[ShareRow]):
    name = "workload"
    result = ShareRow
    form = WorkloadForm
    stored_request = StudyRequest
    compared = (*SetupRow.__struct_fields__, "pads", "permutations", "cycles", "energy_nj")
    worse = dict.fromkeys(("cycles.total", "cycles.core"), if_more) | {"energy_nj": if_grown}
    of_the_key = ("energy_nj",)
    unsaved = ("file", "board_check")

    def setup(self, result: ShareRow) -> Setup:
        return result.setup

    def place(self, entry: Entry[ShareRow]) -> Hashable:
        row = entry.result
        return self.name, row.link, row.board, row.source, row.file or row.workload, row.operation

    def team(self, entry: Entry[ShareRow]) -> Team:
        return Team(entry.result.workload, entry.result.cost_id, entry.result.shares)

    def title(self, entry: Entry[ShareRow]) -> str:
        return f"{entry.result.link}, {entry.result.workload} {entry.result.operation}"

    def repeat(self, entries: Sequence[Entry[ShareRow]], context: RunContext) -> list[Json]:
        request, counts = entries[0].request, [each.result.counts for each in entries]
        core, shapes = find_core(request["core"]).reference, sorted(set().union(*counts))
        place = context.place or place_from(request)
        job = CallsJob(core, Link(request["link"]), shapes)
        [measured] = measure_shapes([job], place, energy=bool(request.get("energy")))
        rows = (each.result for each in entries)
        return [as_json(replace(row, **measured.share(row.counts).fields)) for row in rows]

    def caveat(self, result: ShareRow) -> str:
        return "" if result.counts_gaps else GAPS_CAVEAT

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        costs = gathered_costs(selection.of(ShareRow))
        operations = parts.operations(costs, selection.consult(Synthesis), options.clock)
        return [parts.table(operations), parts.chart(operations)]


WORKLOAD = WorkloadKind()
