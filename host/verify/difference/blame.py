"""Telling the words that a core got wrong from those that it merely never shows.

No core holds every word of the model: one does two rounds in a cycle, another adds the block on
the way into a round, or stops its schedule early. So the search starts at the digest and goes
back through missing words only. The earliest that it reaches is where the core left the model.
"""

from collections import Counter, defaultdict

from crypto_fpga.model.history import History, Place, StateWord
from host.verify.difference.layout import StateLayout
from host.verify.difference.sightings import CoreSignal, Sightings, pieces

# A wrong bit may be masked for a step or two. A word from which so many right ones follow in a
# row was right itself.
_PROVING_RUN = 5


class Blame:
    """`culprits` are the words of the first turn that went wrong, if it can be told."""

    def __init__(self, history: History, signals: list[CoreSignal]):
        self._history = history
        self._words = [word for turn in history.turns for word in turn]
        self._seen = seen = Sightings(self._words, signals)
        self._registers: dict[str, Counter[CoreSignal]] = defaultdict(Counter)
        for word in self._words:
            if seen.is_found(word):
                spots = [spot for piece in pieces(word) for spot in seen.in_registers(piece)]
                self._registers[word.slot[0]].update({spot.signal for spot in spots})
        # The steps whose own results, or some of them, the core is seen to compute.
        self.shown = {
            word.place
            for word in self._words
            if _is_step_result(word) and not word.is_moved and seen.is_found(word)
            if word.sources
        }
        self._signals = signals
        layout = StateLayout(history, seen)
        self.homes, self._misplaced = layout.missed, layout.misplaced
        wrong = self._wrong_words()
        self.culprits = self._first_turn(wrong)
        # Where the core has none of the initial state, it just has no register for it.
        is_held = any(map(seen.is_found, history.turns[0]))
        self.wrong_initial = [word for word in wrong if word.turn is None and is_held]

    @property
    def ends_right(self) -> bool:
        return all(map(self._seen.is_found, self._history.outputs))

    def register_of(self, word: StateWord) -> CoreSignal:
        if word in self.homes:
            return self.homes[word].spot.signal
        held = self._registers[word.slot[0]]
        if self.shown:
            return max(held, key=lambda signal: (held[signal], len(signal.values)))
        # All that was found may be the block, in a buffer. The state changes far more often.
        registers = [signal for signal in self._signals if signal.is_register]
        return max(registers, key=lambda signal: len(signal.values) * signal.width)

    def steps_unseen(self, place: Place) -> int:
        """So many steps in a row were hidden before, as in a core that does several in a cycle."""
        steps = sorted({word.place for word in self._words if word.place < place})
        shown = [index for index, each in enumerate(steps) if each in self.shown][-4:]
        return min((after - before - 1 for before, after in zip(shown, shown[1:])), default=0)

    def _wrong_words(self) -> list[StateWord]:
        seen, wrong = self._seen, []
        reached, runs = set(self._history.outputs), dict.fromkeys(self._words, 0)
        for word in reversed(self._words):
            is_absent = seen.is_missing(word) or word in self._misplaced
            run = runs[word]
            if word in reached and is_absent and run < _PROVING_RUN:
                reached.update(word.sources)
                if self._registers[word.slot[0]]:
                    wrong.append(word)
            if not word.is_moved:
                run = min(run + seen.is_found(word) - seen.is_missing(word), 2 * _PROVING_RUN)
            for source in word.sources:
                runs[source] = max(runs[source], run)
        return wrong[::-1]

    def _first_turn(self, wrong: list[StateWord]) -> list[StateWord]:
        words = [word for word in wrong if word.place == wrong[0].place]
        # What comes before a step, such as adding the block, often has no register of its own.
        if not any(word in self._misplaced for word in words if not _is_step_result(word)):
            words = [word for word in words if _is_step_result(word)] or words
        return [word for word in words if word.turn is words[0].turn]


def _is_step_result(word: StateWord) -> bool:
    return word.turn is not None and word.turn.role != "before"
