"""The two handshakes of a lane: beats into a core's buffer, and the digest out."""

from collections.abc import Sequence

from crypto_fpga.gateware.parts import clocked, delay_line, select_of_four
from crypto_fpga.sequencers.control import ZERO, Control, Counter
from crypto_fpga.word import Word, cat, select


class Intake:
    """Counts a block's beats into a buffer of the core's own, and drives `ready`.

    frees     : in  The core is done with the block. The next may come from the cycle after.
    pauses    : in  The buffer can take no beat in this cycle.
    takes     : A beat arrives, whose number is `beat.value`.
    completes : That beat is the block's last.
    full      : The block is whole, from the cycle after `completes`.
    last      : With `full`: the block is the message's last.
    """

    def __init__(self, control: Control, beats: int, frees: Word, pauses: Word = ZERO):
        self.control, core, lane = control, control.core, control.lane
        self.full = control.flag("full")
        ready = ~self.full & ~pauses
        self.takes = core.read(lane.valid) & ready
        self.beat = Counter(control, "beat", beats, self.takes)
        self.completes = self.takes & self.beat.is_last
        self.last = core.delay(core.read(lane.last), "is_last", self.takes)
        control.update(self.full, (self.full | self.completes) & ~frees)
        core.drive(lane.ready, ready)

    def block(self) -> Word:
        """The buffer as a shift register, which is right from `full` to the cycle after `frees`.

        A beat moves on in the cycle after it came, so no wide enable waits for `valid`.
        """
        core, data = self.control.core, self.control.core.read(self.control.lane.data)
        newest = clocked(core, data, "buffer", ~self.full)
        shifts = core.delay(self.takes & ~self.beat.is_last, "buffer_shifts")
        beats = delay_line(core, newest, self.beat.count - 1, "buffer", shifts)
        return cat(*reversed(beats))


def count_digest(control: Control, beats: int, valid: Word) -> Counter:
    """Drive `digest_valid`, and count the beats that are taken."""
    control.core.drive(control.lane.digest_valid, valid)
    gives = valid & control.core.read(control.lane.digest_ready)
    return Counter(control, "digest_beat", beats, gives)


def offer_digest(control: Control, beats: Sequence[Word], valid: Word) -> Counter:
    """Hand out a digest that stands still in the datapath while `valid`."""
    beat = count_digest(control, len(beats), valid)
    drive_digest(control, beat, beats)
    return beat


def drive_digest(control: Control, beat: Counter, beats: Sequence[Word]) -> None:
    choose = select_of_four if len(beats) == 4 else select
    control.core.drive(control.lane.digest, choose(beat.value, beats))
