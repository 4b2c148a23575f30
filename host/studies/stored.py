"""Profiles, latencies and throughputs as kinds of measurement. They are measured together."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from boards.cores import find_core
from host.measurement import Setup
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_more
from host.results.lengths import MAX_LENGTHS
from host.results.names import DesignId
from host.results.rows import SetupRow, as_json
from host.results.store import Json
from host.studies.clocks import is_of
from host.studies.counting import place_from
from host.studies.findings import Findings, gathered
from host.studies.forms import LatencyForm, ThroughputForm
from host.studies.parts.every import every_part
from host.studies.plan import MAX_MIXES, Plan, batches
from host.studies.rows import GAPS_CAVEAT, LatencyRow, ProfileRow, StudyRequest, TrafficRow
from host.studies.sweep import study
from host.synthesis import Synthesis, shipped
from protocol.link import Link

Row = TypeVar("Row", bound=SetupRow)


class _Counted(Kind[Row]):
    stored_request = StudyRequest
    unsaved = ("file", "board_check")

    def setup(self, result: Row) -> Setup:
        return result.setup

    def place(self, entry: Entry[Row]) -> Hashable:
        row = entry.result
        return "cycles", row.link, row.board, row.source, entry.request.get("output_bits")

    def repeat(self, entries: Sequence[Entry[Any]], context: RunContext) -> list[Json]:
        request, rows = entries[0].request, [each.result for each in entries]
        lengths = sorted({row.message_bits for row in rows if isinstance(row, LatencyRow)})
        mixes = list({row.mix for row in rows if isinstance(row, TrafficRow)})
        output = request.get("output_bits")
        plans = [Plan(some, (), output) for some in batches(lengths, MAX_LENGTHS)]
        plans += [Plan((), some, output) for some in batches(mixes, MAX_MIXES)]
        # A manifest that has come to list several cores is refused, as it names no one of them.
        core, link = find_core(request["core"]).reference, Link(request["link"])
        found, *more = (
            study([core], plan, [link], context.place or place_from(request))[0]
            for plan in plans or [Plan(output_bits=output)]
        )
        for each in more:
            found.merge(each)
        return [_fresh(found, row) for row in rows]

    def _title(self, entry: Entry[Row], what: str) -> str:
        output = entry.request.get("output_bits")
        return f"{entry.result.link}, {what}" + (f", {output} bits out" if output else "")


class ProfileKind(_Counted[ProfileRow]):
    name = "profile"
    result = ProfileRow
    # Another design or board is listed once, here.
    compared = (
        *SetupRow.__struct_fields__,
        *("pads", "block_bits", "terms", "cycles_per_block", "one_block_cycles"),
        *("table_cycles", "cycles_per_output_block"),
    )
    # The terms of equation 7 are not among them: one may rise as another falls.
    worse = dict.fromkeys(
        ("table_cycles.total", "table_cycles.core", "cycles_per_block", "cycles_per_output_block"),
        if_more,
    )

    def key(self, entry: Entry[ProfileRow]) -> Hashable:
        """Each run on a real port keeps its comparison with the simulator."""
        return entry.run if entry.result.board_check else None

    def title(self, entry: Entry[ProfileRow]) -> str:
        return f"{entry.result.link}, long messages"

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        return every_part(gathered(selection), selection, options)

    def implied(self, selection: Selection) -> Iterator[Entry[Synthesis]]:
        """The shipped or stored areas of the designs that were measured."""
        profiles = selection.of(ProfileRow)
        known = [*shipped(), *selection.consult(Synthesis)] if profiles else []

        def area(profile: Entry[ProfileRow], result: Synthesis) -> Entry[Synthesis]:
            reference = profile.request["core"]
            return Entry({"core": reference}, result, DesignId.of(reference, result), profile.name)

        for each in profiles:
            row, setup = each.result, each.result.setup
            # Two names can share their Verilog, as SHA3-256 and Keccak do, but not their cycles.
            ours: Json = {
                "core": row.core,
                "block_bits": row.block_bits,
                "streams": 1,
                "cycles_per_block": row.cycles_per_block,
                "single_cycles_per_block": row.cycles_per_block,
                "latency_cycles": None,
                "period_cycles": None,
            }
            yield from (area(each, replace(one, **ours)) for one in known if is_of(one, setup))
        for each in profiles:
            for one in shipped():
                is_its_own = one.core == each.request["core"]
                if is_its_own and each.design.hashes & DesignId.of(one.core, one).hashes:
                    yield area(each, one)


PROFILE = ProfileKind()


class LatencyKind(_Counted[LatencyRow]):
    name = "latency"
    result = LatencyRow
    form = LatencyForm
    basis = PROFILE
    compared = ("padded_bits", "output_bits", "digest", "cycles")
    worse = dict.fromkeys(("cycles.total", "cycles.core"), if_more)
    of_the_key = ("digest",)

    def key(self, entry: Entry[LatencyRow]) -> Hashable:
        return entry.result.message_bits

    def title(self, entry: Entry[LatencyRow]) -> str:
        return self._title(entry, f"{entry.result.message_bits} bits")


class ThroughputKind(_Counted[TrafficRow]):
    name = "throughput"
    result = TrafficRow
    form = ThroughputForm
    basis = PROFILE
    compared = ("payload_bits", "padded_bits", "total_cycles", "core_cycles")
    worse = dict.fromkeys(("total_cycles", "core_cycles"), if_more)

    def key(self, entry: Entry[TrafficRow]) -> Hashable:
        """A mix file that was edited takes the place of its earlier self."""
        row = entry.result
        return row.file or row.mix, row.hmac

    def title(self, entry: Entry[TrafficRow]) -> str:
        return self._title(entry, entry.result.mix.title)

    def caveat(self, result: TrafficRow) -> str:
        return "" if result.counts_gaps else GAPS_CAVEAT


LATENCY, THROUGHPUT = LatencyKind(), ThroughputKind()


def _fresh(found: Findings, row: SetupRow) -> Json:
    if isinstance(row, LatencyRow):
        return found.latencies[row.message_bits].to_json()
    if isinstance(row, TrafficRow):
        return as_json(TrafficRow.of(found.setup, found.traffic[row.mix]))
    return as_json(found.row)
