"""The register buses, on which a master plays the manifest's `[steps]`."""

from collections import deque
from collections.abc import Collection, Iterator
from typing import Any

from crypto_fpga.external.framings import UserFraming
from crypto_fpga.external.interfaces.chained import initial_state
from crypto_fpga.external.interfaces.interface import (
    ADAPTED_KEYS,
    PADDING_KEYS,
    Cycles,
    Interface,
    Limit,
    Problems,
    Wired,
    held,
    unit_framing,
    whole_words_in_block,
    whole_words_in_output_block,
)
from crypto_fpga.external.keys import bounded
from crypto_fpga.external.roles import ANY_WIDTH, Channels, Role, byte_mask, optional
from crypto_fpga.external.steps import Program, Step, read_bus_program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message

MAX_READ_DELAY = 8

_WORD_BITS = (8, 16, 32, 64, 128)


class Bus(Interface):
    adapter = "crypto_fpga.external.adapters.bus:BusPorts"
    keys = {**PADDING_KEYS, **ADAPTED_KEYS, "registers": (dict,), "steps": (dict,)}
    takes_shares = False
    guesses_optional_roles = True
    # Its `Bridge`, as `module:Class`.
    bridge: str
    # The roles that carry an address.
    addresses: tuple[str, ...]
    # Its addresses count bytes, and not words.
    counts_bytes = False

    def signals(self) -> list[Role]:
        raise NotImplementedError

    def data(self, *aliases: str) -> list[Role]:
        writes, reads = self.channels.data
        return [Role(name, name == writes, _WORD_BITS, aliases=aliases) for name in (writes, reads)]

    def stride(self, step: Step, word_bits: int) -> int:
        """From one word's address to the next."""
        if step.stride is not None:
            return step.stride
        return word_bits // 8 if self.counts_bytes else 1

    def read_program(self, keys: dict[str, Any], has_modes: bool) -> Program:
        return read_bus_program(keys, has_modes)

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return "bytes" in program.variables

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        """Designers put prefixes and suffixes on a bus's signals, so all of these have an alias."""
        return [role._replace(aliases=role.aliases or (role.name,)) for role in self.signals()]

    def size_problems(self, core: Wired) -> Iterator[str]:
        program, word_bits = core.manifest.program, core.in_bits
        yield from whole_words_in_block(core)
        if "more" in program.phases:
            yield from whole_words_in_output_block(core)
        address = min(self.addresses, key=core.width)
        address_bits = core.width(address)
        yield from _state_problems(core)
        for step in program.steps:
            words = words_moved(core, step)
            end = step.address + (words - 1) * self.stride(step, word_bits)
            if not all(0 <= each < 1 << address_bits for each in (step.address, end)):
                port = core.text(address)
                yield f"`{step.text}` goes beyond the {address_bits} bits of `{port}`."
            if step.verb != "pause" and not 0 <= step.value | step.mask < 1 << word_bits:
                yield f"The value in `{step.text}` does not fit a {word_bits}-bit word."

    def framing(self, core: Wired) -> UserFraming:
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
    bridge = "crypto_fpga.external.adapters.bridges:SecworksBridge"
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
    bridge = "crypto_fpga.external.adapters.bridges:WishboneBridge"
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
        yield from _refused(cycles, "err", "adr", asks=("stb",))
        # A slave without wait states may hold `ack` high (B4, permission 3.35), perhaps from a
        # register that its reset clears.
        if all(now["ack"] for now in cycles[2:]):
            return
        # A pipelined slave answers after `stb` has fallen.
        requests = list(filter(core.has, ["cyc"] if core.has("stall") else ["stb", "cyc"]))
        for cycle, now in enumerate(cycles[1:]):
            if now["ack"] and (missing := [role for role in requests if not now[role]]):
                yield cycle, f"{{ack}} is high without {{{missing[0]}}}."


class Apb(Bus):
    name = "apb"
    bridge = "crypto_fpga.external.adapters.bridges:ApbBridge"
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
    bridge = "crypto_fpga.external.adapters.pipelined:AxiLiteBridge"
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
        aw, w, b, ar, r = ((f"{c}valid", f"{c}ready") for c in ("aw", "w", "b", "ar", "r"))
        yield from held(cycles, *b, "bresp")
        yield from held(cycles, *r, "rdata", "rresp")
        yield from _responses(cycles, aw, b, "awaddr", "bresp")
        yield from _responses(cycles, w, b)
        yield from _responses(cycles, ar, r, "araddr", "rresp")


class AhbLite(Bus):
    name = "ahb-lite"
    other_names = ("ahb",)
    bridge = "crypto_fpga.external.adapters.pipelined:AhbLiteBridge"
    channels = Channels("hwdata", "hrdata", ("hreadyout",), ("hreadyout",))
    addresses = ("haddr",)
    counts_bytes = True

    def signals(self) -> list[Role]:
        return [
            Role("haddr", True, ANY_WIDTH),
            Role("htrans", True, (2,)),
            Role("hwrite", True),
            *self.data(),
            *optional(True, "hsel", "hmastlock"),
            Role("hready", True, is_optional=True, aliases=("hreadyin", "hready_in")),
            *optional(True, "hsize", "hburst", "hprot", widths=ANY_WIDTH),
            Role("hreadyout", False, is_optional=True, aliases=("hready", "hready_out")),
            *optional(False, "hresp", widths=(1, 2)),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        address = None
        for cycle, now in enumerate(cycles[1:]):
            if now.get("hresp") and address is not None:
                yield cycle, f"{{hresp}} refuses the access to {address:#x}."
            if now.get("hready", now.get("hreadyout", 1)):
                address = now["haddr"] if now["htrans"] and now.get("hsel", 1) else None


class Obi(Bus):
    name = "obi"
    bridge = "crypto_fpga.external.adapters.pipelined:ObiBridge"
    channels = Channels("wdata", "rdata", ("gnt",), ("rvalid",))
    addresses = ("addr",)
    counts_bytes = True

    def signals(self) -> list[Role]:
        return [
            *(Role(name, True) for name in ("req", "we")),
            Role("addr", True, ANY_WIDTH),
            *self.data(),
            *(Role(name, False) for name in ("gnt", "rvalid")),
            byte_mask("be", True, "wdata"),
            *optional(True, "rready"),
            *optional(False, "err"),
        ]

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        yield from held(cycles, "rvalid", "rready", "err")
        yield from _responses(cycles, ("req", "gnt"), ("rvalid", "rready"), "addr", "err")


class Ram(Bus):
    """Like a synchronous memory: the word that is read comes after its address."""

    name = "ram"
    other_names = ("sram", "memory")
    bridge = "crypto_fpga.external.adapters.bridges:RamBridge"
    channels = Channels("write_data", "read_data", ("ready",), ("ready",))
    addresses = ("address",)
    keys = {**Bus.keys, "read_delay": (int,)}

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        delay = bounded(keys, "read_delay", MAX_READ_DELAY)
        return {"read_delay": 1 if delay is None else delay}

    def signals(self) -> list[Role]:
        return [
            Role("we", True, (1, 2, 4, 8, 16), aliases=("wen", "wr", "wr_en", "write", "wstrb")),
            Role("cs", True, is_optional=True, aliases=("sel", "ce", "en", "chipselect")),
            Role("address", True, ANY_WIDTH, aliases=("addr", "adr")),
            Role("write_data", True, _WORD_BITS, aliases=("wdata", "writedata", "din")),
            Role("read_data", False, _WORD_BITS, aliases=("rdata", "readdata", "dout")),
            Role("re", True, is_optional=True, aliases=("ren", "rd", "rd_en", "read")),
            byte_mask("be", True, "write_data")._replace(aliases=("byteenable",)),
            *optional(False, "ready"),
        ]

    def size_problems(self, core: Wired) -> Iterator[str]:
        if core.width("we") not in (1, core.in_bits // 8):
            yield f"`{core.text('we')}` must be one bit, or have a bit for each byte of a word."
        yield from super().size_problems(core)


def words_moved(core: Wired, step: Step) -> int:
    """How many accesses a step makes, at the most. A wait's are all of one address."""
    algorithm, program = core.algorithm, core.manifest.program
    bits = 1
    if step.verb == "send" or step.part == "rate":
        bits = algorithm.block_bits
    elif step.part == "state":
        bits = 8 * len(initial_state(algorithm))
    elif step.verb == "read":
        bits = algorithm.offered_bits
        if algorithm.sponge_state() and "more" in program.phases:
            bits = min(bits, algorithm.block_bits)
    return -(-bits // core.in_bits)


def _state_problems(core: Wired) -> Iterator[str]:
    algorithm, program = core.algorithm, core.manifest.program
    for phase, steps in program.phases.items():
        for step in (step for step in steps if step.part):
            is_for_sponge = step.part == "rate" or program.absorbs(phase)
            if is_for_sponge and not algorithm.sponge_state():
                yield (
                    f"`{step.text}` is for a sponge, which {algorithm.name} is not. Beside "
                    "`send state`, a compression function needs a `send` of the block."
                )
            elif not initial_state(algorithm):
                yield f"`{step.text}` needs a plain sponge or Merkle-Damgård hash."
            elif 8 * len(initial_state(algorithm)) % core.in_bits:
                yield f"The state of {algorithm.name} is not whole {core.in_bits}-bit words."


def _refused(
    cycles: Cycles, error: str, address: str, *completes: str, asks: tuple[str, ...] = ()
) -> Problems:
    """The `address` counts while all of `asks` are high."""
    latest = 0
    for cycle, now in enumerate(cycles[1:]):
        latest = now[address] if all(now[role] for role in asks) else latest
        if now.get(error) and all(now.get(role, 1) for role in completes):
            yield cycle, f"{{{error}}} refuses the access to {latest:#x}."


def _responses(
    cycles: Cycles,
    request: tuple[str, str],
    answer: tuple[str, str],
    address: str = "",
    error: str = "",
) -> Problems:
    """They come in order, after the cycle that took their request. Each is valid and ready."""
    waiting: deque[int] = deque()
    for cycle, now in enumerate(cycles[1:]):
        if now[answer[0]] and not waiting:
            yield cycle, f"{{{answer[0]}}} is high before {{{request[1]}}} took a request."
        elif now[answer[0]] and now.get(error):
            yield cycle, f"{{{error}}} refuses the access to {waiting[0]:#x}."
        if now[request[0]] and now[request[1]]:
            waiting.append(now.get(address, 0))
        if waiting and now[answer[0]] and now.get(answer[1], 1):
            waiting.popleft()
