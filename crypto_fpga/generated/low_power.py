"""The low-power core: the iterative core, in which nothing moves that has no work."""

from dataclasses import replace

from crypto_fpga.algorithm import Algorithm, Scratch
from crypto_fpga.core import Core
from crypto_fpga.generated.clock_gate import ClockGates, GlitchBarriers
from crypto_fpga.generated.machine import EDGE, PHASE, Offer
from crypto_fpga.generated.output import beat_bits, digest_beat, request_for_more
from crypto_fpga.generated.quiet import QuietMachine, changes, without_bypasses
from crypto_fpga.generated.sums import with_calm_sums
from crypto_fpga.word import Word, cat, mux


class LowPowerCore(Core):
    """Takes a block in beats of `input_bits`, also while it hashes the one before.

    - Every register has a gated clock.
    - Each beat is written once, to its place, and is not shifted there.
    - The rounds see the block only in the cycle that takes it.
    - A rare step, such as a feed-forward, sees zeros while the rounds run.
    - The words of a long shift register stay in place, as in a ring buffer.
    - A sum of several words reaches its carry chain only when the clock falls.
    """

    def __init__(self, algorithm: Algorithm, input_bits: int):
        super().__init__(input_bits, beat_bits([algorithm]))
        self.buffers_input = input_bits < algorithm.block_bits or not algorithm.needs_length

        # # #

        lane = self.lanes[0]
        self.gates, self.init = ClockGates(self), self.read(lane.init)
        machine = QuietMachine(algorithm, algorithm.unroll)
        more = request_for_more(self, lane, machine.extends, has_turn=Word(1, 1))
        initial = algorithm.initial() | machine.initial()
        state = self.registers(initial)
        ports = (lane.valid, lane.data, lane.first, lane.last, lane.length)
        beat = Offer(*[*map(self.read, ports), more])
        is_idle = state[PHASE][0] & state[EDGE][0]
        offer, ready = beat, is_idle
        if input_bits < algorithm.block_bits:
            offer, ready = self._collect(beat, algorithm.block_bits // input_bits, is_idle)
        cycle = machine.cycle(state, replace(offer, block=offer.block.when(offer.valid & is_idle)))

        values = [value for _, value in cycle.updates.values()]
        simpler = without_bypasses(values)
        calm = with_calm_sums([simpler[each] for each in values], GlitchBarriers(self, cycle.busy))
        quieter = dict(zip(values, calm))
        for group, registers in state.items():
            for register, start in zip(registers, initial[group]):
                enable, value = cycle.updates.get(register, (Word(0, 1), register))
                differs, value = changes(register, quieter.get(value, value))
                enable &= differs
                if not isinstance(start, Scratch):
                    enable, value = enable | self.init, mux(self.init, start, value)
                self.gates.update(register, value, enable)

        self.drive(lane.digest, digest_beat(self, algorithm, state))
        self.drive(lane.digest_valid, cycle.done & ~more)
        self.drive(lane.ready, ready)
        self.drive(self.busy, cycle.busy | (beat.valid & ready))

    def _collect(self, beat: Offer, beats: int, is_taken: Word) -> tuple[Offer, Word]:
        """The block that the beats make up, and whether there is room for a beat."""
        count = self.register(beats.bit_length(), "beats")
        is_full = count.equals(beats)
        arrives, leaves = beat.valid & ~is_full, (is_full & is_taken) | self.init
        self.gates.update(count, (count + 1).when(~leaves), arrives | leaves)
        writes = [arrives & count.equals(number) for number in range(beats)]
        kept = [self.register(beat.block.width, f"beat{number}") for number in range(beats)]
        for register, enable in zip(kept, writes):
            self.gates.update(register, beat.block, enable)
        flags = self.register(2, "beat_flags")
        self.gates.update(flags, cat(beat.last, beat.first), writes[-1])
        block = replace(beat, valid=is_full, block=cat(*kept), first=flags[0], last=flags[1])
        return block, ~is_full
