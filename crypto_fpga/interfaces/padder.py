"""Padding in hardware, a word at a time."""

from collections.abc import Callable, Sequence

from migen import Signal

from crypto_fpga.core import Shortcut
from crypto_fpga.gateware.circuit import Circuit
from crypto_fpga.gateware.parts import blanked
from crypto_fpga.gateware.wide_lut import apart
from crypto_fpga.interfaces.padder_rule import PaddingRule
from crypto_fpga.word import Word, any_of, cat, mux, select
from protocol.errors import InputError
from protocol.link import LENGTH_BITS

# A counter's carry chain is cut here, so that it is never the longest path.
_CHAIN_BITS = 30


class Padder(Circuit):
    """Turns the beats of a message into the words of its padded form, with no cycle of delay.

    data, keep, ends : in   A beat, first byte on top; a bit for each byte that belongs to the
                            message, first byte in bit 0; and whether the message ends with it.
    valid, ready     : in   There is a beat; `word` is taken if there is one, or if `pads`.
    word, last       : out  The next padded word, and whether it is the last.
    pads             : out  The message has ended, and the words are padding. Until `clear`.
    length           : out  The message's bits. Until `pads` its top bit is set, so that a core
                            which compares it with a block's end sees the message go on. Without
                            `gives_length` it may be a cycle late.

    `rules` has one for each variant. Three cycles of a 10-byte message in words of 8 bytes:

        beat     word                          left afterwards
        8 bytes  the beat
        2 bytes  those, the marker, zeros      the words that the last block still needs
        -        zeros, or the trailer's word  one fewer
    """

    def __init__(
        self,
        rules: Sequence[PaddingRule],
        width: int,
        clear: Signal,
        variant: Signal,
        gives_length: bool = True,
    ):
        super().__init__()
        self.data, self.keep, self.ends = Signal(width), Signal(width // 8), Signal()
        self.valid, self.ready = Signal(), Signal()
        self.word, self.last = Signal(width), Signal()
        self.pads, self.length = Signal(), Signal(LENGTH_BITS)

        # # #

        self.size = size = width // 8
        if any(len(rule.marker) > size for rule in rules):
            raise InputError(
                f"The start of this padding does not fit the core's {width}-bit beats."
            )
        self._rules, self._variant, self._clear = rules, self.read(variant), self.read(clear)
        data, keep, ends = map(self.read, (self.data, self.keep, self.ends))
        pads = self._restarting(1, "pads")
        moves = (self.read(self.valid) | pads) & self.read(self.ready)
        self._clock(pads, pads | ends, moves)
        self.drive(self.pads, pads)

        # Which word of its block this is.
        place = self._restarting(max(self._words(rule) for rule in rules).bit_length(), "place")
        is_last = self._restarting(1, "is_last")
        nears = self._by_variant(lambda rule: place.equals(max(self._words(rule) - 2, 0)))
        self._clock(is_last, nears, moves)
        wraps = self._by_variant(lambda rule: is_last if self._words(rule) > 1 else Word(1, 1))
        self._clock(place, (place + 1).when(~wraps), moves)

        # `stops[k]`: the message ends after k bytes of this beat.
        filled = [Word(1, 1), *(keep[k] for k in range(size)), ~ends]
        stops = [filled[k] & ~filled[k + 1] & ~pads for k in range(size + 1)]
        marker, overhang = self._by_variant(lambda rule: self._marker(rule, stops)).split(width)
        spilled = self._restarting(width, "spilled")
        self._clock(spilled, overhang, moves)
        self._overhang = overhang

        # `left` counts the words after this one. `due[n]` says a cycle ahead that they are n.
        after_end = self._by_variant(lambda rule: self._words_after(rule, place, keep))
        left = self.register(after_end.width, "left")
        # A table, since so short a carry chain is slower than plain logic.
        one_fewer = [max(n - 1, 0) for n in range(1 << left.width)]
        next_left = mux(pads, left, after_end).lookup(one_fewer, left.width)
        self.update(left, next_left, moves)
        due = [
            self._restarting(1, "due") for _ in range(max(-(-r.least // size) for r in rules) or 1)
        ]
        for n, flag in enumerate(due):
            self._clock(flag, mux(pads, left.equals(n + 1), ends & after_end.equals(n + 1)), moves)

        may_lag = not gives_length and all(rule.bytes_before_count > size for rule in rules)
        counts, early_counts = self._counts(stops, pads, keep, place.equals(0), may_lag)

        def trailer(rule: PaddingRule) -> Word:
            word = Word(0, width)
            for n, flag in enumerate(due):
                word |= self._trailer_word(rule, n, counts).when(flag)
                # Only what the shortest padding leaves room for can share a word with the message.
                if (n + 1) * size >= rule.least:
                    shares = ends & ~pads & after_end.equals(n)
                    word |= self._trailer_word(rule, n, early_counts).when(shares)
            return word

        kept = cat(*(byte.when(keep[k] & ~pads) for k, byte in enumerate(data.split(8))))
        if self._is_short():
            # It ends with this block unless the message takes its room, so `left` is not needed.
            is_crowded = self._by_variant(lambda rule: keep[size - rule.least])
            last = wraps & (pads | (ends & ~is_crowded))
            ending = self._constant_trailer().when(last)
        else:
            last, ending = mux(pads, due[0], ends & after_end.equals(0)), self._by_variant(trailer)
        self.drive(self.word, kept | marker | spilled | ending)
        self.drive(self.last, last)
        self.drive(self.length, cat(~pads, counts["bits"][:-1]))

    def offer(self, shortcut: Shortcut) -> None:
        """Let a core skip the words after the message, if the padding is that simple."""
        if self._is_short():
            self.drive(shortcut.skips, self.read(self.ends) | self.read(self.pads))
            self.drive(shortcut.following, self._overhang)
            self.drive(shortcut.trailer, self._constant_trailer())

    def _is_short(self) -> bool:
        """The shortest padding fits in a word, and counts nothing."""
        return all(0 < rule.least <= self.size and not rule.counts for rule in self._rules)

    def _constant_trailer(self) -> Word:
        return self._by_variant(lambda rule: Word(rule.trailer, 8 * self.size))

    def _marker(self, rule: PaddingRule, stops: Sequence[Word]) -> Word:
        """This word and the next, with the marker where the message stops."""
        marker = int.from_bytes(rule.marker.ljust(2 * self.size, b"\0"))
        bits = [
            any_of(stop for k, stop in enumerate(stops) if marker >> 8 * k + bit & 1)
            for bit in reversed(range(16 * self.size))
        ]
        return cat(*bits)

    def _words_after(self, rule: PaddingRule, place: Word, keep: Word) -> Word:
        """How many words follow, if the message ends in this beat."""

        def after(kept_bytes: int) -> list[int]:
            starts = range(0, rule.block_bytes, self.size)
            return [(rule.padded_bytes(at + kept_bytes) - at) // self.size - 1 for at in starts]

        # With more than `enough` bytes kept, the shortest padding reaches into one more word.
        enough = -rule.least % self.size
        # Where no padding is required, the empty message is padded like one byte.
        short, long = after(enough if rule.least else 1), after(enough + 1)
        bits = max(
            (each.least + each.block_bytes) // self.size + 1 for each in self._rules
        ).bit_length()
        if short == long:
            return place.lookup(long, bits)
        return mux(keep[enough], place.lookup(long, bits), place.lookup(short, bits))

    def _counts(
        self, stops: Sequence[Word], pads: Word, keep: Word, starts_block: Word, may_lag: bool
    ) -> tuple[dict[str, Word], dict[str, Word]]:
        """What a trailer may count: after the message's last beat, and during it.

        Synthesis drops the counters that nothing reads.
        """
        byte_bits = (self.size - 1).bit_length()
        partial = cat(
            *(
                any_of(stop for k, stop in enumerate(stops) if k >> bit & 1)
                for bit in reversed(range(byte_bits))
            )
        )
        is_whole = self.read(self.valid) & ~apart(pads) & keep[-1]
        ready = self.read(self.ready)
        if may_lag:
            # So the counter's many enables do not wait for the port.
            is_whole, ready = blanked(self, is_whole & ready, self._clear, "was_whole"), Word(1, 1)
        words = self._counter(LENGTH_BITS - 3 - byte_bits, is_whole, ready, "words")
        rest = self.delay(partial, "rest", ~pads) if byte_bits else partial
        counts = {"bits": cat(words, rest, Word(0, 3))}
        if any(rule.counts == "blocks" for rule in self._rules):
            # Counted as they start. The trailer is never in a block's first word.
            is_first = (self.read(self.valid) | pads) & starts_block
            counts["blocks"] = self._counter(LENGTH_BITS, is_first, self.read(self.ready), "blocks")
        return counts, counts | {"bits": cat(words, partial, Word(0, 3))}

    def _trailer_word(self, rule: PaddingRule, n: int, counts: dict[str, Word]) -> Word:
        """The word of the trailer that has n words after it."""
        count = counts[rule.counts].split(8)[::-1] if rule.counts else []
        counted = dict(zip(rule.places, count))
        places = reversed(range(n * self.size, (n + 1) * self.size))
        return cat(*(counted.get(at, Word(0, 8)) | rule.trailer >> 8 * at for at in places))

    def _counter(self, width: int, is_offered: Word, ready: Word, name: str) -> Word:
        """Counts the cycles with both `is_offered` and `ready`."""
        low = self._restarting(_CHAIN_BITS, f"{name}_low")
        high = self._restarting(width - _CHAIN_BITS, f"{name}_high")
        # All but the two lowest bits are ones some cycles before the carry is due.
        fours = reversed(range(2, _CHAIN_BITS, 4))
        ones = self.delay(cat(*(low[bit : bit + 4].equals(-1) for bit in fours)), f"{name}_ones")
        nearly_full = self.delay(ones.equals(-1), f"{name}_nearly_full")
        carries = (nearly_full & low[:2].equals(-1)).boundary()
        # The enables have many loads, so each is one LUT after `ready`.
        offered = is_offered.boundary()
        self._clock(low, low + 1, offered & apart(ready))
        self._clock(high, high + 1, offered & apart(ready) & carries)
        return cat(high, low)

    def _words(self, rule: PaddingRule) -> int:
        return rule.block_bytes // self.size

    def _by_variant(self, make: Callable[[PaddingRule], Word]) -> Word:
        made = {rule: make(rule) for rule in self._rules}
        return select(self._variant, [made[rule] for rule in self._rules])

    def _restarting(self, width: int, name: str) -> Word:
        return self.register(width, f"padder_{name}")

    def _clock(self, register: Word, value: Word, enable: Word) -> None:
        self.update(register, value, enable, restart=(self._clear, Word(0, register.width)))
