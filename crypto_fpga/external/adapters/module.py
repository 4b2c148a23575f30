"""A user's top module, with a signal for each role."""

import re
from functools import reduce
from operator import xor
from typing import Any

from migen import Cat, ClockSignal, Constant, If, Instance, Module, Mux, Signal

from crypto_fpga.external.masking import RANDOM
from crypto_fpga.external.steps import is_pulse
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.external.wiring import RoleWire
from crypto_fpga.gateware.masks import Masks
from crypto_fpga.gateware.verilog import Design
from protocol.link import VARIANT_BITS


class UserModule(Module):
    """The user's top module, or in its place `bare`, a design whose ports are the roles.

    port    : A signal for each role that the core has, but the clock.
    pins    : A signal for each of its own ports, but the clock. Empty with `bare`.
    variant : in  0 for the core's algorithm. See `drive`.
    masks   : For a masked core, once it is driven. Its digest in `port` is the plain one.
    """

    masks: Masks | None = None

    def __init__(self, user: UserCore, bare: Design | None = None):
        wiring = user.wiring
        widths = {role: wire.width for role, wire in wiring.wires.items() if role != "clk"}
        if wiring.mode_bits:
            widths["mode"] = wiring.mode_bits
        self.port = {role: Signal(bits, name=f"core_{role}") for role, bits in widths.items()}
        self.inputs = {role: at for role, at in self.port.items() if role not in wiring.outputs}
        self.outputs = {role: self.port[role] for role in wiring.outputs}
        self.pins: dict[str, Signal] = {}
        self.variant = Signal(VARIANT_BITS, name="variant")
        self._user = user

        # # #

        if bare:
            self._add_instance(bare.top, {}, {"clk": ClockSignal()} | self.inputs, self.outputs)
        else:
            self._add_wires()
        if others := [self.outputs[role] for role in user.manifest.masking.output_roles]:
            first = self.outputs[user.channels.digest]
            plain = self.port[user.channels.digest] = Signal(len(first), name="unmasked")
            self.comb += plain.eq(reduce(xor, others, first))

    def drive(self, reset: Any, moves: Any = 0, is_shared: Any = 1, **values: Any) -> None:
        """Connect those of the roles that the core has. `reset` is active high.

        For a core with input shares, `moves` says that it is done with the word on offer, and
        `is_shared` that this word is to be masked.
        """
        values |= self._masked(values, moves, is_shared)
        values |= {"rst": reset, "rst_n": ~reset}
        if "mode" in self.inputs:
            # The host only ever picks the first. With the others in reach, synthesis keeps them.
            modes = self._user.manifest.modes[: 1 << VARIANT_BITS]
            values["mode"] = modes[0]
            for number, mode in enumerate(modes[1:], 1):
                values["mode"] = Mux(self.variant == number, mode, values["mode"])
        self.comb += [self.inputs[role].eq(values[role]) for role in values if role in self.inputs]

    def _masked(self, values: dict[str, Any], moves: Any, is_shared: Any) -> dict[str, Any]:
        user = self._user
        roles, message = user.manifest.masking.input_roles, user.channels.message
        fresh_bits = user.width(RANDOM) if user.has(RANDOM) else 0
        if not (roles or fresh_bits):
            return {}
        width = user.width(message)
        self.submodules.masks = masks = Masks(fresh_bits, len(roles) * width)
        self.comb += masks.moves.eq(moves)
        shares = zip(roles, map(masks.wire, masks.of_word.split(width)))
        masked = {role: Mux(is_shared, share, 0) for role, share in shares}
        if roles:
            masked[message] = reduce(xor, [self.inputs[role] for role in roles], values[message])
        return masked | ({RANDOM: masks.wire(masks.fresh)} if fresh_bits else {})

    def _add_wires(self) -> None:
        hdl, wiring = self._user.hdl, self._user.wiring
        clocks = {wire.pieces[0].port: ClockSignal() for wire in wiring.inputs["clk"]}
        # Named after the ports, so that a waveform or a critical path shows the user's names.
        self.pins = {
            port: Signal(bits, name="user_" + re.sub(r"\W", "_", port))
            for port, bits in self._user.pins.items()
        }
        inputs = {port: self.pins[port] for port in hdl.inputs if port not in clocks}
        wires = [(role, w) for role, each in wiring.inputs.items() for w in each if role != "clk"]
        # The pulse of a step wins over a role that shares its port.
        wires.sort(key=lambda pair: is_pulse(pair[0]))
        whole = {wire.text for _, wire in wires}
        # Later statements win, so a constant is what a port has where and when no role drives it.
        self.comb += [
            pin.eq(Constant(wiring.constants.get(port, 0), len(pin)))
            for port, pin in inputs.items()
            if port not in whole
        ]
        for role, wire in wires:
            level = ~self.port[role] if wire.is_inverted else self.port[role]
            if wire.value is None:
                self.comb += self._bits(wire).eq(level)
            else:
                value = self.port["mode"] if wire.value == "mode" else wire.value
                self.comb += If(level, self._bits(wire).eq(value))
        for role, wire in wiring.outputs.items():
            level = self._bits(wire) if wire.pieces else 1
            if wire.value is not None:
                level = level == wire.value
            self.comb += self.port[role].eq(~level if wire.is_inverted else level)
        outputs = {port: self.pins[port] for port in hdl.outputs}
        self._add_instance(hdl.top, hdl.parameters, clocks | inputs, outputs)

    def _bits(self, wire: RoleWire) -> Any:
        pins = self.pins
        pieces = [
            pins[port] if width == len(pins[port]) else pins[port][low : low + width]
            for port, low, width in reversed(wire.pieces)
        ]
        return pieces[0] if len(pieces) == 1 else Cat(*pieces)

    def _add_instance(
        self, top: str, parameters: dict[str, str], inputs: dict[str, Any], outputs: dict[str, Any]
    ) -> None:
        # The names are escaped, since a port may be called by a keyword of SystemVerilog.
        self.specials += Instance(
            f"\\{top} ",
            *(
                Instance.Parameter(name, Instance.PreformattedParam(literal))
                for name, literal in parameters.items()
            ),
            *(Instance.Input(f"\\{port} ", value) for port, value in inputs.items()),
            *(Instance.Output(f"\\{port} ", value) for port, value in outputs.items()),
            name="user",
        )


def reordered(value: Signal, group: int, unit_bits: int = 8) -> Any:
    """`value` with each `group` of its units in reverse order. Doing it twice undoes it."""
    if group == 1:
        return value
    count = len(value) // unit_bits
    order = (start + offset for start in range(0, count, group) for offset in range(group)[::-1])
    return Cat(value[unit_bits * index : unit_bits * (index + 1)] for index in order)


def lengths(length: Any, output_bytes: Any) -> dict[str, Any]:
    """The roles that tell a core the lengths of its message and of its output."""
    return {
        "length": length,
        "length_bytes": (length + 7) >> 3,
        "output_bits": output_bytes << 3,
        "output_bytes": output_bytes,
    }
