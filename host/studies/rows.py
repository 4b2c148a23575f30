"""Cycle counts as the store holds them."""

from dataclasses import fields, replace
from typing import Annotated, Any, NamedTuple, Self

from msgspec import Meta, Struct

from host.measurement import Measurement, Setup
from host.metrics import LatencyTerms
from host.on_board import BoardCheck
from host.results.rows import Amount, CoreRequest, Count, CyclesRow, Positive, SetupRow, Size
from host.studies.profile import Profile
from host.studies.traffic import Mix, Traffic
from protocol.link import Link

# Follows the name of a mix or a workload without `counts_gaps`, so that it stands apart.
WITHOUT_GAPS = " (without the cycles between messages)"
GAPS_CAVEAT = (
    "Release 0.2.0 stored packets and workloads at the ports without the cycles between messages, "
    "so their totals differ even for the same core. Measure them again, and renew any baseline."
)


class _Rig(Struct, forbid_unknown_fields=True):
    board: str
    device: str | None = None
    pins: str | None = None
    clock_mhz: float | None = None
    cable: str | None = None
    programmer: str | None = None
    baud: int | None = None
    build_seed: int | None = None


class StudyRequest(CoreRequest):
    link: Link
    port: str
    rig: _Rig | None = None
    output_bits: Size | None = None


class DesignOrigin(NamedTuple):
    """What the sources say of a design, and its descriptor does not.

    revision : See `DesignId`.
    pads     : Whether the core pads for itself.
    scope    : The scope in which `checker synth` builds this very design.
    """

    revision: str | None = None
    pads: bool | None = None
    scope: str = "link"


class OriginRow(SetupRow, kw_only=True):
    """`board_check` is there after a run on a real port."""

    revision: str | None = None
    pads: bool | None = None
    scope: str = "link"
    board_check: BoardCheck | None = None

    @property
    def origin(self) -> DesignOrigin:
        return DesignOrigin(self.revision, self.pads, self.scope)


class ProfileRow(OriginRow, kw_only=True):
    block_bits: Size
    terms: LatencyTerms
    cycles_per_block: Positive
    one_block_cycles: int | float
    table_cycles: CyclesRow
    cycles_per_output_block: Amount | None = None

    @classmethod
    def of(
        cls, setup: Setup, origin: DesignOrigin, profile: Profile, check: BoardCheck | None
    ) -> Self:
        figures: dict[str, Any] = vars(profile) | {"table_cycles": CyclesRow(*profile.table_cycles)}
        return cls(**vars(setup), **origin._asdict(), **figures, board_check=check)

    @property
    def profile(self) -> Profile:
        figures = {each.name: getattr(self, each.name) for each in fields(Profile)}
        figures["table_cycles"] = self.table_cycles.cycles
        return Profile(**figures)


class LatencyRow(SetupRow, kw_only=True):
    """`Measurement.to_json` writes it."""

    message_bits: Count
    padded_bits: Count
    digest: Annotated[str, Meta(min_length=2)]
    cycles: CyclesRow
    output_bits: Size | None = None

    def __post_init__(self) -> None:
        bytes.fromhex(self.digest)

    def measurement(self, setup: Setup) -> Measurement:
        digest, cycles = bytes.fromhex(self.digest), self.cycles.cycles
        return Measurement(
            setup, self.message_bits, self.padded_bits, digest, cycles, self.output_bits or 0
        )


class TrafficRow(SetupRow, kw_only=True):
    """`counts_gaps` says that the total has the cycles between messages."""

    workload: str
    hmac: bool
    packets: tuple[tuple[Count, Amount], ...]
    file: str | None = None
    payload_bits: Amount
    padded_bits: Amount
    total_cycles: Positive
    core_cycles: Amount | None
    counts_gaps: bool = True

    def __post_init__(self) -> None:
        # A mix knows its own limits.
        Mix(self.workload, self.packets)

    @classmethod
    def of(cls, setup: Setup, traffic: Traffic) -> Self:
        figures, mix = dict(vars(traffic)), traffic.mix
        del figures["mix"]
        figures |= {"hmac": mix.hmac, "packets": mix.packets, "file": mix.file}
        return cls(**vars(setup), workload=mix.name, **figures)

    @property
    def mix(self) -> Mix:
        return Mix(self.workload, self.packets, self.hmac, self.file)

    @property
    def traffic(self) -> Traffic:
        mix = self.mix if self.counts_gaps else replace(self.mix, name=self.workload + WITHOUT_GAPS)
        return Traffic(
            mix, self.payload_bits, self.padded_bits, self.total_cycles, self.core_cycles
        )
