"""Random choices for a master that does all that its specification allows."""

from typing import Any

from migen import If, Module, Mux, Signal

from crypto_fpga.external.roles import CHANCE_BITS

_NOISE_BITS = 32
# Odd, so that each generator goes its own way from the same seed.
_SPREAD = 0x9E3779B9


class Harshness(Module):
    """With `chance` at 0, nothing is ever drawn, and the master is as quick as it can be.

    chance : in   How often the master departs from the quickest way, in 256ths.
    seed   : in   Chooses when.
    is_on  : out  `chance` is not 0.
    """

    def __init__(self) -> None:
        self.chance, self.seed = Signal(CHANCE_BITS), Signal(_NOISE_BITS)
        self.is_on = Signal(name="is_harsh")
        self._generators = 0

        # # #

        self.comb += self.is_on.eq(self.chance != 0)

    def inputs(self) -> dict[str, Signal]:
        return {"harsh_chance": self.chance, "harsh_seed": self.seed}

    def noise(self) -> Signal:
        """New random bits in each cycle, from a xorshift generator of their own."""
        self._generators += 1
        start = self._generators * _SPREAD % (1 << _NOISE_BITS)
        state = Signal(_NOISE_BITS, reset=start, name="noise")
        first, second = (Signal(_NOISE_BITS, name="mixed") for _ in range(2))
        self.comb += [first.eq(state ^ state << 13), second.eq(first ^ first >> 17)]
        self.sync += If(self.is_on, state.eq((second ^ second << 5) + self.seed))
        return state

    def draws(self) -> Signal:
        """High with the `chance`, anew in each cycle."""
        is_drawn = Signal(name="is_drawn")
        self.comb += is_drawn.eq(self.noise()[:CHANCE_BITS] < self.chance)
        return is_drawn

    def delay(self, after: Any) -> Signal:
        """With the `chance`, high from the cycle `after` for up to 256 cycles, mostly for few."""
        noise, left = self.noise(), Signal(9, name="delay_left")
        delays = Signal(name="delays")
        length = Mux(noise[:CHANCE_BITS] < self.chance, (noise[8:16] >> noise[16:20]) + 1, 0)
        self.sync += If(after, left.eq(length)).Elif(delays, left.eq(left - 1))
        self.comb += delays.eq(left != 0)
        return delays
