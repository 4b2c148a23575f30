"""The pace of a real USB chip and a serial driver, in simulated time."""

from boards.simulation.board import Harness
from boards.simulation.ftdi_buffers import DRIVER_BYTES, FtdiBuffers
from protocol.errors import BoardError

_SLICE_CYCLES = 1 << 10


class SlowUsb:
    """A transport whose host reads only between its writes, which wait for room.

    bytes_per_s  : Of a FIFO chip, in both directions together. A UART has its own rate.
    host_delay_s : How long the host takes over whatever it has read.
    """

    unread_bytes: int | None = DRIVER_BYTES

    def __init__(
        self,
        board: Harness,
        latency_s: float = 0.016,
        bytes_per_s: float = 300_000,
        host_delay_s: float = 0,
    ):
        board.limit_rate(bytes_per_s)
        self.close = board.close
        self._chip, self._host_delay_s = FtdiBuffers(board, latency_s), host_delay_s
        self._unsent, self._unread = b"", b""
        self.bytes_written = self.bytes_read = 0

    @property
    def elapsed_s(self) -> float:
        return self._chip.elapsed_s

    def write(self, data: bytes) -> None:
        self._unsent += data
        self.bytes_written += len(data)
        while len(self._unsent) > DRIVER_BYTES:
            if self._chip.waits_for_host and not self._chip.room:
                raise BoardError("The simulated chip takes no data.")
            self._step()

    def read(self, timeout_s: float) -> bytes:
        while not self._unread and (self._unsent or not self._chip.is_idle):
            self._step()
        data, self._unread = self._unread, b""
        self.bytes_read += len(data)
        back_at_s = self.elapsed_s + self._host_delay_s
        while self.elapsed_s < back_at_s:
            self._step()
            if self._chip.waits_for_host:
                self._chip.skip_to(back_at_s)
                break
        return data

    def _step(self) -> None:
        self._unsent = self._unsent[self._chip.write(self._unsent) :]
        self._unread += self._chip.run(_SLICE_CYCLES, DRIVER_BYTES - len(self._unread))
