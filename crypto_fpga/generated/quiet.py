"""Ways to compute the same state with fewer nets that change. Nothing here imports Migen."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial

from crypto_fpga.algorithm import Algorithm, Context, State, Step
from crypto_fpga.generated.machine import EDGE, PHASE, Machine
from crypto_fpga.word import Word, any_of, in_order, mux

# A step is shut off between its turns if it works in less than this share of a block's cycles.
RARE = 0.25
# A shorter shift register takes less than the multiplexers that would read it as a ring.
MIN_RING_WORDS = 8


class QuietMachine(Machine):
    """The same machine, on steps that give the same results in their turns."""

    def __init__(self, algorithm: Algorithm, unroll: int):
        super().__init__(algorithm, unroll)
        self.plain = self.phases
        turns: Counter[Step] = Counter()
        for phase, cycles in zip(self.phases[: self.block_phase_count], self.cycles):
            turns[phase.step] += cycles
        ((self.commonest, _),) = turns.most_common(1)

        @cache
        def quiet(step: Step) -> Step:
            if turns[step] < RARE * turns.total():
                return partial(self._shut_off, step)
            return partial(self._with_rings, step)

        self.phases = [
            replace(
                phase,
                step=quiet(phase.step),
                before=phase.before and quiet(phase.before),
                after=phase.after and quiet(phase.after),
            )
            for phase in self.plain
        ]

    def _shut_off(self, step: Step, state: State, at: Context) -> State:
        """Outside its turns, the step has zeros for the groups that the commonest one changes."""
        has_turn = any_of(
            on & edge
            for phase, on in zip(self.plain, state[PHASE])
            for its, edge in zip(
                (phase.before, phase.after, phase.step), (*state[EDGE], Word(1, 1))
            )
            if its == step
        )
        hidden = {
            group: [word.when(has_turn) for word in state[group]]
            for group in self.commonest(state, at)
        }
        given = {word for words in state.values() for word in words}
        shut = step(state | hidden, at)
        return {
            group: [w if _is_cheap(w, given) else other for w, other in zip(words, shut[group])]
            for group, words in step(state, at).items()
        }

    def _with_rings(self, step: Step, state: State, at: Context) -> State:
        """Where the step shifts a group, its new word takes the place of the oldest instead."""
        plain = step(state, at)
        rings = [g for g, words in plain.items() if self._may_be_ring(step, state[g], words)]
        if not rings:
            return plain
        is_oldest, turned = {}, {}
        for group in rings:
            words, size = state[group], len(state[group])
            place = at.index.resize((size - 1).bit_length())
            is_oldest[group] = [place.equals(number) for number in range(size)]
            turned[group] = [_one_of(is_oldest[group], words[n:] + words[:n]) for n in range(size)]
        new = step(state | turned, at)
        return new | {
            group: [mux(on, new[group][-1], old) for on, old in zip(is_oldest[group], state[group])]
            for group in rings
        }

    def _may_be_ring(self, step: Step, before: list[Word], after: list[Word]) -> bool:
        """Other steps need the words in order, so every phase must turn the ring right round."""
        size = len(before)
        return (
            size >= MIN_RING_WORDS
            and size.bit_count() == 1
            and after[:-1] == before[1:]
            and all(each.times % size == 0 for each in self.plain if each.step == step)
            and all(step not in (each.before, each.after) for each in self.plain)
        )


def changes(register: Word, value: Word) -> tuple[Word, Word]:
    """Whether `value` is chosen to be other than `register`, and what it is then."""
    if value is register:
        return Word(0, 1), register
    if value.op != "mux":
        return Word(1, 1), value
    choice, *options = value.operands
    (if_set, a), (if_clear, b) = (changes(register, each) for each in options)
    if a is register:
        new = b
    elif b is register:
        new = a
    else:
        new = mux(choice, a, b)
    return mux(choice, if_set, if_clear), new


def without_bypasses(values: list[Word]) -> dict[Word, Word]:
    """Equal words for `values`, with `a ^ b.when(c)` for each choice between `a ^ b` and `a`."""
    new: dict[Word, Word] = {}
    for word in in_order(values):
        operands = tuple(new[each] for each in word.operands)
        new[word] = word if operands == word.operands else word.with_operands(operands)
        if word.op == "mux":
            choice, *options = operands
            for when, (changed, kept) in ((choice, options), (~choice, options[::-1])):
                if changed.op == "xor" and kept in changed.operands:
                    other = changed.operands[1 if changed.operands[0] is kept else 0]
                    new[word] = kept ^ other.when(when)
    return new


def _one_of(is_chosen: list[Word], words: list[Word]) -> Word:
    """In a tree of multiplexers half the nets would change at each choice; here one path does."""
    if len(words) == 1:
        return words[0].when(is_chosen[0])
    half = len(words) // 2
    return _one_of(is_chosen[:half], words[:half]) | _one_of(is_chosen[half:], words[half:])


def _is_cheap(word: Word, given: set[Word]) -> bool:
    """Wires, choices and at most one XOR take no more than the gates that would shut them off."""
    logic = [each.op for each in in_order([word], given) if each.operands]
    return [op for op in logic if op not in ("cat", "slice", "mux")] in ([], ["xor"])
