"""From one message to the next without `init`, so that consecutive messages overlap."""

from collections.abc import Sequence

from migen import Signal

from crypto_fpga.core import Core
from crypto_fpga.sequencers.control import Control
from crypto_fpga.sequencers.ports import count_digest, drive_digest
from crypto_fpga.word import Word


class Relay(Control):
    """Offers a digest of `beats` beats, and restarts the core after each message.

    Give `restarts` to the sequencer as its `init`, and call one of the `restart_` methods. What is
    made on the relay itself lasts from one message to the next: an `Intake` there loads the next
    message while the last turn runs. For an output that `extends`, `beats` make one block.

    restarts   : A register, set for one cycle after the lane's `init` and after each message.
                 The sequencer's signals mean nothing in that cycle.
    has_digest : A register: `digest_valid`.
    beat       : Counts the beats that are taken.
    leaves     : The message's last beat is taken.
    """

    def __init__(self, core: Core, beats: int, extends: bool = False):
        super().__init__(core)
        self.restarts, self.has_digest = core.register(1, "restarts"), self.flag("has_digest")
        # An output that extends may end in the middle of a block.
        counting = Control(core, init=self.restarts) if extends else self
        self.beat = count_digest(counting, beats, self.has_digest)
        self._ends_block = self.leaves = self.beat.advances & self.beat.is_last
        if extends:
            self.lane.digest_last = Signal(name="digest_last")
            self.leaves = self.beat.advances & core.read(self.lane.digest_last)

    def offer(self, beats: Sequence[Word]) -> None:
        drive_digest(self, self.beat, beats)

    def restart_when_taken(self, stands: Word) -> None:
        """The digest stays in the datapath, where it is from the cycle after `stands`."""
        offers = (stands | self.has_digest) & ~self.restarts
        self.update(self.has_digest, offers & ~self.leaves & ~self._ends_block)
        self.core.update(self.restarts, self.init | self.leaves)

    def restart_at_once(self, finishes: Word) -> Word:
        """The digest is where a restart leaves it alone, from the cycle after `finishes`.

        The core must not finish another message while it `has_digest`. Returns that cycle's pulse.
        """
        ends = finishes & ~self.restarts
        self.update(self.has_digest, ends | (self.has_digest & ~self.leaves))
        self.core.update(self.restarts, self.init | ends)
        return ends

    def restart_with_copy(
        self, words: Sequence[Word], finishes: Word, lead: int = 0
    ) -> tuple[list[Word], Word]:
        """Copy the digest, once the copy before it has left.

        finishes : Stays set until the restart. `words` hold the digest from `1 + lead` cycles after
                   it rises, so the datapath's own restart must follow `restarts` by `lead` cycles.

        Returns the copy, and whether it is on its way, for `busy`.
        """
        holds = self.flag("holds_digest")
        ends = finishes & ~holds & ~self.restarts
        self.update(holds, ends | (holds & ~self.leaves))
        self.core.update(self.restarts, self.init | ends)
        under_way = copies = self.echo(ends, name="copies")
        for _ in range(lead):
            copies = self.echo(copies, name="copies")
            under_way |= copies
        self.update(self.has_digest, copies | (self.has_digest & ~self.leaves))
        return [self.core.delay(word, "copy", copies) for word in words], under_way
