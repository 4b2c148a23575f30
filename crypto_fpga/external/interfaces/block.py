"""`block`: the core takes a whole block at once, and shows its digest."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from crypto_fpga.external.framings import LaneFraming, UserFraming
from crypto_fpga.external.interfaces.interface import (
    ADAPTED_KEYS,
    FINISH,
    LAST,
    LENGTH,
    PADDING_KEYS,
    READY,
    START,
    VALID,
    Cycles,
    Interface,
    Limit,
    Problems,
    Wired,
    unit_framing,
    unit_keys,
    whole_words_in_output_block,
)
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import (
    ANY_WIDTH,
    LENGTH_ROLES,
    MAX_PORT_BITS,
    Channels,
    Role,
    count_role,
    optional,
)
from crypto_fpga.external.steps import Program, is_pulse, read_port_program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from protocol.link import LENGTH_BITS

_COMMANDS = ("start", "init", "next", "update", "finish", "more")
_COUNTS = {"block_bytes", "block_bits"}


class Block(Interface):
    name = "block"
    channels = Channels("block", "digest", ("ready", "busy"), ("digest_valid", "ready", "busy"))
    adapter = "crypto_fpga.external.adapters.block:BlockPorts"
    core_adapter = "crypto_fpga.external.adapters.block:BlockCore"
    keys = {"hold_block": (bool,), "steps": (dict,), **PADDING_KEYS, **ADAPTED_KEYS}
    has_one_width = False
    port_words = {
        "block": [".*"],
        "digest": ["digest|hash", ".*"],
        "digest_valid": [f"{VALID}|done"],
        "ready": [f"{READY}|idle"],
        "block_bytes": [f"block_?({LENGTH})|bytes?"],
        "length": [LENGTH],
        "first": ["first"],
        "last": [LAST],
        "finish": [FINISH],
        "start": [f"{START}|load|{VALID}", "en|enable"],
    }
    or_else = {"length": "length_bytes", "block_bytes": "block_bits"}
    guesses_optional_roles = True

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        return {"hold_block": keys.get("hold_block", False)}

    def read_program(self, keys: dict[str, Any], has_modes: bool) -> Program:
        return read_port_program(keys, ("start", "block", "finish"))

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return not _COUNTS.isdisjoint(ports)

    def is_bare(self, pads: bool) -> bool:
        return pads

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        narrowest = 8 if algorithm.output_block_bits else algorithm.digest_bits
        return [
            Role("block", True, (algorithm.block_bits,)),
            *optional(True, "start", "init", "next", "update", "finish", "first", "last", "more"),
            count_role("block_bytes", 8),
            count_role("block_bits", 1),
            *optional(True, "length_bytes", widths=ANY_WIDTH),
            *optional(True, "length", widths=range(1, 2 * LENGTH_BITS + 1)),
            Role("digest", False, range(narrowest, MAX_PORT_BITS + 1, 8)),
            *optional(False, "ready", "busy", "digest_valid"),
        ]

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        if not (has & {"start", "update"} or has >= {"init", "next"}):
            yield "Expected the input `start`, or `init` and `next`, or `update`."
        if not has & {"ready", "busy"}:
            yield "Expected the output `ready` or `busy`."
        if manifest.pads and not has & {*_COUNTS, *LENGTH_ROLES}:
            yield "A core that pads needs `block_bytes`, `block_bits`, `length` or `length_bytes`."
        if not manifest.pads and has & _COUNTS:
            yield "A core that is told the size of its last block pads. Add `pads = true`."
        if not manifest.pads and has & {*LENGTH_ROLES} and not algorithm.needs_length:
            yield (
                f"{algorithm.name} needs no `length` if the host pads. Tie it in [constants], or "
                "add `pads = true`."
            )

    def size_problems(self, core: Wired) -> Iterator[str]:
        yield from super().size_problems(core)
        if core.has("more"):
            yield from whole_words_in_output_block(core, at_once=True)

    def framing(self, core: Wired) -> UserFraming:
        algorithm, bits = core.algorithm, core.algorithm.block_bits
        if core.manifest.is_bare:
            return unit_framing(core, bits)
        return LaneFraming(algorithm, algorithm.needs_length, **unit_keys(core, bits, bits))

    def limits(self, core: Wired) -> Iterator[Limit]:
        yield from super().limits(core)
        if core.algorithm.output_block_bits and not core.has("more"):
            most = min(core.out_bits, core.algorithm.output_block_bits)
            yield "output_bits", most, "the core has no input `more`"

    def needs_reset(self, core: Wired) -> bool:
        return True

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        commands = [*_COMMANDS, *filter(is_pulse, core.wiring.inputs)]
        for cycle, (before, now) in enumerate(pairwise(cycles)):
            stays_valid = before.get("digest_valid") and now["digest_valid"]
            has_changed = before["digest"] != now["digest"]
            if stays_valid and has_changed and not any(map(before.get, commands)):
                yield cycle, "{digest} changed while {digest_valid} was high."

    def may_be(self, role: Role, width: int, data_bits: int | None) -> bool:
        if role.name == "block":
            return width in role.widths or width > 128
        if role.name == "block_bytes":
            return 1 < width <= 11
        return width >= 32 if role.name == "digest" else width in role.widths

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        return [{}, {"hold_block": True}, *([{"pads": True}] if "length" in ports else [])]
