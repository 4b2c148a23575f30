"""Every word that the model's state holds for one message, and the words that each came from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from crypto_fpga.algorithm import Algorithm, Context, State, Step
from crypto_fpga.message import Message
from crypto_fpga.model.interpreted import Turn, interpreted_digest
from crypto_fpga.word import Word, in_order

# A group of the state, and a word's index in it.
Slot = tuple[str, int]


class Place(NamedTuple):
    """Steps count on through the phases of a block, and through all that follows the last one.

    A phase's `before` and `after` have the number of the step whose cycle they share.
    """

    block: int
    step: int


@dataclass(eq=False, slots=True)
class StateWord:
    """What one `turn` leaves in a slot. Without a turn, it is the initial value."""

    place: Place
    turn: Turn | None
    slot: Slot
    value: int
    width: int
    sources: list["StateWord"]

    @property
    def is_moved(self) -> bool:
        return len(self.sources) == 1 and self.sources[0].value == self.value


class History:
    """`turns` has the words that each turn sets, in order. The digest is made of the `outputs`."""

    def __init__(self, algorithm: Algorithm, message: Message):
        self._algorithm = algorithm
        self._latest: dict[Slot, StateWord] = {}
        self._sources: dict[object, dict[Slot, list[Slot]]] = {}
        self._block = self._steps = 0
        self._initial = algorithm.initial()
        self.turns: list[list[StateWord]] = []
        self.outputs: list[StateWord] = []
        self._note(Place(0, 0), None, self._initial, {})
        interpreted_digest(algorithm, message, self)

    def took(self, block: int, turn: Turn, changes: State) -> None:
        if block != self._block:
            self._block, self._steps = block, 0
        place = Place(block, self._steps - (turn.role == "after"))
        self._steps += turn.role == "step"
        self._note(place, turn, changes, self._sources_of(turn.step, turn.at))

    def gives_output(self) -> None:
        digest = self._algorithm.digest(self._symbols())
        self.outputs += [self._latest[slot] for slot in _slots_behind(digest)]

    def _note(
        self, place: Place, turn: Turn | None, changes: State, sources: dict[Slot, list[Slot]]
    ) -> None:
        words = []
        for slot, word in _by_slot(changes).items():
            origins = [self._latest[each] for each in sources.get(slot, ())]
            words.append(StateWord(place, turn, slot, int(word), word.width, origins))
        self.turns.append(words)
        self._latest |= {word.slot: word for word in words}

    def _sources_of(self, step: Step, at: Context) -> dict[Slot, list[Slot]]:
        """Running a step on symbols shows which words each of its results is made of."""
        key = step, *(int(each) for each in (at.index, at.mode, at.first, at.last))
        if key not in self._sources:
            results = step(self._symbols(), replace(at, block=Word.input(None, at.block.width)))
            self._sources[key] = {
                slot: _slots_behind(word) for slot, word in _by_slot(results).items()
            }
        return self._sources[key]

    def _symbols(self) -> State:
        return {
            group: [Word.input((group, index), word.width) for index, word in enumerate(words)]
            for group, words in self._initial.items()
        }


def _by_slot(state: State) -> dict[Slot, Word]:
    return {(group, i): word for group, words in state.items() for i, word in enumerate(words)}


def _slots_behind(word: Word) -> list[Slot]:
    return [each.detail for each in in_order([word]) if each.op == "input" and each.detail]
