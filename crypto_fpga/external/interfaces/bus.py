"""The register buses, on which a master plays the manifest's `[steps]`."""

from collections.abc import Collection, Iterator
from typing import Any

from crypto_fpga.external.interfaces.interface import (
    ADAPTED_KEYS,
    PADDING_KEYS,
    Cycles,
    Interface,
    Limit,
    Problems,
    Wired,
    unit_framing,
    whole_words_in_block,
    whole_words_in_output_block,
)
from crypto_fpga.external.roles import ANY_WIDTH, Channels, Role, byte_mask, optional
from crypto_fpga.external.steps import Program, Step, read_program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.framing import Framing
from crypto_fpga.message import Message

_WORD_BITS = (8, 16, 32, 64, 128)


class Bus(Interface):
    adapter = "crypto_fpga.external.adapters.bus:BusPorts"
    keys = {**PADDING_KEYS, **ADAPTED_KEYS, "registers": (dict,), "steps": (dict,)}
    takes_shares = False
    guesses_optional_roles = True
    addresses: tuple[str, ...]
    # Its addresses count bytes, and not words.
    counts_bytes = False

    def signals(self) -> list[Role]:
        raise NotImplementedError

    def data(self, *aliases: str) -> list[Role]:
        writes, reads = self.channels[:2]
        return [Role(name, name == writes, _WORD_BITS, aliases=aliases) for name in (writes, reads)]

    def stride(self, step: Step, word_bits: int) -> int:
        """From one word's address to the next."""
        if step.stride is not None:
            return step.stride
        return word_bits // 8 if self.counts_bytes else 1

    def read_program(self, keys: dict[str, Any], has_modes: bool) -> Program:
        return read_program(keys, has_modes)

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return "bytes" in program.variables

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        """Designers put prefixes and suffixes on a bus's signals, so all of these have an alias."""
        return [role._replace(aliases=role.aliases or (role.name,)) for role in self.signals()]

    def size_problems(self, core: Wired) -> Iterator[str]:
        program, algorithm, word_bits = core.manifest.program, core.algorithm, core.in_bits
        yield from whole_words_in_block(core)
        if "more" in program.phases:
            yield from whole_words_in_output_block(core)
        address = min(self.addresses, key=core.width)
        address_bits = core.width(address)
        moved_bits = {"send": algorithm.block_bits, "read": algorithm.offered_bits}
        for step in program.steps:
            words = -(-moved_bits.get(step.verb, 1) // word_bits)
            end = step.address + (words - 1) * self.stride(step, word_bits)
            if not all(0 <= each < 1 << address_bits for each in (step.address, end)):
                port = core.text(address)
                yield f"`{step.text}` goes beyond the {address_bits} bits of `{port}`."
            if step.verb != "pause" and not 0 <= step.value | step.mask < 1 << word_bits:
                yield f"The value in `{step.text}` does not fit a {word_bits}-bit word."

    def framing(self, core: Wired) -> Framing:
        if core.manifest.program.sends_to_one_register:
            return unit_framing(core, core.in_bits, full_last=True)
        return unit_framing(core, core.algorithm.block_bits)

    def limits(self, core: Wired) -> Iterator[Limit]:
        yield from super().limits(core)
        program, block_bits = core.manifest.program, core.algorithm.output_block_bits
        [read] = (step for step in program.phases["digest"] if step.verb == "read")
        if block_bits and "more" not in program.phases and read.stride != 0:
            yield "output_bits", block_bits, "[steps] has no `more`"


class Secworks(Bus):
    name = "secworks"
    channels = Channels("write_data", "read_data", (), ())
    addresses = ("address",)

    def signals(self) -> list[Role]:
        return [
            Role("cs", True),
            Role("we", True),
            Role("address", True, ANY_WIDTH, aliases=("addr",)),
            *self.data(),
            *optional(False, "error"),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        return _refused(cycles, "error", "address", "cs")


class Wishbone(Bus):
    name = "wishbone"
    channels = Channels("dat_w", "dat_r", ("ack",), ("ack",))
    addresses = ("adr",)

    def signals(self) -> list[Role]:
        return [
            Role("stb", True),
            Role("we", True),
            Role("adr", True, ANY_WIDTH, aliases=("addr",)),
            *self.data("dat", "data"),
            Role("ack", False),
            *optional(True, "cyc"),
            byte_mask("sel", True, "dat_w"),
            *optional(True, "cti", "bte", widths=ANY_WIDTH),
            *optional(False, "err", "stall"),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        yield from _refused(cycles, "err", "adr")
        for cycle, now in enumerate(cycles[1:]):
            # A pipelined slave answers after `stb` has fallen.
            request = "cyc" if "stall" in now and "cyc" in now else "stb"
            if now["ack"] and not now[request] and ("stall" not in now or request == "cyc"):
                yield cycle, f"{{ack}} is high without {{{request}}}."


class Apb(Bus):
    name = "apb"
    channels = Channels("pwdata", "prdata", ("pready",), ("pready",))
    addresses = ("paddr",)
    counts_bytes = True

    def signals(self) -> list[Role]:
        return [
            *(Role(name, True) for name in ("psel", "penable", "pwrite")),
            Role("paddr", True, ANY_WIDTH),
            *self.data(),
            byte_mask("pstrb", True, "pwdata"),
            *optional(True, "pprot", widths=ANY_WIDTH),
            *optional(False, "pready", "pslverr"),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        return _refused(cycles, "pslverr", "paddr", "psel", "penable", "pready")


class AxiLite(Bus):
    name = "axi-lite"
    other_names = ("axi4-lite",)
    channels = Channels("wdata", "rdata", ("bvalid",), ("rvalid",))
    addresses = ("awaddr", "araddr")
    counts_bytes = True

    def signals(self) -> list[Role]:
        return [
            *(Role(name, True, ANY_WIDTH) for name in self.addresses),
            *self.data(),
            *(Role(name, True) for name in ("awvalid", "wvalid", "bready", "arvalid", "rready")),
            *(Role(name, False) for name in ("awready", "wready", "bvalid", "arready", "rvalid")),
            byte_mask("wstrb", True, "wdata"),
            *optional(True, "awprot", "arprot", widths=ANY_WIDTH),
            *optional(False, "bresp", "rresp", widths=(2,)),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        yield from _refused(cycles, "bresp", "awaddr", "bvalid")
        yield from _refused(cycles, "rresp", "araddr", "rvalid")
        for answer, requests in (("b", ("aw", "w")), ("r", ("ar",))):
            # A response may come only after the cycles that took its requests.
            waiting = dict.fromkeys(requests, 0)
            for cycle, now in enumerate(cycles[1:]):
                missing = [channel for channel in requests if waiting[channel] <= 0]
                if now[f"{answer}valid"] and missing:
                    problem = f"is high before {{{missing[0]}ready}} took a request."
                    yield cycle, f"{{{answer}valid}} {problem}"
                for channel in requests:
                    waiting[channel] += now[f"{channel}valid"] & now[f"{channel}ready"]
                    waiting[channel] -= now[f"{answer}valid"] & now[f"{answer}ready"]


def _refused(cycles: Cycles, error: str, address: str, *completes: str) -> Problems:
    for cycle, now in enumerate(cycles[1:]):
        if now.get(error) and all(now.get(role, 1) for role in completes):
            yield cycle, f"{{{error}}} refuses the access to {now[address]:#x}."
