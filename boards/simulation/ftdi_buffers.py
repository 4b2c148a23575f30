"""The host's side of an FTDI chip: its two buffers, its packets and its latency timer."""

from boards.simulation.board import Harness
from protocol.ftdi import STATUS_BYTES, FtdiChip, UartTiming

# What a serial driver holds in each direction. Linux stops reading from the chip beyond this.
DRIVER_BYTES = 4096


class FtdiBuffers:
    """Between `board` and a host that may be too slow for it. Time is simulated.

    A full packet goes to the host at once. A part of one waits until `latency_s` after the last.
    """

    def __init__(self, board: Harness, latency_s: float):
        assert isinstance(board.chip, FtdiChip)
        self.board, self.latency_s = board, latency_s
        self.sizes = board.chip.buffers
        self._is_lossy = isinstance(board.chip, UartTiming) and not board.chip.holds_host_back
        self._held = bytearray()
        self._at_rest = True
        # A board at rest is not simulated while the timer runs out.
        self._skipped_s = self._timer_started_s = 0.0

    @property
    def elapsed_s(self) -> float:
        return self.board.elapsed_s + self._skipped_s

    @property
    def room(self) -> int:
        """For bytes from the host. A chip that cannot hold the host back seems to have plenty."""
        return 2 * self.sizes.to_board if self._is_lossy else self._free_bytes

    @property
    def _free_bytes(self) -> int:
        return max(self.sizes.to_board - self.board.waiting_bytes, 0)

    @property
    def is_idle(self) -> bool:
        """Nothing more will come, unless the host writes."""
        return self._at_rest and not self._held

    @property
    def waits_for_host(self) -> bool:
        """Nothing more will happen, unless the host reads or writes."""
        is_full = len(self._held) >= self.sizes.to_host
        return self._at_rest or (is_full and not isinstance(self.board.chip, UartTiming))

    def skip_to(self, time_s: float) -> None:
        """Let time pass while the chip `waits_for_host`."""
        self._skipped_s += max(time_s - self.elapsed_s, 0)

    def write(self, data: bytes) -> int:
        """How many of the bytes were taken."""
        taken = data[: self.room]
        if taken:
            self.board.write(taken[: self._free_bytes])
            self._at_rest = False
        return len(taken)

    def run(self, max_cycles: int, wanted: int) -> bytes:
        """What reaches a host that takes up to `wanted` bytes, within so many cycles."""
        if not self._at_rest:
            room = self.sizes.to_host - len(self._held) + wanted
            data, self._at_rest = self.board.run(max_cycles, room)
            self._held += data
        size = len(self._held) - len(self._held) % (self.sizes.packet - STATUS_BYTES)
        timer_ends_s = self._timer_started_s + self.latency_s
        if wanted and not size and (self._at_rest or self.elapsed_s >= timer_ends_s):
            self.skip_to(timer_ends_s)
            self._timer_started_s = self.elapsed_s
            size = len(self._held)
        data = bytes(self._held[: min(size, wanted)])
        if data:
            del self._held[: len(data)]
            self._timer_started_s = self.elapsed_s
        return data
