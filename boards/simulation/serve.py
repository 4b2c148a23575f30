"""The simulated board on a pseudo-terminal, for any program that speaks to a serial port."""

import os
import select
import sys
import threading
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boards.simulation.board import Harness
from boards.simulation.ftdi_buffers import DRIVER_BYTES, FtdiBuffers
from protocol.chips import Chip
from protocol.errors import ToolError
from protocol.ftdi import SHORTEST_LATENCY_MS, UartTiming

if sys.platform != "win32":
    import fcntl
    import termios
    import tty

# Short, so that heartbeats reach the host in time even if the core simulates slowly.
_SLICE_CYCLES = 1 << 13
_OUTPUT_SPEED = 5
_IDLE_POLL_S, _FULL_POLL_S = 0.05, 0.002


class Server:
    """Clients may come and go; the board keeps its state, as a real one does.

    The terminal holds no more than a serial driver, so a client that reads too late stalls a FIFO
    board, and loses a UART's bytes. A UART hears nothing from a client at another rate.
    """

    def __init__(self, board: Harness):
        if sys.platform == "win32":
            raise ToolError("Windows has no pseudo-terminals. Use `--port sim`, or WSL.")
        self.load(board)
        # Holding the client's end open keeps the terminal alive between clients.
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.path = os.ttyname(self._theirs)

    def load(self, board: Harness) -> None:
        """Put another board behind the same port. Any thread may do so."""
        self._chip = FtdiBuffers(board, SHORTEST_LATENCY_MS / 1000)

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set. The port then vanishes, as if unplugged."""
        unsent = b""
        try:
            while not stop.is_set():
                chip = self._chip
                # A terminal shows one byte less than it holds.
                wanted = max(DRIVER_BYTES - 1 - self._unread_bytes() - len(unsent), 0)
                if chip.is_idle and not unsent:
                    wait_s = _IDLE_POLL_S
                else:
                    wait_s = _FULL_POLL_S if chip.waits_for_host and not wanted else 0
                readable = select.select([self._ours] if chip.room else [], [], [], wait_s)[0]
                if chip is not self._chip:
                    continue
                # A client that flushes the terminal takes back what `select` has promised.
                with suppress(BlockingIOError):
                    if readable:
                        data = os.read(self._ours, chip.room)
                        chip.write(data if self._has_rate_of(chip.board.chip) else b"")
                unsent += chip.run(_SLICE_CYCLES, wanted)
                with suppress(BlockingIOError):
                    unsent = unsent[os.write(self._ours, unsent) :]
        finally:
            os.close(self._ours)
            os.close(self._theirs)

    def _has_rate_of(self, chip: Chip) -> bool:
        """A rate that the system has no name for is taken on trust."""
        wanted = isinstance(chip, UartTiming) and getattr(termios, f"B{chip.baud}", None)
        return not wanted or termios.tcgetattr(self._theirs)[_OUTPUT_SPEED] == wanted

    def _unread_bytes(self) -> int:
        count = array("i", [0])
        fcntl.ioctl(self._theirs, termios.FIONREAD, count)
        return count[0]


@contextmanager
def serving(board: Harness) -> Iterator[str]:
    """Serve in a thread, and give the port's path."""
    server, stop = Server(board), threading.Event()
    thread = threading.Thread(target=server.run, args=[stop], daemon=True)
    thread.start()
    try:
        yield server.path
    finally:
        stop.set()
        thread.join()
