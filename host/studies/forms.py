"""Latency and throughput as people ask for them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from host.checker import SIMULATOR
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.form import OWN_LINK, Ask, Form, Lengths, OutputBits
from host.results.lengths import parse_lengths, typed_lengths
from host.studies.clocks import check_clock
from host.studies.plan import DEFAULT_LENGTHS, DEFAULT_PACKETS, Plan, packet_plan, parse_links
from host.studies.rows import LatencyRow, TrafficRow
from host.studies.sweep import study
from protocol.link import Link

_LINKS_TIP = "One link, a list like classic,stream, or all three wired ones"
_CLOCK_TIP = "The board's clock, a target's Fmax, or any frequency in MHz"
_CLOCKS = ("board", "ecp5", "asic180", "100")


class CountingForm(Form, kw_only=True):
    """Of a study that counts cycles on links."""

    on_a_board = True

    link: Annotated[str, Ask("Links", _LINKS_TIP, OWN_LINK, ["all", *Link])] = ""
    clock: Annotated[str, Ask("Clock", _CLOCK_TIP, "The design's ecp5 Fmax", _CLOCKS)] = ""

    def __post_init__(self) -> None:
        check_clock(self.report_clock)

    @property
    def report_clock(self) -> str | None:
        return self.clock or None

    @staticmethod
    def links_of(entries: Sequence[Entry[Any]]) -> str:
        return ",".join(dict.fromkeys(each.request["link"] for each in entries))

    def sweep(self, cores: Sequence[str], plan: Plan, context: RunContext) -> None:
        links, place = parse_links([self.link]), context.place or SIMULATOR
        context.progress(None, "Building and measuring")
        study(cores, plan, links, place, context.run, context.progress)


class LatencyForm(CountingForm):
    command, title, first_part = "latency", "Latency", "latency"

    bits: Lengths = DEFAULT_LENGTHS
    output_bits: OutputBits = None

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        self.sweep(cores, Plan(parse_lengths(self.bits), output_bits=self.output_bits), context)

    @classmethod
    def of(cls, entries: Sequence[Entry[LatencyRow]]) -> Self:
        bits = typed_lengths(each.result.message_bits for each in entries)
        return cls(bits, entries[0].request.get("output_bits"), link=cls.links_of(entries))


class ThroughputForm(CountingForm):
    command, title, first_part = "throughput", "Throughput", "throughput"

    packets: Annotated[str, Ask("Bytes", "Packet sizes in bytes, and imix")] = DEFAULT_PACKETS
    mix: Annotated[str, Ask("Mix", empty="CSV of bytes, count", file="Choose a packet mix")] = ""
    hmac: Annotated[bool, Ask("Also with HMAC")] = False
    output_bits: OutputBits = None

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        files = [Path(self.mix)] if self.mix else []
        self.sweep(cores, packet_plan(self.packets, files, self.hmac, self.output_bits), context)

    @classmethod
    def of(cls, entries: Sequence[Entry[TrafficRow]]) -> Self:
        rows = [each.result for each in entries]
        sizes = (row.workload.removesuffix(" bytes").lower() for row in rows if not row.file)
        return cls(
            packets=",".join(dict.fromkeys(sizes)),
            mix=next((row.file for row in rows if row.file), ""),
            hmac=any(row.hmac for row in rows),
            output_bits=entries[0].request.get("output_bits"),
            link=cls.links_of(entries),
        )
