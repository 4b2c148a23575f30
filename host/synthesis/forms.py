"""Synthesis and energy as people ask for them."""

from collections.abc import Sequence
from typing import Annotated, Self

from boards.tools.synthesis.targets import TARGETS
from host.measurement import Scope
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.form import OWN_LINK, Ask, Form, Lengths, OutputBits
from host.results.lengths import parse_lengths, typed_lengths
from host.synthesis.energy_result import Energy, EnergyRequest
from host.synthesis.request import Request
from host.synthesis.result import Synthesis
from host.synthesis.sweep import synthesise
from protocol.errors import InputError
from protocol.link import WIRED_LINKS, Link

_SCOPES_TIP = (
    "The core alone, behind FIFO ports, behind AXI4-Stream ports with padding, or with a link"
)
_SUMMARIES = {name: target.summary for name, target in TARGETS.items()}
_CELL_TARGETS = [name for name, target in TARGETS.items() if target.area_unit == "GE"]
_LINK = Ask("Link", empty=OWN_LINK, choices=WIRED_LINKS, only_if=("scope", Scope.LINK))
_UNLINKED = [each for each in Scope if each is not Scope.LINK]
_CLOCK = Ask("MHz", empty="The design's Fmax", wanted="a clock in MHz, like 0.1")


class SynthesisForm(Form):
    command, title, first_part = "synth", "Area and Fmax", "costs"
    tab = "Synthesis"

    target: Annotated[str, Ask("Target", choices=list(TARGETS), remarks=_SUMMARIES)] = "ecp5"
    scope: Annotated[Scope, Ask("Scope", _SCOPES_TIP, choices=list(Scope))] = Scope.FIFO
    link: Annotated[Link | None, _LINK] = None
    map_only: Annotated[bool, Ask("Area only, which is quick")] = False

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        found = synthesise(
            cores,
            Request(self.target, self.scope, self.link, map_only=self.map_only),
            jobs=context.jobs,
            scheduler=context.scheduler,
            run=context.run,
            on_progress=lambda at: context.progress(at.done / at.total or None, at.message),
        )
        if reasons := [
            f"{each.core}: {each.status}. {each.reason}" for each in found if each.reason
        ]:
            raise InputError("\n".join(reasons))

    @classmethod
    def of(cls, entries: Sequence[Entry[Synthesis]]) -> Self:
        first, map_only = entries[0].result, bool(entries[0].request.get("map_only"))
        link = Link(first.link) if first.link else None
        return cls(first.target, Scope(first.scope), link, map_only)


class EnergyForm(Form):
    command, title, first_part = "energy", "Energy", "energy"
    hint = "Simulated on standard cells. Each core is synthesised first."

    bits: Lengths = "512,1024,4096"
    output_bits: OutputBits = None
    clock: Annotated[float | None, _CLOCK] = None
    target: Annotated[str, Ask("Target", choices=_CELL_TARGETS)] = "asic180"
    scope: Annotated[Scope, Ask("Scope", _SCOPES_TIP, choices=_UNLINKED)] = Scope.FIFO

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        # Imported here, since it brings NumPy.
        from host.synthesis.energy import measure_energy

        netlist = Request(self.target, self.scope)
        request = EnergyRequest(parse_lengths(self.bits), self.clock, netlist, self.output_bits)
        measure_energy(cores, request, run=context.run, on_progress=context.progress)

    @classmethod
    def of(cls, entries: Sequence[Entry[Energy]]) -> Self:
        bits = typed_lengths(each.result.message_bits for each in entries)
        first, asked = entries[0].result, entries[0].request
        return cls(bits, asked["output_bits"], asked["clock_mhz"], first.target, Scope(first.scope))
