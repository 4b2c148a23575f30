"""A bare permutation or compression function, with the caller that keeps its state."""

from typing import Any

from migen import Cat, If, Mux, Signal

from crypto_fpga.core import Core
from crypto_fpga.external.adapters.module import UserModule, reordered
from crypto_fpga.external.interfaces.chained import initial_state
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.gateware.verilog import Design
from protocol.link import WORD_BITS


class ChainedCore(Core):
    """A `permutation` or `compression` core under the contract of the platform's own cores.

    restart  : in   The next message follows without a reset.
    commands : out  The core gets a block.

    The core's output feeds its input, so the caller needs no register for the state, and starts
    the core in the cycle in which it is ready. With `hold_block` it has one.
    """

    counts: dict[str, Signal] = {}

    def __init__(self, user: UserCore, bare: Design | None = None):
        algorithm = user.algorithm
        super().__init__(algorithm.block_bits, -(-algorithm.offered_bits // WORD_BITS) * WORD_BITS)
        self.restart, self.commands = Signal(name="restart"), Signal(name="commands")

        # # #

        [lane] = self.lanes
        self.submodules.user = core = UserModule(user, bare)
        port, first_state = core.port, initial_state(algorithm)
        initial, size = int.from_bytes(first_state), 8 * len(first_state)
        starts, works, finishes, is_free, started, ended, squeezes, wants_more = (
            Signal(name=name)
            for name in (
                *("starts", "works", "finishes", "is_free"),
                *("started", "ended", "squeezes", "wants_more"),
            )
        )
        result, state = Signal(size, name="result"), Signal(size, name="state")
        ready: Any = port.get("ready", ~port["busy"] if "busy" in port else 1)
        self.comb += [
            result.eq(reordered(port[user.channels.digest], user.swaps[1])),
            finishes.eq(works & port.get("done", ready)),
            self.commands.eq(lane.valid & is_free & ~ended),
            squeezes.eq(wants_more & is_free),
            starts.eq(self.commands | squeezes),
            self.busy.eq(starts | wants_more | (works & ~finishes)),
            core.variant.eq(lane.variant),
        ]
        if user.manifest.options["hold_block"]:
            # The core's inputs stand until it has finished with them.
            kept, holding = Signal(size, name="kept"), Signal(name="holding")
            self.sync += [If(finishes, kept.eq(result)), If(starts, holding.eq(self.commands))]
            self.comb += [
                is_free.eq(~works & ready & ~lane.init),
                lane.ready.eq(finishes & holding),
                state.eq(Mux(works, result, kept)),
            ]
            has_block = self.commands | (works & holding)
            before, moves = Mux(has_block & lane.first, initial, kept), finishes
        else:
            self.comb += [
                is_free.eq((~works | finishes) & ready & ~lane.init),
                lane.ready.eq(is_free & ~ended),
                state.eq(result),
            ]
            has_block = ~ended
            before, moves = Mux(started, result, initial), starts

        given = Signal(size, name="given")
        if "state_in" in port:
            self.comb += given.eq(before ^ Mux(has_block, lane.data, 0) << size - len(lane.data))
            inputs = {"state_in": reordered(given, user.swaps[0])}
        else:
            self.comb += given.eq(before)
            inputs = {
                "chain_in": reordered(given, user.swaps[1]),
                "block": reordered(lane.data, user.swaps[0]),
            }
        core.drive(lane.init, moves, start=starts, **inputs)

        has_output = Signal(name="has_output")
        self.comb += has_output.eq(ended & (~works | finishes) & ~lane.init)
        self.sync += [
            works.eq((starts | (works & ~finishes)) & ~lane.init),
            If(self.commands, started.eq(1), ended.eq(lane.last)),
        ]
        self._add_output(user, state, has_output, squeezes, wants_more)
        self.sync += If(lane.init | self.restart, started.eq(0), ended.eq(0))

    def _add_output(
        self,
        user: UserCore,
        state: Signal,
        has_output: Signal,
        squeezes: Signal,
        wants_more: Signal,
    ) -> None:
        """The output is the start of the state. A sponge squeezes for what its rate cannot hold."""
        algorithm, [lane] = user.algorithm, self.lanes
        bits, is_over = algorithm.offered_bits, lane.init | self.restart
        output: Any = state
        if algorithm.output_block_bits:
            asked = Signal(name="asked")
            is_taken = lane.digest_valid & lane.digest_ready
            self.sync += asked.eq((is_taken | (asked & ~squeezes)) & ~is_over)
            self.comb += wants_more.eq(asked)
        elif user.has("state_in") and bits > algorithm.block_bits:
            rate, further = state[-algorithm.block_bits :], (bits - 1) // algorithm.block_bits
            count = Signal(max=further + 1, name="squeezed")
            earlier = Signal(further * len(rate), name="earlier")
            self.comb += wants_more.eq(has_output & (count != further))
            self.sync += [
                If(squeezes, count.eq(count + 1), earlier.eq(Cat(rate, earlier))),
                If(is_over, count.eq(0)),
            ]
            output = Cat(rate, earlier)
        self.comb += [
            lane.digest.eq(output[-bits:] << len(lane.digest) - bits),
            lane.digest_valid.eq(has_output & ~wants_more),
        ]
