"""The kinds of USB chip. Each has a PHY (`control_fpga/phys`) and a model (`boards/simulation`)."""

from protocol.cw305 import Sam3uBus
from protocol.frames import BUFFER_WORDS
from protocol.ftdi import FtdiChip, UartTiming
from protocol.link import WORD_BYTES

Chip = FtdiChip | Sam3uBus


def window_words(chip: Chip) -> int:
    """How many words the host may have in flight behind this chip."""
    if isinstance(chip, UartTiming) and not chip.holds_host_back:
        # The other half is for the frames' headers, and for opening a new session behind them.
        return min(chip.buffers.to_board // 2 // WORD_BYTES, BUFFER_WORDS)
    return BUFFER_WORDS
