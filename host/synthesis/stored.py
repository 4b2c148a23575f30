"""Synthesis as a kind of measurement."""

from collections.abc import Hashable, Sequence

from boards.cores import find_core
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_grown, if_more, if_not
from host.results.store import Json
from host.synthesis.cost_tables import by_technology, costs
from host.synthesis.forms import SynthesisForm
from host.synthesis.request import Request
from host.synthesis.result import Synthesis
from host.synthesis.sweep import synthesise

_AREAS = ("slices", "luts", "ffs", "brams", "dsps", "area_ge", "core_area_um2")
_CYCLES = ("cycles_per_block", "single_cycles_per_block", "latency_cycles", "period_cycles")


class SynthesisKind(Kind[Synthesis]):
    name = "synthesis"
    result = Synthesis
    form = SynthesisForm
    compared = ("design_hash", "status", *_AREAS, "fmax_mhz", "streams", *_CYCLES, "tools")
    # Not an Fmax: any edit moves it.
    worse = (
        {"status": if_not("ok")} | dict.fromkeys(_AREAS, if_grown) | dict.fromkeys(_CYCLES, if_more)
    )
    paths = ("liberty", "lef")
    unsaved = ("folder", "picture", "critical_path", "cells", "runs")

    def place(self, entry: Entry[Synthesis]) -> Hashable:
        each = entry.result
        return self.name, each.target, each.library, each.scope, each.link, each.device

    def replaces(self, later: Synthesis, earlier: Synthesis) -> bool:
        """Unless the earlier run took the same design further."""
        now, before = ((bool(each.fmax_mhz), each.area is not None) for each in (later, earlier))
        return now >= before

    def title(self, entry: Entry[Synthesis]) -> str:
        return f"{entry.result.target}, scope {entry.result.view}"

    def repeat(self, entries: Sequence[Entry[Synthesis]], context: RunContext) -> list[Json]:
        request = entries[0].request
        cores, asked = [find_core(request["core"])], Request.from_json(request)
        [found] = synthesise(cores, asked, jobs=context.jobs, scheduler=context.scheduler)
        return [found.to_json()] * len(entries)

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        return [costs(group, options.published) for group in by_technology(selection.of(Synthesis))]


SYNTHESIS = SynthesisKind()
