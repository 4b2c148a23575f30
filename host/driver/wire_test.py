"""Naming bad link wires, from what the crypto FPGA mirrors during reset (`protocol.link.MIRROR`).

Random patterns go out, and a wire's values in all of them make one integer. Faults are added to a
model of the link, the most telling first, until it predicts what came back.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from host.driver.device import Device
from protocol.link import CONDUCTORS, MIRROR

_PATTERNS = 128
_ALWAYS = (1 << _PATTERNS) - 1
_RESET = "rst_n"
_DRIVEN = [name for name, each in CONDUCTORS.items() if each.wire.to_core]
_SENSED = [name for name, each in CONDUCTORS.items() if not each.wire.to_core]

Levels = dict[str, int]


@dataclass(frozen=True)
class WireFault:
    """`kind` is `low`, `high`, `swapped`, or a short in which `low wins` or `high wins`."""

    kind: str
    wires: tuple[str, ...]

    def __str__(self) -> str:
        states = {"low": "is stuck low or open", "high": "is stuck high", "swapped": "are swapped"}
        return f"{' and '.join(self.wires)} {states.get(self.kind, 'are shorted')}"

    def apply(self, levels: Levels) -> Levels:
        if self.wires[0] not in levels:
            return levels
        first, last = levels[self.wires[0]], levels[self.wires[-1]]
        changed = {
            "low": [0],
            "high": [_ALWAYS],
            "swapped": [last, first],
            "low wins": [first & last] * 2,
            "high wins": [first | last] * 2,
        }[self.kind]
        return levels | dict(zip(self.wires, changed))


@dataclass(frozen=True)
class WireReport:
    """`faults` explain all that was seen, unless some outputs are left `unexplained`.

    is_dead : No wire from the crypto FPGA ever changed.
    """

    tested: int
    faults: Sequence[WireFault] = ()
    unexplained: Sequence[str] = ()
    is_dead: bool = False


def check_wires(device: Device, has_busy: bool, descriptor_is_intact: bool) -> WireReport:
    """Some swaps look alike in `idata` and in `odata`. Only the latter garble the descriptor."""
    generator = random.Random(1)
    sent = {name: generator.getrandbits(_PATTERNS) for name in _DRIVEN}
    # Mostly in reset. The rest shows whether `rst_n` itself is in order.
    sent[_RESET] &= generator.getrandbits(_PATTERNS)
    answers = device.probe(_transpose(list(sent.values()), _PATTERNS))
    seen = dict(zip(_SENSED, _transpose(answers, len(_SENSED))))
    if not has_busy:
        del seen["busy"]
    tested = len(sent) + len(seen)

    if all(level in (0, _ALWAYS) for level in seen.values()):
        if descriptor_is_intact:
            return WireReport(tested, [WireFault("high", (_RESET,))])
        return WireReport(tested, is_dead=True)
    stuck_in_reset = WireFault("low", (_RESET,))
    if not any(_errors(sent, seen, [stuck_in_reset]).values()):
        return WireReport(tested, [stuck_in_reset])

    def misfit(faults: list[WireFault]) -> int:
        return sum(each.bit_count() for each in _errors(sent, seen, faults).values())

    groups = [_DRIVEN, list(seen)] if descriptor_is_intact else [list(seen), _DRIVEN]
    candidates = [fault for group in groups for fault in _possible_faults(group)]
    faults: list[WireFault] = []
    while misfit(faults):
        best = min(candidates, key=lambda fault: misfit([*faults, fault]))
        # A true fault explains many patterns. Anything less would only be fitting noise.
        if misfit([*faults, best]) > misfit(faults) - _PATTERNS // 8:
            wrong = [name for name, bits in _errors(sent, seen, []).items() if bits]
            return WireReport(tested, unexplained=wrong)
        faults.append(best)
        candidates = [each for each in candidates if not set(each.wires) & set(best.wires)]
    return WireReport(tested, faults)


def _possible_faults(wires: Sequence[str]) -> Iterator[WireFault]:
    # Out of reset nothing is predicted, so a fault that held `rst_n` high would explain anything.
    others = [wire for wire in wires if wire != _RESET]
    yield from (WireFault(kind, (wire,)) for wire in others for kind in ("low", "high"))
    yield from (WireFault("swapped", pair) for pair in combinations(wires, 2))
    for pair in combinations(others, 2):
        yield from (WireFault(kind, pair) for kind in ("low wins", "high wins"))


def _errors(sent: Levels, seen: Levels, faults: Sequence[WireFault]) -> Levels:
    """For each sensed wire, the patterns in which a link with these faults would differ."""
    for fault in faults:
        sent = fault.apply(sent)
    predicted = {name: sent[first] ^ sent[second] for name, (first, second) in MIRROR.items()}
    for fault in faults:
        predicted = fault.apply(predicted)
    return {name: (level ^ predicted[name]) & ~sent[_RESET] for name, level in seen.items()}


def _transpose(rows: Sequence[int], width: int) -> list[int]:
    return [sum((row >> bit & 1) << at for at, row in enumerate(rows)) for bit in range(width)]
