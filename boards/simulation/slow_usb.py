"""The pace of a real USB chip, in simulated time. The host is taken to need no time at all."""

from boards.simulation.board import Harness

# What a full-speed packet holds beside its two status bytes.
PACKET_BYTES = 62
_SLICE_CYCLES = 1 << 10


class SlowUsb:
    """A transport that moves `bytes_per_s` in both directions together.

    A full packet goes to the host at once. A part of one waits until `latency_s` after the last.
    """

    def __init__(self, board: Harness, latency_s: float = 0.016, bytes_per_s: float = 300_000):
        board.limit_rate(bytes_per_s)
        self.write, self.close = board.write, board.close
        self._board, self._latency_s = board, latency_s
        self._held = bytearray()
        # A board at rest is not simulated while the timer runs out.
        self._skipped_s = 0.0
        self._timer_ends_s = latency_s

    @property
    def elapsed_s(self) -> float:
        return self._board.elapsed_s + self._skipped_s

    def read(self, timeout_s: float) -> bytes:
        while True:
            data, at_rest = self._board.run(_SLICE_CYCLES)
            self._held += data
            size = len(self._held) // PACKET_BYTES * PACKET_BYTES
            if not size and (at_rest or self.elapsed_s >= self._timer_ends_s):
                self._skipped_s += max(self._timer_ends_s - self.elapsed_s, 0)
                size = len(self._held)
            elif not size:
                continue
            self._timer_ends_s = self.elapsed_s + self._latency_s
            if size or at_rest:
                data, self._held = bytes(self._held[:size]), self._held[size:]
                return data
