"""The one way to time a hand-written core.

A block takes one *turn*: `rounds` rounds of `slots` steps, a step a clock cycle. The last step of
a turn is the *handover*, in which the next turn is decided. The sequencer rests in a handover
before the first block, and waits in one for each later block. With three rounds of one step:

    step      2  2  0  1  2  2  0  1  2  2
    waiting   .  x  .  .  .  x  .  .  .  .      the second block is late, and the last
    handover  x  x  .  .  x  x  .  .  x  x
    moves     .  x  x  x  .  x  x  x  x  .
    starts    .  x  .  .  .  x  .  .  .  .
    hashes    .  .  x  x  x  x  x  x  x  .
    done      .  .  .  .  .  .  .  .  .  x

So a handover is the place to finish one block and take in the next. The datapath enables its
registers with `moves`, and takes what it must do from `round` and `slot`. It may follow some
cycles behind: see `Control`.
"""

from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import define, forward
from crypto_fpga.sequencers.control import ONE, ZERO, Control, Counter
from crypto_fpga.word import Word, any_of, mux


class Sequencer(Control):
    """Make one, build the datapath on its signals, and call `run` or `run_on_beats` once.

    blanks : Turns without a block that follow the last block.
    tail   : Rounds that follow the last turn, as the start of a turn that is then cut short.
    drains : For a pipeline that cannot stand still. It does not wait in a turn's handover, but runs
             the tail, and waits after that.

    Registers:
    round, slot : `Counter`s. `round` is undefined while the sequencer waits after a tail.
    handover    : This step is the last of a turn or of a tail, or the sequencer rests.
    hashes      : This turn has a block.
    blank       : This turn is one of the `blanks`.
    works       : Either of these. So in a handover, a turn ends.
    follows     : With a tail: this turn or tail began as a turn ended.
    first       : No turn has ended yet.
    closed      : The last block is in: no other will start.
    done        : The last turn and its tail are over.

    From the inputs of `run`, in the same cycle:
    moves  : The step is done in this cycle.
    turns  : That step is a handover that ends a turn, or starts one with a block.
    starts : It starts one with a block.
    """

    def __init__(
        self,
        core: Core,
        rounds: int,
        slots: int = 1,
        *,
        blanks: int = 0,
        tail: int = 0,
        drains: bool = False,
        lead: int = 0,
        init: Word | None = None,
    ):
        super().__init__(core, lead, init=init)
        if rounds * slots < 2 or tail * slots == 1:
            raise ValueError("a turn, and a tail if there is one, has at least two steps")
        self.blanks, self.tail, self.drains = blanks, tail, drains
        self.moves, self.turns, self.starts, self._counts = (
            forward(core, 1, name) for name in ("moves", "turns", "starts", "counts")
        )
        self.handover, self.first = self.flag("handover", 1), self.flag("first_turn", 1)
        self.hashes, self.blank, self.works, self.follows, self.closed, self.done = map(
            self.flag, ("hashes", "blank", "works", "follows", "closed", "done")
        )
        self.slot = Counter(self, "slot", slots, self._counts, start=-1)
        ends_round = self._counts & self.slot.is_last
        self.round = Counter(self, "round", rounds, ends_round, start=-1, wraps=self.handover)

    def run(
        self,
        waiting: Word,
        closes: Word,
        stalls: Word = ZERO,
        drops: Word = ZERO,
        again: Word = ZERO,
    ) -> None:
        """Connect the inputs.

        waiting : Read in a handover: the next block can start.
        closes  : The block is the message's last. Give it with `starts`, or later in that turn.
        stalls  : Hold this step, unless it is a handover.
        drops   : With `drains`: give up this turn's block, which will wait again.
        again   : With `done`: run one more blank turn, for further output.
        """
        core, handover = self.core, self.handover
        starts = handover & waiting & ~self.closed
        # With no block to start, a turn still ends if none will come, or if it cannot wait.
        ends_alone = self.works if self.drains else self.works & self.closed
        turns = starts | (handover & ends_alone)
        ends_tail = self.follows & ~self.works if self.tail else ZERO
        define(core, self.starts, starts)
        define(core, self.turns, turns)
        define(core, self.moves, mux(handover, turns | ends_tail, ~stalls))

        resumes = self.done & again
        is_blank = (self.works & self.closed & self._blanks_remain(turns)) | resumes
        works = starts | is_blank
        leaves = turns | resumes if self.tail else works
        define(core, self._counts, mux(handover, leaves, ~stalls))
        self.update(handover, mux(handover, ~leaves, self._nears_handover() & ~stalls))

        decides = turns | resumes
        self.update(self.hashes, mux(decides, starts, self.hashes & ~drops))
        self.update(self.works, mux(decides, works, self.works & ~drops))
        self.update(self.closed, (self.closed | closes) & ~drops)
        self.update(self.blank, is_blank, decides)
        self.update(self.follows, self.works, handover)
        self.update(self.first, self.first & ~(turns & self.works))
        is_over = handover & self.closed & (~self.works if self.tail else ONE)
        self.update(self.done, is_over & ~is_blank)
        self._ending = (is_over, is_blank)

    @property
    def finishes(self) -> Word:
        """After `run`: `done` is set in the next cycle."""
        is_over, is_blank = self._ending
        return is_over & ~is_blank

    def run_on_beats(self, beats: int, again: Word = ZERO, pauses: Word = ZERO) -> Word:
        """For a core without a buffer: the handover and the next steps each wait for one beat.

        Drives `ready`, which is low while the core `pauses`. Returns whether a beat is taken.
        """
        assert self.slot.count == 1 and not self.drains
        valid, last = self.core.read(self.lane.valid), self.core.read(self.lane.last)
        valid &= ~pauses
        loading = self.hashes & self.round.during(range(beats - 1))
        ready = loading | (self.handover & ~self.closed)
        self.core.drive(self.lane.ready, ready & ~pauses)
        takes = ready & valid
        closes = takes & last & (self.handover if beats == 1 else self.round.during([beats - 2]))
        self.run(valid, closes, stalls=loading & ~valid, again=again)
        return takes

    def running(self, time: int = 0) -> Word:
        """A step is on its way through the datapath, in which it ends at `time`. For `busy`."""
        return any_of(self.later(self.moves, cycles) for cycles in range(self.lead + time + 1))

    def _nears_handover(self) -> Word:
        """The next step is a handover."""
        rounds, slots = self.round.count, self.slot.count
        # With one step a round, that next step is in the next round.
        early = 2 if slots == 1 else 1
        ends = self.round.during([rounds - early])
        if self.tail:
            ends |= ~self.works & self.round.during(range(self.tail - early, rounds))
        return ends & self.slot.during([slots - 2])

    def _blanks_remain(self, turns: Word) -> Word:
        if not self.blanks:
            return ZERO
        all_run = forward(self.core, 1, "blanks_run")
        counter = Counter(self, "blanks", self.blanks + 1, turns & self.closed & ~all_run)
        define(self.core, all_run, counter.is_last)
        return ~all_run
