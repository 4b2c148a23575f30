"""A `link` core, which has the link's handshake itself."""

from typing import Any

from migen import If, Module, Mux, Record, Signal

from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.user_core import UserCore
from protocol.link import LAYOUT, VARIANT_BITS


class LinkWires(Module):
    """The core on the link's `pins`, through wires alone unless it asks for a delay or a mode."""

    def __init__(self, user: UserCore):
        pins: Any = Record(LAYOUT, name="link")
        self.pins = pins

        # # #

        self.submodules.user = core = UserModule(user)
        inputs = {name: getattr(pins, name) for name in ("init", "load", "fetch", "eom", "idata")}
        if delay := user.manifest.options["fetch_delay"]:
            left = Signal(max=delay + 1)
            self.sync += If(pins.load, left.eq(delay)).Elif(left != 0, left.eq(left - 1))
            inputs["fetch"] = pins.fetch & (left == 0)
        if user.manifest.modes:
            variant = Signal(VARIANT_BITS)
            self.comb += core.variant.eq(Mux(pins.rst_n, variant, pins.idata))
            self.sync += variant.eq(core.variant)
        core.drive(~pins.rst_n, **inputs)
        self.comb += [getattr(pins, role).eq(port) for role, port in core.outputs.items()]
