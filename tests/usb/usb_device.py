"""An FTDI chip on the simulated USB bus, for real pyftdi code to drive."""

import random
import threading
import time

from boards.simulation.board import Harness
from boards.simulation.ftdi_buffers import FtdiBuffers
from protocol.ftdi import FTDI_VENDOR, STATUS_BYTES, USUAL_LATENCY_MS, FtdiChip, UartTiming
from tests.usb.usb_bus import UsbDevice, timed_out

_SET_BAUD_RATE, _SET_LATENCY = 3, 9
# The divisors 0 and 1 are special.
_BAUDS = {0: 3_000_000, 1: 2_000_000}
_STATUS = b"\x01\x60"
_SLICE_CYCLES = 1 << 13


class UsbChip(UsbDevice):
    """An FT2232H for a FIFO, or else an FT231X. Only its first channel leads to `board`.

    board : `None` for an FPGA that is not loaded.
    seed  : For how the replies are cut into reads.
    """

    vendor_id = FTDI_VENDOR
    has_serial_driver = True

    def __init__(
        self,
        board: Harness | None,
        chip: FtdiChip,
        serial_number: str = "SIM1",
        hub_port: int = 1,
        seed: int = 0,
    ):
        super().__init__(serial_number, hub_port)
        self._is_fifo = not isinstance(chip, UartTiming)
        self._baud = getattr(chip, "baud", None)
        self.product_id, self.version, self.interfaces = (
            (0x6010, 0x0700, 2) if self._is_fifo else (0x6015, 0x1000, 1)
        )
        self.packet_bytes = chip.buffers.packet
        self.latency_ms, self._has_our_baud = USUAL_LATENCY_MS, False
        self._buffers = FtdiBuffers(board, self.latency_ms / 1000) if board else None
        self._random = random.Random(seed)
        # What the host's controller has collected for a read that is under way.
        self._collected, self._wanted = b"", 0
        self._lock = threading.Lock()

    def control(self, request: int, value: int, data: bytes) -> bytes:
        if request == _SET_LATENCY:
            self.latency_ms = value
        if request == _SET_BAUD_RATE:
            self._has_our_baud = self._baud == _BAUDS.get(value, _BAUDS[0] / (value or 1))
        return b""

    def write(self, interface: int, data: bytes) -> None:
        """Wait until the chip has taken it all. Replies meanwhile need a read under way."""
        buffers = self._buffers if interface == 0 else None
        if buffers is None and self._is_fifo:
            raise timed_out()
        while buffers and (self._is_fifo or self._has_our_baud):
            with self._lock:
                data = data[buffers.write(data) :]
                if not data:
                    return
                self._run(buffers)
            time.sleep(0)

    def read(self, interface: int, size: int) -> bytes:
        """Packets of at most `size` bytes in all; often fewer than are waiting."""
        step = self.packet_bytes - STATUS_BYTES
        is_idle, data = True, b""
        if self._buffers and interface == 0:
            self._wanted = self._random.randint(1, size // self.packet_bytes * step)
            with self._lock:
                self._run(self._buffers)
                data, self._collected, self._wanted = self._collected, b"", 0
                is_idle = self._buffers.is_idle
        if is_idle and not data:
            time.sleep(self.latency_ms / 1000)
        return b"".join(_STATUS + data[at : at + step] for at in range(0, len(data) or 1, step))

    def _run(self, buffers: FtdiBuffers) -> None:
        buffers.latency_s = self.latency_ms / 1000
        self._collected += buffers.run(_SLICE_CYCLES, self._wanted - len(self._collected))
