"""Comparisons as a kind of measurement. A row is one core's figures for a message or operation."""

from collections.abc import Hashable, Sequence

from boards.cores import find_core
from boards.tools.synthesis.job import DEFAULT_CPU_LIMIT_S
from host.comparing import measuring, parts
from host.comparing.entrants import Entrant, entrant_of
from host.comparing.figures import Figures
from host.comparing.form import CompareForm
from host.comparing.question import Question
from host.comparing.running import KIND
from host.comparing.standings import standings
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_grown, if_more
from host.results.names import DesignId
from host.results.rows import CoreRequest, Count, Size
from host.results.store import Json
from protocol.errors import InputError
from protocol.link import Link


class _StoredQuestion(CoreRequest):
    bits: Count | None
    output_bits: Size | None
    workload: str | None
    file: str | None
    operation: str | None
    target: str
    link: Link


class ComparisonKind(Kind[Figures]):
    name = KIND
    result = Figures
    form = CompareForm
    stored_request = _StoredQuestion
    compared = ("design_hash", "checksum", "cycles", "area", "fmax_mhz", "energy_nj", "tools")
    worse = {"cycles": if_more, "area": if_grown, "energy_nj": if_grown}
    of_the_key = ("energy_nj",)
    paths = ("file",)

    def design(self, reference: str, result: Figures) -> DesignId:
        return result.design(reference)

    def place(self, entry: Entry[Figures]) -> Hashable:
        return self.name, entry.result.target, entry.result.link

    def key(self, entry: Entry[Figures]) -> Hashable:
        row = entry.result
        subject = entry.request["file"] or row.workload, row.message_bits, row.output_bits
        return *subject, row.algorithms, row.operation

    def title(self, entry: Entry[Figures]) -> str:
        row = entry.result
        what = f"{row.workload} {row.operation}" if row.workload else f"{row.message_bits} bits"
        return f"{row.target}, {row.link}, {what}"

    def repeat(self, entries: Sequence[Entry[Figures]], context: RunContext) -> list[Json]:
        question, limit = Question.from_json(entries[0].request), DEFAULT_CPU_LIMIT_S
        tasks = [(each.result.algorithms, each.result.operation) for each in entries]
        found = entrant_of(find_core(entries[0].request["core"]), question)
        entrant = found and Entrant(found.modes, list(dict.fromkeys(share for share, _ in tasks)))
        if not entrant or not entrant.tasks(question).keys() >= set(tasks):
            raise InputError("The core's modes or the workload's operations have changed.")
        cycles = measuring.counted(entrant, question)
        built = measuring.synthesised(entrant, question, limit)
        energy = measuring.energies(entrant, question, built, limit)
        rows = measuring.figures(entrant, question, cycles, built, energy)
        fresh = {(each.algorithms, each.operation): each.to_json() for each in rows}
        return [fresh[each] for each in tasks]

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        """The question that was asked last comes first."""
        contests = standings(selection.of(Figures))
        contests.sort(key=lambda each: -max(entry.run for entry in each.entries))
        return parts.parts(contests)


COMPARISON = ComparisonKind()
