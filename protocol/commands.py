"""What the host asks of the control FPGA, and the replies: 16-bit words, high byte first.

A command is one word, an opcode above a 12-bit argument, and then its data. A job is `START`, any
number of `LOAD`s, any number of `FETCH_MORE`s, and one `FETCH`.
"""

from collections.abc import Iterator
from enum import IntEnum, IntFlag
from typing import NamedTuple

from protocol.link import VARIANT_BITS, WORD_BYTES

VERSION = 1
ARGUMENT_BITS = 12
MAX_ARGUMENT = (1 << ARGUMENT_BITS) - 1
# Until its `FETCH` has come, a job runs only while so many of its words or fetches are queued.
HELD_STEPS = 3


class Opcode(IntEnum):
    # Reset and initialise the core, and clear the counters. The argument is `START_FIELDS`.
    START = 1
    # Send the words that follow; the argument is their number.
    LOAD = 2
    # The same, with `eom` high on the last of them.
    LOAD_LAST = 3
    # Reply with so many words from the core, then a report.
    FETCH = 4
    # Reply with a 32-bit register, once all earlier jobs are done.
    READ = 5
    # Write the two words that follow into a register, once all earlier jobs are done.
    WRITE = 6
    # Reply with so many words, fetched with `eom` high: a further output block follows theirs.
    FETCH_MORE = 7


# From the lowest bit up. A `query` job fetches the descriptor instead of a digest.
START_FIELDS = [("variant", VARIANT_BITS), ("query", 1), ("cycles_per_word", 2)]


class SocRegister(IntEnum):
    """The control SoC's CSRs, by word address."""

    VERSION = 0
    # Of the crypto FPGA.
    CLOCK_HZ = 1
    FEATURES = 2
    # The board's name in ASCII, in four registers.
    BOARD = 3
    WATCHDOG_CYCLES = 7
    # Periods of that clock since power-up, whether it ran or was stopped.
    UPTIME = 8
    # For the wire test: set the wires towards the core, and read those from it, with no clock
    # edge. Each holds its wires from bit 0 up, in the order of `protocol.link.WIRES`.
    DRIVE = 9
    SENSE = 10
    # The most that the host may have in flight. A board without this register reads as 0.
    WINDOW_WORDS = 11


REGISTER_BYTES = 4
BOARD_NAME_BYTES = 16
DEFAULT_WATCHDOG_CYCLES = 1 << 20


class Feature(IntFlag):
    BUSY_WIRE = 1
    SIMULATED = 2
    # The control FPGA knows `FETCH_MORE`.
    EXTENDABLE_OUTPUT = 4


class JobStatus(IntEnum):
    """How a job ended. After a fault the words not yet fetched are zero and the counters stop."""

    OK = 0
    LOAD_TIMEOUT = 1
    FETCH_TIMEOUT = 2
    # `ack` came sooner after the last one than the link allows.
    EARLY_ACK = 3
    # `ack` came with neither `load` nor `fetch`.
    STRAY_ACK = 4
    COUNTER_OVERFLOW = 5


COUNTER_BITS = 48
_COUNTER_BYTES = COUNTER_BITS // 8


class JobReport(NamedTuple):
    """The end of a job's reply: one word of status, then the counters in this order."""

    status: int
    total: int
    core: int
    input: int
    output: int

    @staticmethod
    def decode(data: bytes) -> "JobReport":
        value, mask = int.from_bytes(data), (1 << COUNTER_BITS) - 1
        return JobReport(*[value >> COUNTER_BITS * i & mask for i in (4, 3, 2, 1, 0)])


COUNTERS = JobReport._fields[1:]
REPORT_BYTES = WORD_BYTES + len(COUNTERS) * _COUNTER_BYTES


def command(opcode: Opcode, argument: int) -> bytes:
    if not 0 <= argument <= MAX_ARGUMENT:
        raise ValueError(f"the argument of {opcode.name} is at most {MAX_ARGUMENT}, not {argument}")
    return (opcode << ARGUMENT_BITS | argument).to_bytes(WORD_BYTES)


def start(**fields: int) -> bytes:
    argument = 0
    for name, width in reversed(START_FIELDS):
        value = fields.get(name, 0)
        if not 0 <= value < 1 << width:
            raise ValueError(f"the field {name} of START has {width} bits, too few for {value}")
        argument = argument << width | value
    return command(Opcode.START, argument)


def load(data: bytes, last: bool) -> Iterator[bytes]:
    """The commands that send `data`; `last` if it ends the message."""
    step = MAX_ARGUMENT * WORD_BYTES
    for offset in range(0, len(data), step):
        piece = data[offset : offset + step]
        opcode = Opcode.LOAD_LAST if last and offset + step >= len(data) else Opcode.LOAD
        yield command(opcode, len(piece) // WORD_BYTES) + piece
