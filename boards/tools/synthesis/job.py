"""One run of a flow: what goes in, and what comes out."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from mmap import mmap
from typing import Any, NamedTuple, Protocol

from boards.tools.port_rows import row_bytes
from crypto_fpga.gateware.verilog import Design
from protocol.errors import CheckerError

DEFAULT_CPU_LIMIT_S = 600.0
# The netlist runs them side by side, each in one bit of a machine word.
MAX_RECORDINGS = 64
SMALLEST = "smallest"


class Status(StrEnum):
    OK = "ok"
    NOT_TIMED = "not timed"
    DID_NOT_FIT = "did not fit"
    DID_NOT_MAP = "did not map in time"
    DID_NOT_ROUTE = "did not route in time"
    TOOL_MISSING = "tool missing"
    FAILED = "failed"


class Check(StrEnum):
    """Whether the netlist ran the vectors. One that fails them gives no figure at all."""

    PASSED = "passed"
    # For want of a model of these, the same source was mapped without them, and that passed.
    SOFT = "passed without block RAM and DSPs"
    NOT_RUN = "not run"


class Clocking(StrEnum):
    """The ways of holding state, other than a flip-flop on the rising edge of the one clock."""

    FALLING = "a register on the falling edge"
    GATED = "a gated clock"
    DERIVED = "a clock that is divided, or made by other logic"
    LATCH = "a latch that the clock opens"
    LOOP = "a latch, or a loop of logic"


class Heeded(NamedTuple):
    """An output that matters while all of the ports `while_high` are.

    keep : If given, a port with a bit for each byte of the output that matters.
    """

    output: str
    while_high: Sequence[str]
    keep: str | None = None


@dataclass(frozen=True)
class Recording:
    """A run of the source from power-up, in which its digests were right.

    rows       : For each cycle, each port of `widths` just before the rising edge, little-endian
                 and in whole bytes.
    heeded     : What the bench looked at.
    after_edge : The rows have the outputs as they are just after the edge.
    """

    name: str
    widths: Mapping[str, int]
    inputs: Sequence[str]
    heeded: Sequence[Heeded]
    rows: bytes | mmap
    after_edge: bool = False

    @property
    def row_bytes(self) -> int:
        return row_bytes(self.widths)

    @property
    def cycles(self) -> int:
        return len(self.rows) // self.row_bytes

    @property
    def content_hash(self) -> str:
        hasher = hashlib.sha256(repr((self.name, self.widths, self.heeded)).encode())
        hasher.update(self.rows)
        return hasher.hexdigest()


@dataclass(frozen=True)
class Settings:
    """The choices that change a result. `None` is the target's default.

    device    : One of the target's parts, or `SMALLEST` for the smallest that fits.
    clock_mhz : The clock that the tools are asked for.
    strategy  : One of the target's named sets of tool options.
    """

    device: str | None = None
    clock_mhz: float | None = None
    strategy: str | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Job:
    """A design and all that is needed to synthesise it, so that it can travel to a cluster.

    map_only : Stop before placement: area, and no Fmax.
    liberty  : The text of a cell library that replaces the ASIC target's own.
    lefs     : The texts of the LEF files that go with it, for a layout.
    recordings : What the netlist must repeat.
    adapter  : If the recordings were made around the design, the module that stood between.
    keep_hierarchy : On standard cells, map each module by itself, so that no logic crosses a port.
    """

    design: Design
    settings: Settings = Settings()
    block_ram: bool = False
    dsp: bool = False
    map_only: bool = False
    liberty: str | None = None
    recordings: Sequence[Recording] = ()
    adapter: Design | None = None
    lefs: Sequence[str] = ()
    keep_hierarchy: bool = False


@dataclass(frozen=True)
class Outcome:
    """What a job found. A figure that it did not reach is `None`.

    slices        : That the placed design occupies, without the registers on its ports.
    luts          : LUTs used as logic, carry cells, RAM or shift registers.
    utilisation   : Of a layout: the share of `core_area_um2` that `cell_area_um2` is.
    picture       : The path of a picture of the layout.
    netlist_check : A `Check`; `None` without a netlist.
    reader        : The Yosys command that read the source.
    critical_path : Each point's arrival time in ns, and its name.
    settings      : With the target's defaults filled in: they repeat this outcome.
    tools         : The version of each tool.
    folder        : Where the scripts, logs and reports are.
    """

    status: Status = Status.OK
    reason: str | None = None
    slices: int | None = None
    luts: int | None = None
    ffs: int | None = None
    brams: int | None = None
    dsps: int | None = None
    area_ge: float | None = None
    cell_area_um2: float | None = None
    core_area_um2: float | None = None
    utilisation: float | None = None
    picture: str | None = None
    fmax_mhz: float | None = None
    netlist_check: str | None = None
    reader: str | None = None
    cells: dict[str, int] = field(default_factory=dict)
    critical_path: list[tuple[float, str]] = field(default_factory=list)
    settings: Settings = Settings()
    tools: dict[str, str] = field(default_factory=dict)
    folder: str | None = None

    @property
    def area(self) -> float | None:
        """Slices if the design was placed; else gate equivalents, or LUTs."""
        sizes = (self.slices, self.area_ge, self.luts)
        return next((size for size in sizes if size is not None), None)


class Flag(Protocol):
    """A `threading.Event`, or a cluster's."""

    def is_set(self) -> bool: ...

    def set(self) -> Any: ...


@dataclass(frozen=True)
class Limits:
    """When a tool is stopped: after `cpu_s` of processor time, or once `cancel` is set."""

    cpu_s: float = DEFAULT_CPU_LIMIT_S
    cancel: Flag | None = None

    def check_cancelled(self) -> None:
        if self.cancel is not None and self.cancel.is_set():
            raise CancelledError("Synthesis was cancelled. Finished jobs are kept.")


class CancelledError(CheckerError):
    """The caller asked a run to stop."""
