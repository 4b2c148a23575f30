"""Skein-512-256 on a single, pipelined MIX, which takes a pair of words in each cycle.

An odd word takes four cycles to come round: three for the rotation and the XOR, and one for the
subkey. So a round is four slots, and each odd word keeps its slot. With the even rounds' MIXes in
the order 0 3 1 2, the even words then move two slots after an even round and one after an odd
round, which leaves them a cycle for the subkey. No slot is idle.

A turn is 19 groups of 16 slots, and the output block is a blank turn:

    group      slots     does
    0, chain   0 to 7    writes v XOR m of the block before to the key table
               8 to 15   brings in the new block, and adds subkey 0
    1 to 18    0 to 15   four rounds, and subkey s in the last of them

Times count from the cycle in which a slot forms its sum.
"""

import operator
from collections.abc import Callable

from crypto_fpga.algorithms.skein import skein
from crypto_fpga.algorithms.skein.threefish import ROTATIONS
from crypto_fpga.core import Core
from crypto_fpga.counters import bytes_in_block
from crypto_fpga.gateware.dsp import DspAdder
from crypto_fpga.gateware.parts import LutRam, define, delay_line, forward
from crypto_fpga.sequencers.ports import Intake, count_digest
from crypto_fpga.sequencers.sequencer import Sequencer
from crypto_fpga.word import Word, cat, mux, xor

LEAD = 3
# The MIX in each slot of an even round, and of an odd round.
MIXES = ((0, 3, 1, 2), (0, 1, 3, 2))
# The words as an odd round makes them: the even ones, then the odd ones. Each half of a group
# reads and writes the tables in this order.
WORDS = (6, 0, 4, 2, 1, 7, 3, 5)
# The slot of the chain group that writes the ninth key word.
PARITY_SLOT = 10


class SkeinSerialCore(Core):
    """Takes and gives 64-bit words. The datapath never stalls."""

    def __init__(self, algorithm: skein.Skein, dsp: bool = False):
        super().__init__(input_bits=64, output_bits=64)
        self.algorithm, lane = algorithm, self.lanes[0]

        # # #

        self.add: Callable[[Word, Word], Word] = DspAdder(self) if dsp else operator.add
        groups = algorithm.rounds // 4 + 1
        sequencer = Sequencer(self, groups, 16, blanks=1, tail=1, drains=True, lead=LEAD)
        self.sequencer, during, only = sequencer, sequencer.slot.among, sequencer.only
        self.chain = chain = sequencer.round.during([0])
        # A block has left the message table's bank for the datapath.
        self.entered = chain & sequencer.hashes & sequencer.slot.is_last
        self.intake = Intake(sequencer, 8, frees=self.entered)
        sequencer.run(self.intake.full, closes=sequencer.starts & self.intake.last)
        # No block has entered yet, so the key is the IV.
        self.fresh = sequencer.flag("fresh", 1)
        sequencer.update(self.fresh, self.fresh & ~self.entered)
        self.number = sequencer.slot.value[:3].lookup(WORDS, 3)

        key = forward(self, 64, "key")
        subkey = self._subkey(key)
        even_key = only(1, during(range(12, 16)), sequencer.later(subkey, 2, "subkey"), "even_key")
        odd_key = only(3, during(range(12, 16)), subkey, "odd_key")
        m = self._message()

        even, odd_next = self.register(64, "even"), forward(self, 64, "odd_next")
        odd = sequencer.later(odd_next, 1, "odd")
        sum_next = self.add(even, odd)
        total = self.delay(sum_next, "sum")

        # Both halves of a new block enter as odd words. The first half then meets an even word of
        # zero, and so becomes the sums.
        loads = chain & sequencer.slot.value[3] & ~sequencer.blank
        mixed = xor(self._rotated(odd_next), only(2, ~chain, total, "sum") ^ only(2, loads, m, "m"))
        define(self, odd_next, self.add(self.delay(mixed, "mixed"), odd_key))

        even_next = self.add(total, even_key)
        evens = self._iv_line(even_next, 0, "even_line")
        ways = [
            (sum_next, during((4, 5, 12, 13)) & ~chain),
            (evens[2], during((6, 7, 14, 15)) & ~chain),
            (even_next, during((0, 2, 8, 10))),
            (evens[1], during((1, 3, 9, 11))),
        ]
        self.update(even, xor(*(only(-1, fact, word, "even_way") for word, fact in ways)))

        odds = self._iv_line(sequencer.later(odd, 1, "odd"), 4, "odd_line")
        define(self, key, self._key_table(evens[-1], odds[-1], m))
        self.drive(lane.digest, key.swap_bytes())

    def _rotated(self, word: Word) -> Word:
        """`word`, of time -1, as the slot's MIX rotates it, at time 2. Zero in a chain group."""
        sequencer = self.sequencer
        # Subkey 1 ends the rounds 0 to 3.
        turns = [ROTATIONS[8][r ^ 4][j] for r in range(8) for j in MIXES[r % 2]]
        turn = self.delay(
            cat(sequencer.round.value[0], sequencer.slot.value).lookup(turns, 6), "turn"
        )
        for digit in range(3):
            facts = [turn[2 * digit : 2 * digit + 2].equals(value) for value in range(4)]
            if digit == 2:
                facts = [fact & ~sequencer.later(self.chain, 1) for fact in facts]
            # `turn` is a cycle behind the sequencer, so these are at time `digit`.
            ways = [sequencer.only(digit - 1, fact, word, "turned") for fact in facts]
            word = xor(*(way.rotl(value << 2 * digit) for value, way in enumerate(ways)))
        return word

    def _iv_line(self, word: Word, slot: int, name: str) -> list[Word]:
        """Four registers, which hold half the IV at time 1 of a first chain group's `slot`."""
        presets = self.sequencer.at(0, self.fresh & self.sequencer.slot.among([slot]))
        values = [self.algorithm.iv[i] for i in WORDS[slot : slot + 4]]
        return delay_line(self, word, 4, name, preset=(presets, values))[1:]

    def _message(self) -> Word:
        """At time 1: a word of the old block in slots 0 to 7, and of the new one in 8 to 15."""
        sequencer = self.sequencer
        # Blocks load into alternate banks. This is the one of the block that enters next.
        bank = sequencer.flag("bank")
        sequencer.update(bank, ~bank, self.entered)
        table = LutRam(self, 64, 16, "message")
        data = self.read(self.lanes[0].data).swap_bytes()
        # A word that is not there yet does no harm, since its place is written again.
        table.write(cat(bank, self.intake.beat.value), data, ~self.intake.full)
        return table.read(sequencer.at(1, cat(bank ^ ~sequencer.slot.value[3], self.number)))

    def _subkey(self, key: Word) -> Word:
        """The subkey's words in slots 8 to 15, at time 2.

        In a block's slot 0 the same adder advances the position.
        """
        sequencer = self.sequencer
        during, outputs = sequencer.slot.among, sequencer.blank
        # One bit for each value of s modulo 3.
        third = self.register(3, "third", 1)
        self.update(third, third.rotl(1), sequencer.slot.is_last, (sequencer.handover, Word(1, 3)))
        length = self.read(self.lanes[0].length)
        opens = self.delay(self.chain & sequencer.works & during([0]), "opens")
        opens_now = sequencer.later(opens, LEAD - 1)
        of_message = self.delay(bytes_in_block(512, self.fresh, self.intake.last, length), "bytes")
        added = mux(outputs, Word(skein.OUTPUT_BYTES, of_message.width), of_message)
        flag_bits = mux(
            outputs,
            skein.flags(skein.OUTPUT),
            skein.message_flags(self.fresh, self.intake.last, length),
        )
        flag_bits = self.delay(flag_bits, "flags", opens)

        position = self.register(64, "position")
        word_5, word_6, word_7 = (during([8 + WORDS.index(i)]) for i in (5, 6, 7))
        goes_on = during([0]) & ~self.fresh & ~outputs
        has_t0 = sequencer.at(0, (word_5 & ~third[1]) | (word_6 & ~third[0]) | goes_on)
        has_t1 = sequencer.at(0, (word_5 & ~third[0]) | (word_6 & ~third[2]))
        s = sequencer.at(0, sequencer.round.value.when(word_7))
        extra = skein.tweak_word(position, flag_bits, has_t0, has_t1) ^ s.resize(64)
        # Most bits of either operand are a word or zero, which a flip-flop's reset can do.
        plain = slice(added.width, 64 - skein.FLAG_BITS)
        extra = cat(
            self.delay(extra[plain.stop :], "extra"),
            self.delay(position[plain].when(has_t0), "extra"),
            self.delay(extra[: plain.start], "extra"),
        )
        operand = cat(
            self.delay(key[plain.start :].when(~opens_now), "key_word"),
            self.delay(mux(opens_now, added, key[: plain.start]), "key_word"),
        )
        subkey = self.delay(self.add(operand, extra), "subkey")
        self.update(position, subkey, sequencer.later(opens_now, 2))
        return subkey

    def _key_table(self, even: Word, odd: Word, m: Word) -> Word:
        """Store the chain value. Return a slot's key word at time 0, and in the end the digest."""
        sequencer, lane = self.sequencer, self.lanes[0]
        during, only = sequencer.slot.among, sequencer.only
        parity = self.register(64, "parity", self.algorithm.parity)
        # The output block is zero, so it has nothing to feed forward.
        follows_output = sequencer.flag("follows_output")
        sequencer.update(follows_output, sequencer.blank, sequencer.handover)
        feeds_forward = during(range(8)) & ~self.fresh & ~follows_output
        new = xor(
            only(2, during(range(4)), even, "new_even"),
            only(2, during(range(4, 8)), odd, "new_odd"),
            only(2, feeds_forward, m, "old_m"),
            only(2, during([PARITY_SLOT]), parity, "new_parity"),
        )
        new = self.delay(new, "new_key")
        restart = (sequencer.at(2, during([0])), Word(self.algorithm.parity, 64))
        self.update(parity, parity ^ new, restart=restart)
        writes = self.chain & (sequencer.follows | self.fresh)
        writes = sequencer.at(3, writes & during((*range(8), PARITY_SLOT)))
        place = sequencer.at(3, sequencer.slot.value.lookup([*WORDS, *[8] * 8], 4))

        # The port rests for a cycle after each word, in which the address moves on.
        valid = sequencer.flag("offers")
        sequencer.update(valid, sequencer.done & ~(valid & self.read(lane.digest_ready)))
        given = count_digest(sequencer, 4, valid).value
        fetches = sequencer.done & ~sequencer.later(sequencer.done)
        self.drive(self.busy, self.intake.takes | sequencer.moves | fetches)

        index = self.delay(sequencer.round.value + self.number.resize(5), "key_index")
        address = self.delay(index.lookup([i % 9 for i in range(32)], 4), "key_index")
        address = self.delay(mux(sequencer.done, given.resize(4), address), "key_address")
        table = LutRam(self, 64, 16, "key")
        table.write(place, new, writes)
        return table.read(address)
