"""Leakage tests as a kind of measurement."""

from collections.abc import Hashable, Sequence
from functools import partial

from host.leakage import parts
from host.leakage.assessment import Assessment
from host.leakage.form import LeakageForm
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_not
from host.results.names import DesignId
from host.results.store import Json


class LeakageKind(Kind[Assessment]):
    name = "leakage"
    result = Assessment
    form = LeakageForm
    compared = ("design_hash", "traces", "samples", "max_t", "leaks", "registers", "timing")
    worse = {"leaks": if_not(False), "timing.depends_on_secret": if_not(False)}
    of_the_key = ("max_t", "registers")
    unsaved = ("register_leaks", "left_out", "notes", "probes", "probing", "untested")

    def design(self, reference: str, result: Assessment) -> DesignId:
        return DesignId.of_traces(reference, result)

    def place(self, entry: Entry[Assessment]) -> Hashable:
        return self.name, entry.design.view, entry.result.order

    def replaces(self, later: Assessment, earlier: Assessment) -> bool:
        """A test that finds nothing does not undo a leak, nor a pass with more traces.

        A pass of the very same test does: a file may have been written anew, or a setup mended.
        """
        if later.leaks or (later.leaks is not None and later.request == earlier.request):
            return True
        return earlier.leaks is None or (not earlier.leaks and later.traces >= earlier.traces)

    def title(self, entry: Entry[Assessment]) -> str:
        return ", ".join([f"leakage, order {entry.result.order}", *entry.result.options])

    def can_be_repeated(self, result: Assessment) -> bool:
        """A capture needs its scope, and would give other noise."""
        return result.source in ("simulated", "file")

    def repeat(self, entries: Sequence[Entry[Assessment]], context: RunContext) -> list[Json]:
        # Imported here, since they bring NumPy.
        from host.leakage.captured import assess_file
        from host.leakage.simulated import assess

        reference = entries[0].request["core"]
        simulate = partial(assess, reference, workers=context.jobs, scheduler=context.scheduler)
        tests = [(each.result.request, each.result.order) for each in entries]
        found = {
            (asked, order): simulate(asked) if asked else assess_file(reference, order)
            for asked, order in dict.fromkeys(tests)
        }
        return [found[each].stored() for each in tests]

    def saved(self, stored: Json) -> Json:
        """One point of each curve keeps it a sound result."""
        first = {name: stored[name][:1] for name in ("curve", "positions", "t", "leaking")}
        first["left_out"] = [] if stored["t"] else stored["left_out"][:1]
        return super().saved(stored) | first | {"reference": ""}

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        tests = [parts.renamed(each.result, each.name.label) for each in selection.of(Assessment)]
        return [parts.table(tests), parts.chart(tests)]


LEAKAGE = LeakageKind()
