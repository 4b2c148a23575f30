"""Guessing the register map of a core on a bus, and its steps, from its sources' constants."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from crypto_fpga.hash_function import HashFunction
from host.new_core.constants import Constant, named_constants, uncommented

# What the name of each register ends in, the likeliest first.
_NAMES = {
    "CTRL": ["ctrl|control|cmd|command", "trig(ger)?|start|go"],
    "STATUS": ["status|stat"],
    "BLOCKLEN": ["block_?len(gth)?"],
    "BLOCK": ["block|blk", "msg.?|message", "data(_?in)?|din"],
    "DIGEST": ["digest", "hash|chain", "dout|data_?out|result"],
    "STATE": ["state|lanes?", "mem.?|ram", "data|din"],
}
_FIRST_OR_NEXT = re.compile(r"(?<![a-z])(init|first|next_(bit|cmd))(?![a-z])", re.IGNORECASE)
_MARKS = re.compile(r"^(addr|adr|reg|off)_|_(addr|adr|offset|off|base|reg)$")


class BusWidths(NamedTuple):
    address_bits: int
    word_bits: int


def bus_variants(source: str, algorithm: HashFunction, widths: BusWidths) -> list[dict[str, Any]]:
    """`registers` and `steps` in the common styles: bits of CTRL start the work, and STATUS tells
    when it is done. Where an address is not found, they are drafts with 0 for it.
    """
    constants = named_constants(source)
    found = _addresses(constants, widths)
    # A core that can begin a message by itself has a command for the blocks after the first.
    knows_first = _FIRST_OR_NEXT.search(uncommented(source))
    has_modes = any("mode" in each.name.lower() for each in constants)
    styles = [_own_state(found, has_modes), _callers_state(found, algorithm, widths.word_bits)]
    is_whole = {"BLOCK", "DIGEST"} <= found.keys()
    if found.keys() & {"STATE", "DIGEST"} and not (knows_first and is_whole):
        styles.reverse()
    variants = []
    for steps in filter(None, chain(*zip_longest(*styles))):
        used = re.findall(r"[A-Z]{2,}", " ".join(steps.values()))
        # One register often starts the work when written, and tells of it when read.
        addresses = {"STATUS": found.get("CTRL", 0)} | found
        registers = {name: addresses.get(name, 0) for name in _NAMES if name in used}
        variants.append({"registers": registers, "steps": steps})
    return variants


def _addresses(constants: list[Constant], widths: BusWidths) -> dict[str, int]:
    ranked = []
    for number, (name, value, _) in enumerate(constants):
        bare = _MARKS.sub("", name.lower())
        is_unmarked = bare == name.lower()
        for register, patterns in _NAMES.items():
            for rank, pattern in enumerate(patterns):
                if re.search(rf"(^|_)({pattern})_?0*$", bare) and not value >> widths.address_bits:
                    doubt = (is_unmarked, rank, bare.count("_"), number)
                    ranked.append((doubt, register, value))
    return {register: value for _, register, value in sorted(ranked, reverse=True)}


def _own_state(found: dict[str, int], has_modes: bool) -> Iterator[dict[str, str]]:
    done = "wait STATUS 1 0; wait STATUS 1"
    if "BLOCKLEN" in found:
        send = "send BLOCK; write BLOCKLEN bytes; wait STATUS 1"
        yield {
            "start": "write CTRL 1",
            "block": f"{send}; write CTRL 2; pause 1",
            "last": f"{send}; write CTRL 4; {done}",
            "digest": "read DIGEST",
        }
        return
    with_mode = " | mode << 2"
    for mode in (with_mode, "") if has_modes else ("", with_mode):
        yield {
            "first": f"send BLOCK; write CTRL 1{mode}",
            "block": f"send BLOCK; wait STATUS 1; write CTRL 2{mode}",
            "finish": done,
            "digest": "read DIGEST",
        }
        # For a core that reads its block while it works, or takes no write meanwhile.
        yield {
            "first": f"send BLOCK; write CTRL 1{mode}; {done}",
            "block": f"send BLOCK; write CTRL 2{mode}; {done}",
            "digest": "read DIGEST",
        }


def _callers_state(
    found: dict[str, int], algorithm: HashFunction, word_bits: int
) -> Iterator[dict[str, str]]:
    """A bare permutation or compression function, which works on the state in its registers."""
    # STATUS is zero when idle, or bit 0 says ready, or bit 1 says done.
    waits = [f"wait STATUS {(1 << min(word_bits, 8)) - 1:#x} 0", "wait STATUS 1", "wait STATUS 2"]
    if found.get("STATUS", found.get("CTRL")) != found.get("CTRL"):
        waits[0], waits[1] = waits[1], waits[0]
    for wait in waits:
        run = f"write CTRL 1; {wait}"
        if algorithm.sponge_state():
            result, part = ("DIGEST", "state") if "DIGEST" in found else ("STATE", "rate")
            again = f"read {part} {result}; send {part} STATE; {run}"
            steps = {
                "first": f"send state STATE; {run}",
                "block": again,
                "digest": f"read {result}",
            }
            more = run if result == "STATE" else again
            yield steps | ({"more": more} if algorithm.output_block_bits else {})
        elif algorithm.initial_chain():
            kept = "DIGEST" if "DIGEST" in found else "STATE"
            yield {
                "start": f"send state {kept}",
                "block": f"send BLOCK; {run}",
                "digest": f"read {kept}",
            }
