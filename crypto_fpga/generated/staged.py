"""The staged core: the iterative core, with each of its cycles spread over several shorter ones."""

from crypto_fpga.algorithm import Algorithm, Scratch
from crypto_fpga.core import Core
from crypto_fpga.gateware.parts import blanked, define, forward
from crypto_fpga.generated.cuts import settle
from crypto_fpga.generated.machine import Machine, Offer
from crypto_fpga.generated.output import beat_bits, digest_beat
from crypto_fpga.word import Word, any_of


class StagedCore(Core):
    """The state changes every `stages` cycles, and registers cut the logic in between.

    That hashes no faster. But a link's words take three cycles each at any clock, so they come
    sooner. The block is taken in the last of its first `stages` cycles, and must stand until then.
    """

    def __init__(self, algorithm: Algorithm, stages: int):
        super().__init__(algorithm.block_bits, beat_bits([algorithm]))

        # # #

        lane = self.lanes[0]
        init = self.read(lane.init)
        machine = Machine(algorithm, algorithm.unroll)
        initial = algorithm.initial() | machine.initial()
        state = self.registers(initial)
        ports = map(self.read, (lane.valid, lane.data, lane.first, lane.last, lane.length))
        cycle = machine.cycle(state, Offer(*[*ports, Word(0, 1)]))

        # A bit for each stage, set in turn.
        due = [forward(self, 1, "opens")]
        while len(due) < stages:
            due.append(blanked(self, due[-1], init, "stage"))
        define(self, due[0], cycle.busy & ~any_of(due[1:]))

        starts = {r: s for group in state for r, s in zip(state[group], initial[group])}
        enables, values = zip(*cycle.updates.values())
        settled = settle(values, stages, lambda word: self.delay(word, "cut"))
        for register, enable, value in zip(cycle.updates, enables, settled):
            restart = None if isinstance(starts[register], Scratch) else (init, starts[register])
            self.update(register, value, blanked(self, enable & due[-2], init, "enable"), restart)

        self.drive(lane.digest, digest_beat(self, algorithm, state))
        self.drive(lane.digest_valid, cycle.done)
        self.drive(lane.ready, cycle.ready & due[-1])
        self.drive(self.busy, cycle.busy)
