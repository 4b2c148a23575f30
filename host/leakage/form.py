"""A leakage test as people ask for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Self

from host.leakage import parts
from host.leakage.assessment import Assessment
from host.leakage.request import Request
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.form import Ask, Form
from protocol.errors import InputError

_TRACES = Ask("Traces", "A leak is confirmed on as many again", wanted="a number of traces")
_ORDER = Ask("Order", "1 compares means, 2 variances and 3 skews", choices=["1", "2", "3"])
_NOISE = Ask("Noise", "Its deviation, in bits", "none", wanted="a deviation in bits, like 2")


class LeakageForm(Form):
    command, title, first_part = "leakage", "Leakage", "leakage"
    hint = (
        "A fixed-against-random t-test on simulated traces. A masked core's netlist is probed too."
    )
    one_core = True

    traces: Annotated[int, _TRACES] = Request.traces
    order: Annotated[int, _ORDER] = 1
    noise: Annotated[float | None, _NOISE] = None
    hmac: Annotated[bool, Ask("The secret is an HMAC's key")] = False
    no_masks: Annotated[bool, Ask("Turn the masks off")] = False
    nets: Annotated[bool, Ask("All nets, not only registers")] = False

    def measure(self, cores: Sequence[str], context: RunContext) -> str | None:
        # Imported here, since it brings NumPy.
        from host.leakage.simulated import assess

        request = Request(
            self.traces,
            order=self.order,
            hmac=self.hmac,
            noise=self.noise or 0,
            nets=self.nets,
            masks=not self.no_masks,
        )
        for core in cores:
            context.progress(None, f"Simulating traces of {core}")
            test = assess(core, request, workers=context.jobs, on_progress=context.progress)
            test.keep(context.run)
        # For several tests, the table has the same.
        if len(cores) != 1:
            return None
        return f"{test.verdict} {test.timing.sentence if test.timing else ''}"

    @classmethod
    def of(cls, entries: Sequence[Entry[Assessment]]) -> Self:
        asked = entries[0].result.request
        if not asked or entries[0].result.source != "simulated":
            raise InputError("That run tested captured traces, for which no tab has a form.")
        return cls(
            asked.traces,
            order=asked.order,
            noise=asked.noise or None,
            hmac=asked.hmac,
            no_masks=not asked.masks,
            nets=asked.nets,
        )

    @classmethod
    def details(cls, selection: Selection) -> Iterator[Part]:
        for number, each in enumerate(selection.of(Assessment), 1):
            test = parts.renamed(each.result, each.name.label)
            for table in parts.findings(test):
                name, title = f"{table.name}-{number}", f"{table.title} in {test.title}"
                yield replace(table, name=name, title=title)
