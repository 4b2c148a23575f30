"""Liberty's conditions, and how much of the time a cell is in the states that they name."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from boards.power.liberty import Floats
from boards.power.liberty_text import Group

Truths = NDArray[np.bool_]

STATE_GROUPS = ("ff", "latch", "ff_bank", "latch_bank", "statetable")


class CellStates:
    """Every state of a cell: each level of its inputs and of what it holds. Its outputs follow.

    high : For each connected pin, and each cell of the kind: the share of time that it is high.
           Inputs are taken to be independent of each other.
    """

    def __init__(self, cell: Group, high: Mapping[str, Floats]):
        held = [each.name.replace(",", " ").split() for each in cell.all("ff", "latch")]
        functions = {
            name: pin.values["function"]
            for name, pin in cell.pins.items()
            if "function" in pin.values and pin.values["direction"] != "input"
        }
        free = [name for name in cell.pins if name not in functions] + [each[0] for each in held]
        rows = np.arange(1 << len(free))
        self.levels = {name: (rows >> number & 1) == 1 for number, name in enumerate(free)}
        self.levels |= {inverse: ~self.levels[state] for state, inverse in held}
        for supply in cell.all("pg_pin"):
            is_on = "power" in supply.values.get("pg_type", "")
            self.levels[supply.name] = np.full(len(rows), is_on)
        for name, function in functions.items():
            self.levels[name] = self.holds(function)

        # By cell and state.
        self.shares = np.ones((max(map(len, high.values()), default=1), len(rows)))
        for name in free:
            share = np.full(len(self.shares), 0.5)
            # What a register holds is seen at whichever of its outputs is connected.
            for pin, seen in high.items():
                if np.array_equal(self.levels[pin], self.levels[name]):
                    share = np.where(np.isnan(seen), share, seen)
                elif np.array_equal(self.levels[pin], ~self.levels[name]):
                    share = np.where(np.isnan(seen), share, 1 - seen)
            self.shares *= np.where(self.levels[name], share[:, None], 1 - share[:, None])

    def holds(self, condition: str) -> Truths:
        return evaluate(condition, self.levels)

    def share_of(self, groups: Sequence[Group]) -> tuple[list[Floats], Floats]:
        """For each of some alternatives, the share of time that it applies; and the share left.

        One without `when` is for the states that no other names. Those that overlap share.
        """
        # By group and state.
        applies = np.zeros((len(groups), self.shares.shape[1]), bool)
        for row, group in zip(applies, groups):
            if group.when:
                row[:] = self.holds(group.when)
        unnamed = ~applies.any(axis=0)
        for row, group in zip(applies, groups):
            if not group.when:
                row[:] = unnamed
        weights = applies / np.maximum(applies.sum(axis=0), 1)
        return list(weights @ self.shares.T), self.shares @ ~applies.any(axis=0)


def evaluate(expression: str, levels: Mapping[str, Truths]) -> Truths:
    """A `when` or a `function`, for each of some states."""
    return _ConditionReader(expression, levels).either()


class _ConditionReader:
    """A method for each rank of operator, from the loosest: OR, AND, XOR, and NOT."""

    def __init__(self, expression: str, levels: Mapping[str, Truths]):
        self.tokens = [*re.findall(r"[\w\[\]]+|\S", expression), ")"]
        never = np.zeros_like(next(iter(levels.values()), [False]))
        self.levels = {"0": never, "1": ~never, **levels}

    def either(self) -> Truths:
        value = self.both()
        while self.take("|", "+"):
            value = value | self.both()
        return value

    def both(self) -> Truths:
        value = self.differs()
        # Terms that only stand side by side are joined by AND too.
        while self.take("&", "*") or self.tokens[0] not in ("|", "+", ")"):
            value = value & self.differs()
        return value

    def differs(self) -> Truths:
        value = self.term()
        while self.take("^"):
            value = value ^ self.term()
        return value

    def term(self) -> Truths:
        if self.take("!"):
            return ~self.term()
        if self.take("("):
            value = self.either()
            self.take(")")
        else:
            value = self.levels[self.tokens.pop(0)]
        while self.take("'"):
            value = ~value
        return value

    def take(self, *signs: str) -> bool:
        """Whether the next token is one of `signs`. If so, it is used up."""
        found = self.tokens[0] in signs
        if found:
            del self.tokens[0]
        return found
