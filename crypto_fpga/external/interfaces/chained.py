"""`permutation` and `compression`: the bare function, whose caller keeps the state."""

from collections.abc import Iterator
from typing import Any

from crypto_fpga.external.framings import LaneFraming, UserFraming
from crypto_fpga.external.interfaces.interface import (
    READY,
    START,
    VALID,
    Interface,
    Wired,
    unit_keys,
)
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import WHOLE_BYTES, Channels, Role, optional
from crypto_fpga.hash_function import HashFunction

_HANDSHAKE = [Role("start", True), *optional(False, "ready", "busy", "done")]
_HANDSHAKE_WORDS = {
    "done": [f"done|{VALID}|finish(ed)?|complete"],
    "ready": [f"{READY}|idle"],
    "start": [f"{START}|load|{VALID}", "run|en|enable"],
}
_WAITS = ("ready", "busy", "done"), ("done", "ready", "busy")


class Chained(Interface):
    adapter = "crypto_fpga.external.adapters.block:BlockPorts"
    core_adapter = "crypto_fpga.external.adapters.chained:ChainedCore"
    keys = {"hold_block": (bool,), "reset_between": (bool,), "stalls": (bool,)}
    has_one_width = False
    guesses_optional_roles = True

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        return {"hold_block": keys.get("hold_block", False)}

    def is_bare(self, pads: bool) -> bool:
        return False

    def restores_state(self, manifest: Manifest) -> bool:
        return True

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        if not has & {"ready", "busy", "done"}:
            yield "Expected the output `ready`, `busy` or `done`."

    def framing(self, core: Wired) -> UserFraming:
        bits = core.algorithm.block_bits
        return LaneFraming(core.algorithm, False, **unit_keys(core, bits, bits))

    def needs_reset(self, core: Wired) -> bool:
        return False

    def may_be(self, role: Role, width: int, data_bits: int | None) -> bool:
        return width in role.widths and role.widths is not WHOLE_BYTES

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = [{}]
        if "busy" in ports and "done" in ports:
            # Many cores have a state of their own for `done`, in which they take no `start`.
            others = {role: port for role, port in ports.items() if role not in ("busy", "done")}
            rests = f"{{{ports['busy']}, {ports['done']}}} = 0"
            found.append({"ports": others | {"ready": rests}})
        return [*found, {"hold_block": True}]


class PermutationInterface(Chained):
    name = "permutation"
    channels = Channels("state_in", "state_out", *_WAITS)
    byte_order = "little"
    port_words = {"state_in": ["state|s", ".*"], "state_out": ["state|s", ".*"], **_HANDSHAKE_WORDS}

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        state = algorithm.sponge_state()
        widths = (8 * len(state),) if state else WHOLE_BYTES
        return [Role("state_in", True, widths), Role("state_out", False, widths), *_HANDSHAKE]

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        if not algorithm.sponge_state():
            yield f"{algorithm.name} is no plain sponge: it has no `sponge_state`."
        yield from super().unmet_needs(manifest, algorithm, has)


class CompressionInterface(Chained):
    name = "compression"
    channels = Channels("block", "chain_out", *_WAITS)
    port_words = {
        "block": ["block|msg|message|m|w|data", ".*"],
        "chain_in": [".*"],
        "chain_out": [".*"],
        **_HANDSHAKE_WORDS,
    }

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        chain = algorithm.initial_chain()
        widths = (8 * len(chain),) if chain else WHOLE_BYTES
        return [
            Role("chain_in", True, widths),
            Role("block", True, (algorithm.block_bits,)),
            Role("chain_out", False, widths),
            *_HANDSHAKE,
        ]

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        if not algorithm.initial_chain():
            yield f"{algorithm.name} is no plain Merkle-Damgård hash: it has no `initial_chain`."
        yield from super().unmet_needs(manifest, algorithm, has)


def initial_state(algorithm: HashFunction) -> bytes:
    """What a caller that keeps the state starts from. Empty if the algorithm has no such form."""
    return algorithm.sponge_state() or algorithm.initial_chain() or b""
