"""Pieces for small cores that keep their state in LUT RAM and work on a strip of it each cycle."""

from migen import Memory

from crypto_fpga.circuit import Circuit
from crypto_fpga.core import Core
from crypto_fpga.word import Word, cat, mux

ZERO = Word(0, 1)


class LutRam:
    """One port: `data` is the word at `address` in the same cycle, and `write` replaces it."""

    def __init__(self, circuit: Circuit, width: int, address: Word, name: str):
        memory = Memory(width, 1 << address.width, name=name)
        self.circuit, self.port = circuit, memory.get_port(write_capable=True, async_read=True)
        circuit.specials += memory, self.port
        circuit.drive(self.port.adr, address)
        self.data = circuit.read(self.port.dat_r)

    def write(self, data: Word, enable: Word) -> None:
        self.circuit.drive(self.port.dat_w, data)
        self.circuit.drive(self.port.we, enable)


class Passes:
    """Runs `rounds` passes over the state for each block, and one more to collect the digest.

    A pass visits the strips in order. With `lead_in`, it first looks at the last strip.
    A block is `rows` rows of `strips` beats. It waits in LUT RAM for its first pass, and the next
    block loads during the others. A row's beat i is for strip i ^ `beat_order`.

    Drives `ready`, `digest_valid` and `busy` of `core`, and offers:

    run       : This cycle belongs to a pass.
    strip     : Which strip. `leading` marks the lead-in and `ending` a pass's last cycle.
    round     : Which pass of the block. The pass that collects the digest counts as a first.
    opening   : `round` is 0.
    fresh     : This is the message's first pass, so the state RAM holds nothing.
    message   : Each row's beat for this strip in a block's first pass, else zero.
    """

    def __init__(
        self, core: Core, rows: int, strips: int, rounds: int, lead_in: bool, beat_order: int = 0
    ):
        self.core, lane = core, core.lanes[0]
        self.init = core.read(lane.init)
        strip_bits = (strips - 1).bit_length()
        self.strip = core.register(strip_bits, "strip", strips - 1 if lead_in else 0)
        self.round = core.register((rounds - 1).bit_length(), "round")
        self.ending, full, closed, done = (
            core.register(1, name) for name in ("ending", "full", "closed", "done")
        )
        self.opening, self.fresh = (core.register(1, name, 1) for name in ("opening", "fresh"))
        self.run = ~self.opening | full | (closed & ~done)

        self.leading = core.register(1, "leading", 1) if lead_in else ZERO
        if lead_in:
            self.restarting(self.leading, self.ending, self.run)
        self.restarting(
            self.strip, self.strip + 1, self.run & ~self.ending if lead_in else self.run
        )
        self.restarting(self.ending, self.strip.equals(strips - 2))
        wraps = self.round.equals(rounds - 1) | (self.opening & closed)
        self.restarting(self.round, (self.round + 1).when(~wraps), self.ending)
        self.restarting(self.opening, wraps, self.ending)
        self.restarting(self.fresh, ZERO, self.ending)

        valid, data, last = map(core.read, (lane.valid, lane.data, lane.last))
        is_last = core.register(1, "is_last")
        ready = ~full & ~closed
        takes, opened = ready & valid, self.opening & self.ending
        beat, row = core.register(strip_bits, "beat"), core.register(rows, "row", 1)
        ends_row = takes & beat.equals(strips - 1)
        self.restarting(beat, beat + 1, takes)
        self.restarting(row, row.rotl(1), ends_row)
        core.update(is_last, last, takes)
        self.restarting(full, mux(full, ~opened, ends_row & row[-1]))
        self.restarting(closed, closed | is_last, opened)
        self.restarting(done, closed, opened)

        address = mux(full, self.strip, beat ^ beat_order)
        self.message = []
        for i in range(rows):
            ram = LutRam(core, data.width, address, "message")
            ram.write(data, takes & row[i])
            self.message.append(ram.data.when(self.opening & full))

        core.drive(lane.ready, ready)
        core.drive(lane.digest_valid, done)
        core.drive(core.busy, takes | self.run)

    def restarting(self, register: Word, value: Word, enable: Word | None = None) -> None:
        """Like `Circuit.update`, for a register that `init` returns to its power-up value."""
        start = Word(register.detail.reset.value, register.width)
        self.core.update(register, value, enable, restart=(self.init, start))

    def collect(self, strip: Word, width: int, first_on_top: bool) -> Word:
        """A register that, after a pass, has the last `width` bits that `strip` showed."""
        register = self.core.register(width, "collected")
        if first_on_top:
            shifted = cat(register[: -strip.width], strip)
        else:
            shifted = cat(strip, register[strip.width :])
        self.core.update(register, shifted, self.run)
        return register
