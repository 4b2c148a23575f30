"""Energy as a kind of measurement. A row is one length of message."""

from collections.abc import Hashable, Sequence

from msgspec import Struct

from boards.cores import find_core
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_grown, if_more
from host.results.rows import CoreRequest, Positive, Size
from host.results.store import Json
from host.synthesis import energy_parts
from host.synthesis.energy_result import Energy, EnergyRequest
from host.synthesis.forms import EnergyForm


class _Aim(Struct):
    clock_mhz: Positive | None
    strategy: str | None


class _StoredRequest(CoreRequest):
    settings: _Aim
    output_bits: Size | None


class EnergyKind(Kind[Energy]):
    name = "energy"
    result = Energy
    form = EnergyForm
    stored_request = _StoredRequest
    compared = (
        *("design_hash", "area_ge", "fmax_mhz", "cycles", "clock", "energy_nj", "power_mw"),
        *("clock_nj", "registers_nj", "logic_nj", "glitch_nj", "leakage_mw"),
        *("against_opensta", "tools"),
    )
    worse = {"energy_nj": if_grown, "area_ge": if_grown, "cycles": if_more}
    of_the_key = (
        *("energy_nj", "power_mw", "clock_nj", "registers_nj", "logic_nj", "glitch_nj"),
        *("leakage_mw", "against_opensta"),
    )
    paths = ("liberty", "lef")

    def place(self, entry: Entry[Energy]) -> Hashable:
        return self.name, entry.result.library, entry.result.method, entry.result.view

    def key(self, entry: Entry[Energy]) -> Hashable:
        return *energy_parts.marks(entry), entry.result.message_bits

    def replaces(self, later: Energy, earlier: Energy) -> bool:
        return later.glitch_nj is not None or earlier.glitch_nj is None

    def title(self, entry: Entry[Energy]) -> str:
        each, marks = entry.result, energy_parts.marks(entry)
        return ", ".join(
            [each.target, f"scope {each.view}", "energy", f"{each.message_bits} bits", *marks]
        )

    def repeat(self, entries: Sequence[Entry[Energy]], context: RunContext) -> list[Json]:
        # Imported here, since it brings NumPy.
        from host.synthesis.energy import measure_energy

        request, lengths = entries[0].request, [each.result.message_bits for each in entries]
        asked = EnergyRequest.from_json(request, sorted(set(lengths)))
        found = {e.message_bits: e for e in measure_energy([find_core(request["core"])], asked)}
        return [found[bits].to_json() for bits in lengths]

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        def order(entry: Entry[Energy]) -> tuple[str, str, str, str, int]:
            each, label = entry.result, energy_parts.label(entry)
            return each.library or "", each.source, each.view, label, each.message_bits

        spent = sorted(selection.of(Energy), key=order)
        return [energy_parts.table(spent), *energy_parts.charts(spent)]


ENERGY = EnergyKind()
