"""The spots in a core's registers that hold each slot of the model's state from step to step."""

from collections import Counter, defaultdict
from typing import NamedTuple

from crypto_fpga.model.history import History, Slot, StateWord
from host.verify.difference.sightings import CoreSignal, Sightings, SignalSpot, is_telling, pieces

# A slot, and the number of a piece of it.
_Piece = tuple[Slot, int]


class Home(NamedTuple):
    """Where a slot's piece should have come next, and since when that was due.

    is_steady : The slot's piece came here in the step before, too.
    """

    piece: int
    spot: SignalSpot
    since: int
    is_steady: bool


class StateLayout:
    """It shows a word which is computed right and then stored wrong.

    missed    : The words that did not come to their slot's spot.
    misplaced : Those of them that should have. Where most words of a group miss their spots at
                once, the core just keeps them in another way.
    """

    def __init__(self, history: History, seen: Sightings):
        self.missed: dict[StateWord, Home] = {}
        self.misplaced: set[StateWord] = set()
        self._seen = seen
        # Where each slot's latest piece was seen, and when.
        self._spots: dict[_Piece, dict[SignalSpot, int]] = {}
        self._owners: dict[SignalSpot, str] = {}
        self._wandering: set[_Piece] = set()
        for turn in history.turns:
            self._follow(turn)

    def _follow(self, turn: list[StateWord]) -> None:
        homes = {key: self._likeliest(key) for key, spots in self._spots.items() if spots}
        # When each register had all of the turn before.
        settled: dict[CoreSignal, int] = defaultdict(int)
        for key, spot in homes.items():
            settled[spot.signal] = max(settled[spot.signal], self._spots[key][spot])
        kept: Counter[str] = Counter()
        strays: dict[str, list[StateWord]] = defaultdict(list)
        for word in turn:
            group = word.slot[0]
            if word.is_moved and word.sources[0] in self.misplaced:
                self.misplaced.add(word)
            for number, piece in enumerate(pieces(word)):
                if not is_telling(piece):
                    continue
                key = word.slot, number
                home, spots = homes.get(key), self._seen.in_registers(piece)
                self._spots[key] = spots
                if home is None:
                    continue
                if home in spots:
                    kept[group] += 1
                    self._spots[key], self._owners[home] = {home: spots[home]}, group
                    self._wandering.discard(key)
                    continue
                if any((spot.signal, spot.low) == (home.signal, home.low) for spot in spots):
                    # It is there, but turned round or inverted all of a sudden.
                    self.misplaced.add(word)
                strays[group].append(word)
                is_steady = key not in self._wandering
                self.missed.setdefault(word, Home(number, home, settled[home.signal], is_steady))
                self._wandering.add(key)
        for group, words in strays.items():
            if len(words) < kept[group]:
                self.misplaced.update(words)

    def _likeliest(self, key: _Piece) -> SignalSpot:
        """Of the registers that change often, as a state does, the first to get the value."""
        times, group = self._spots[key], key[0][0]
        free = [spot for spot in times if self._owners.get(spot, group) == group] or list(times)
        most = max(len(spot.signal.values) for spot in free)
        busy = [spot for spot in free if 2 * len(spot.signal.values) >= most]
        return min(busy, key=times.__getitem__)
