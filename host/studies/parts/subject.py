"""One line of a report: a design on a link, with the clock for its times."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from host.measurement import Measurement
from host.metrics import latency_us, throughput_mbps
from host.results.names import file_titles
from host.results.notes import left_out
from host.results.store import Json
from host.studies.clocks import Clock
from host.studies.findings import Findings, check_json
from host.studies.parts.timing import ClockedCore, timing_note, timings
from host.studies.traffic import Mix
from host.synthesis import Synthesis


class Load(NamedTuple):
    """The mean packet of a `mix`, or without one a block of a long message, and its cycles."""

    name: str
    mix: Mix | None
    payload_bits: float
    padded_bits: float
    total: float
    core: float | None


@dataclass(frozen=True)
class Subject:
    findings: Findings
    timing: ClockedCore
    mix_titles: Mapping[Mix, str]

    @property
    def label(self) -> str:
        return self.timing.label

    @property
    def clock(self) -> Clock:
        return self.timing.clock

    @property
    def label_with_output(self) -> str:
        return with_output(self.label, self.findings.output_bits)

    @property
    def cells(self) -> Json:
        """What any table may show of it, by column key."""
        found = self.findings
        return vars(found.setup) | {
            "core": self.label,
            "link": str(found.setup.link),
            "pads": found.origin.pads,
            "output_bits": found.output_bits,
            "clock_mhz": self.clock.mhz,
            "clock": self.clock.name,
        }

    def us(self, cycles: float | None) -> float | None:
        return latency_us(cycles, self.clock.mhz)

    def mbps(self, bits: float, cycles: float | None) -> float | None:
        return throughput_mbps(bits, cycles, self.clock.mhz)

    def loads(self) -> Iterator[Load]:
        profile = self.findings.profile
        bits = profile.block_bits
        yield Load(
            "long messages", None, bits, bits, profile.cycles_per_block, profile.terms.i_core
        )
        for mix, each in self.findings.traffic.items():
            title = self.mix_titles[mix]
            yield Load(
                title, mix, each.payload_bits, each.padded_bits, each.total_cycles, each.core_cycles
            )

    def latency_json(self, measurement: Measurement) -> Json:
        profile, cycles = self.findings.profile, measurement.cycles
        return measurement.to_json() | {
            "label": self.label,
            "pads": self.findings.origin.pads,
            "blocks": measurement.padded_bits // profile.block_bits,
            "core_bound": cycles.core_bound,
            "terms": profile.terms.to_json(),
            "clock": self.clock._asdict(),
            "latency_us": {"total": self.us(cycles.total), "core": self.us(cycles.core)},
            **check_json(self.findings.board_check),
        }

    def throughput_json(self) -> list[Json]:
        """Long messages, by the block; then each mix, by its mean packet."""
        return [self._load_json(each) for each in self.loads()]

    def _load_json(self, load: Load) -> Json:
        def speeds(bits: float) -> Json:
            return {"total": self.mbps(bits, load.total), "core": self.mbps(bits, load.core)}

        return vars(self.findings.setup) | {
            "label": self.label,
            "pads": self.findings.origin.pads,
            "output_bits": self.findings.output_bits,
            "workload": load.name,
            "hmac": bool(load.mix and load.mix.hmac),
            "packets": load.mix and load.mix.packets,
            "payload_bits": load.payload_bits,
            "padded_bits": load.padded_bits,
            "cycles": {"total": load.total, "core": load.core},
            "clock": self.clock._asdict(),
            "payload_mbps": speeds(load.payload_bits),
            "padded_mbps": speeds(load.padded_bits),
            **check_json(self.findings.board_check),
        }


def subjects(
    findings: Sequence[Findings], timed: Sequence[Synthesis], clock: str | None
) -> list[Subject]:
    """`timed` are searched for clocks."""
    mixes = [mix for each in findings for mix in each.traffic]
    names = file_titles((mix.name, mix.checksum, mix.file) for mix in mixes)
    titles = {mix: replace(mix, name=names[mix.name, mix.checksum]).title for mix in mixes}
    return [Subject(*each, titles) for each in zip(findings, timings(findings, clock, timed))]


def with_output(label: str, output_bits: int | None) -> str:
    return label if output_bits is None else f"{label}, {output_bits} bits out"


def once_a_design(subjects: Iterable[Subject]) -> list[Subject]:
    """For figures that do not depend on the length of the output."""
    return list({(each.label, each.findings.setup.link): each for each in subjects}.values())


def clock_note(subjects: Iterable[Subject]) -> str:
    return timing_note([each.timing for each in subjects])


def without_lengths(subjects: Sequence[Subject]) -> str:
    measured = {e.label for e in subjects if e.findings.latencies}
    return left_out(
        "with no lengths measured", (e.label for e in subjects if e.label not in measured)
    )
