"""The simulated board, seen as a byte stream like any other."""

import ctypes
import sys
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from boards.simulation.libraries import control_library, crypto_library, harness_library
from boards.tools.verilator.model import Model
from crypto_fpga.catalog import CoreSpec
from protocol.chips import Chip
from protocol.commands import COUNTER_BITS
from protocol.errors import BoardError
from protocol.ftdi import FT2232H_SYNC
from protocol.link import WIRES, Link

# From a name to the address of a pin, and to one of the chip's figures.
_Pin = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_Figure = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)

# Cycles in one go: they take in under half the credit, so the host can refill the rest meanwhile.
_SLICE_CYCLES = 1 << 14
# Cycles of complete rest after which no reply will come.
_PATIENCE_CYCLES = 256


@dataclass(frozen=True)
class Simulation:
    """Choices for the simulated board. None of them may change a digest or a cycle count.

    trace        : Write the crypto FPGA's signals to this VCD file.
    stall_chance : The USB chip pauses after this share of its bytes, for up to `stall_cycles`.
    seed         : For the pauses. Other than 0, it also randomises uninitialised registers.
    chip         : The USB chip, from `protocol.ftdi`. The boards have `FT2232H`, `FT2232D`,
                   `UART` or `BL616`; the default is the quickest to simulate.
    """

    trace: Path | None = None
    stall_chance: float = 0
    stall_cycles: int = 500
    seed: int = 0
    clock_hz: int = 24_000_000
    chip: Chip = FT2232H_SYNC
    counter_bits: int = COUNTER_BITS


class _Wiring(ctypes.Structure):
    """`Wiring` of board.cpp."""

    _fields_ = [
        ("control", ctypes.c_void_p * 3),
        ("crypto", ctypes.c_void_p * 3),
        ("control_link", ctypes.c_void_p * len(WIRES)),
        ("crypto_link", ctypes.c_void_p * len(WIRES)),
        ("tick", ctypes.c_void_p),
        ("settle", ctypes.c_void_p),
        ("working", ctypes.c_void_p),
        ("period", ctypes.c_int64),
        ("kind", ctypes.c_char_p),
        ("pin", _Pin),
        ("figure", _Figure),
    ]


class Harness:
    """A USB chip on the pins of `model`, as a byte stream. Only `read` and `run` move time.

    Used alone, it has a host that reads without pause. `FtdiBuffers` adds the chip's limits.

    `patience_cycles` is how long the model may seem to rest and still have a reply to come.
    """

    def __init__(
        self,
        model: Model,
        simulation: Simulation,
        patience_cycles: int,
        crypto: Model | None = None,
    ):
        self._models = [model]
        self._patience_cycles = patience_cycles
        self.clock_hz = simulation.clock_hz
        self.chip = simulation.chip
        wiring = _Wiring(
            control=_fpga(model),
            period=round(1e12 / simulation.clock_hz),
            kind=type(simulation.chip).__name__.encode(),
            pin=_Pin(lambda name: model.address(name.decode())),
            figure=_Figure(lambda name: getattr(simulation.chip, name.decode())),
        )
        if crypto:
            self._models.append(crypto)
            wires = [wire.name for wire in WIRES]
            wiring.crypto = _fpga(crypto)
            wiring.control_link = _addresses(model, wires)
            wiring.crypto_link = _addresses(crypto, wires)
            wiring.tick, wiring.settle, wiring.working = _addresses(
                model, ("tick", "settle", "working")
            )
        self._api = api = ctypes.CDLL(str(harness_library()))
        api.board_create.restype = ctypes.c_void_p
        api.board_violation.restype = ctypes.c_char_p
        for function in (api.board_picoseconds, api.board_waiting, api.board_overruns):
            function.restype = ctypes.c_int64
        api.board_run.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64, ctypes.c_size_t]
        for function in (api.board_run_ahead, api.board_ask):
            function.argtypes = [ctypes.c_void_p, ctypes.c_int64]
        for function in (api.board_write, api.board_read, api.board_recording):
            function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
        api.board_record.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
        self._handle = ctypes.c_void_p(api.board_create(ctypes.byref(wiring)))
        assert self._handle, f"board.cpp has no model of {simulation.chip}"
        # Holding the models keeps them alive until the harness has stopped running them.
        self._destroy = weakref.finalize(
            self, lambda handle, _: api.board_destroy(handle), self._handle, self._models
        )
        chance = round(1024 * simulation.stall_chance)
        api.board_set_stalls(self._handle, chance, simulation.stall_cycles, simulation.seed)
        self._received = ctypes.create_string_buffer(1 << 16)

    def write(self, data: bytes) -> None:
        self._api.board_write(self._live_handle(), data, len(data))

    def read(self, timeout_s: float = 0) -> bytes:
        """Run until there is a reply. Empty only if the board has come to rest without one."""
        data, at_rest = self.run(0)
        while not data and not at_rest:
            data, at_rest = self.run(_SLICE_CYCLES)
        self._api.board_run_ahead(self._handle, _SLICE_CYCLES)
        return data

    def run(self, max_cycles: int, room: int = sys.maxsize) -> tuple[bytes, bool]:
        """What the board sends within so many cycles, and whether it has come to rest.

        Beyond `room` bytes, a FIFO makes the FPGA wait, and a UART loses them.
        """
        at_rest = self._api.board_run(self._live_handle(), max_cycles, self._patience_cycles, room)
        if at_rest < 0:
            for model in self._models:
                model.check_running()
            violation = self._api.board_violation(self._handle).decode()
            raise BoardError(f"The control FPGA broke the USB chip's timing: {violation}.")
        size = self._api.board_read(self._handle, self._received, len(self._received))
        return ctypes.string_at(self._received, size), bool(at_rest)

    def ask(self, size: int) -> None:
        """Have a chip that is the master of its bus read so many bytes, after all its writes."""
        self._api.board_ask(self._live_handle(), size)

    def stop_bus_clock(self, is_stopped: bool) -> None:
        """For such a chip, once all its writes are done."""
        self._api.board_stop_clock(self._live_handle(), is_stopped)

    @property
    def waiting_bytes(self) -> int:
        """Written, and not yet taken by the FPGA."""
        return int(self._api.board_waiting(self._live_handle()))

    @property
    def overruns(self) -> int:
        """The bytes that a UART has lost."""
        return int(self._api.board_overruns(self._live_handle()))

    def limit_rate(self, bytes_per_s: float) -> None:
        """Slow a FIFO chip down to this rate, for both directions together."""
        byte_time = ctypes.c_int64(round(1e12 / bytes_per_s))
        self._api.board_set_byte_time(self._live_handle(), byte_time)

    @property
    def elapsed_s(self) -> float:
        """Simulated time."""
        return float(self._api.board_picoseconds(self._live_handle())) / 1e12

    def close(self) -> None:
        self._destroy()
        for model in self._models:
            model.close()

    def _live_handle(self) -> ctypes.c_void_p:
        if not self._destroy.alive:
            raise BoardError("The simulated board has been closed.")
        return self._handle


class SimulatedBoard(Harness):
    """Both FPGAs and the USB chip."""

    def __init__(self, crypto: Path, simulation: Simulation):
        """`crypto` is the library of any design with the link's ports."""
        self.control = Model(
            control_library(simulation.clock_hz, simulation.chip, simulation.counter_bits)
        )
        self.crypto = Model(crypto, seed=simulation.seed, waveform=simulation.trace)
        super().__init__(self.control, simulation, _PATIENCE_CYCLES, self.crypto)
        self._recording_limit = 0

    @classmethod
    def with_core(cls, spec: CoreSpec, link: Link, simulation: Simulation) -> "SimulatedBoard":
        return cls(crypto_library(spec, link, simulation.trace is not None), simulation)

    def record_link(self, max_cycles: int) -> None:
        """Note the link's wires at each of the next edges of the crypto clock."""
        self._recording_limit = max_cycles
        self._api.board_record(self._live_handle(), max_cycles)

    def link_recording(self) -> dict[str, list[int]]:
        """End the recording, and return each wire's values."""
        packed = (ctypes.c_uint64 * self._recording_limit)()
        samples = packed[: self._api.board_recording(self._live_handle(), packed, len(packed))]
        self.record_link(0)
        wires, low = {}, 0
        for wire in WIRES:
            wires[wire.name] = [sample >> low & (1 << wire.width) - 1 for sample in samples]
            low += wire.width
        return wires


def _fpga(model: Model) -> tuple[int | None, ...]:
    evaluate = ctypes.cast(model.library.model_eval, ctypes.c_void_p)
    return model.handle.value, evaluate.value, model.address("clk")


def _addresses(model: Model, ports: Sequence[str]) -> tuple[int | None, ...]:
    return tuple(model.address(port) for port in ports)
