"""A workload as people ask for it."""

from collections.abc import Sequence
from typing import Annotated, Self

from host.checker import SIMULATOR
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.form import Ask
from host.studies.forms import CountingForm
from host.studies.plan import parse_links
from host.studies.workloads.cost import ShareRow
from host.studies.workloads.measure import measure_workload, serves
from host.studies.workloads.workload import STANDARDS, find_workload

_CALLS = Ask("Calls", choices=list(STANDARDS), file="Choose a list of calls")


class WorkloadForm(CountingForm):
    command, title, first_part = "workload", "Workload", "workloads"
    hint = "Ticked cores serve their algorithms, and basic cores the rest."
    argument = "calls"

    calls: Annotated[str, _CALLS] = "ml-kem-768"
    energy: Annotated[bool, Ask("Energy too, which synthesises each core")] = False

    def usable(self, cores: Sequence[str]) -> list[str]:
        workload = find_workload(self.calls)
        return [core for core in cores if serves(workload, core)]

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        workload, links = find_workload(self.calls), parse_links([self.link])
        context.progress(None, "Building and measuring")
        place = context.place or SIMULATOR
        measure_workload(workload, cores, links, place, context.run, context.progress, self.energy)

    @classmethod
    def of(cls, entries: Sequence[Entry[ShareRow]]) -> Self:
        first = entries[0].result
        return cls(first.file or first.workload, bool(first.energy_nj), link=cls.links_of(entries))
