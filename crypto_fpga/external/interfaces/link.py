"""`link`: the core has the SASEBO-GII ports itself."""

from typing import Any

from crypto_fpga.external.framings import UserFraming
from crypto_fpga.external.interfaces.interface import Interface, Wired
from crypto_fpga.external.keys import bounded
from crypto_fpga.external.roles import Channels, Role
from crypto_fpga.hash_function import HashFunction
from protocol.link import WIRES

MAX_FETCH_DELAY = 10_000


class OwnLink(Interface):
    name = "link"
    channels = Channels("idata", "odata", ("ack",), ("ack",))
    keys = {"length": (bool,), "fetch_delay": (int,)}
    takes_shares = False
    has_own_link = True
    port_words = {"idata": ["i_?data|din"], "odata": ["o_?data|dout"]}

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        delay = bounded(keys, "fetch_delay", MAX_FETCH_DELAY) or 0
        return {"length": keys.get("length"), "fetch_delay": delay}

    def is_bare(self, pads: bool) -> bool:
        return False

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        return [
            Role(wire.name, wire.to_core, (wire.width,), wire.name in ("eom", "busy"))
            for wire in WIRES
            if wire.name != "rst_n"
        ]

    def framing(self, core: Wired) -> UserFraming:
        length = core.manifest.options["length"]
        sends_length = core.algorithm.needs_length if length is None else length
        limits = tuple(self.limits(core))
        return UserFraming(core.algorithm, sends_length, *core.swaps, limits=limits)

    def reordered_bits(self, core: Wired) -> tuple[int, int]:
        """The link can carry words wider than itself, since nothing else shares its stream."""
        return core.algorithm.block_bits, core.algorithm.offered_bits

    def needs_reset(self, core: Wired) -> bool:
        return True

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        return [{}, {"length": True}, {"length": False}, {"fetch_delay": 200}]
