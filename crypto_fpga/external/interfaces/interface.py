"""What an interface of users' cores must say about itself, with the usual answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import lcm
from typing import Any, NamedTuple

from crypto_fpga.external.framings import UnitFraming, UserFraming
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import (
    CLOCK_AND_RESETS,
    LENGTH_ROLES,
    MODE,
    OUTPUT_LENGTH_ROLES,
    Channels,
    Role,
)
from crypto_fpga.external.steps import Program
from crypto_fpga.external.wiring import Wiring
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from protocol.link import WORD_BYTES

# The value of each role in each cycle, from the one before cycle 0.
Cycles = Sequence[Mapping[str, int]]
# Each broken rule after its cycle. A role in braces stands for the user's name for it.
Problems = Iterator[tuple[int, str]]
# A quantity, the highest value that the core can be given, and why.
Limit = tuple[str, int, str]
Keys = dict[str, tuple[type, ...]]

# Of a core with gateware between it and the link, and of one that may pad or not.
ADAPTED_KEYS: Keys = {"reset_between": (bool,), "stalls": (bool,), "burst_bytes": (int,)}
PADDING_KEYS: Keys = {"pads": (bool,), "full_last": (bool,), "whole_bytes": (bool,)}

# The default burst holds the shipped vectors, a packet of a mix, and the messages of a study.
BURST_BYTES, BURST_BLOCKS = 2304, 18

# Words that the names of ports often hold, as patterns.
VALID, READY = "r?valid|vld|val|dv", "r?ready|rdy"
START, FINISH = "start|go|begin", "finish|finali[sz]e|process|flush"
LAST, LENGTH = "t?last|eom|eot|eoi|eop|final|end", "len|length|size"


class Remedy(NamedTuple):
    """A change to a manifest that might mend a message which failed. It is to be tried first."""

    keys: dict[str, Any]
    advice: str


@dataclass(frozen=True)
class Wired:
    """A core whose ports have been found."""

    interface: "Interface"
    manifest: Manifest
    algorithm: HashFunction
    wiring: Wiring

    def has(self, *roles: str) -> bool:
        return self.wiring.has(*roles)

    def width(self, role: str) -> int:
        return self.wiring.wires[role].width

    def text(self, role: str) -> str:
        return self.wiring.wires[role].text

    def is_told(self, *names: str) -> bool:
        """Whether any of these reaches the core: by a port, in its header, or in a register."""
        return not {*self.wiring.inputs, *self.interface.variables(self.manifest)}.isdisjoint(names)

    def takes_command(self, *names: str) -> bool:
        """Whether it has an input of any of these names, or steps."""
        return self.has(*names) or not self.manifest.program.phases.keys().isdisjoint(names)

    @property
    def in_bits(self) -> int:
        return self.width(self.interface.channels.message)

    @property
    def out_bits(self) -> int:
        return self.width(self.interface.channels.digest)

    @property
    def counts(self) -> list[tuple[str, int]]:
        """The roles that say how much of a word or block is message, with their unit in bits."""
        roles = self.interface.roles(self.algorithm)
        return [(role.name, role.counts) for role in roles if role.counts and self.has(role.name)]

    @cached_property
    def swaps(self) -> tuple[int, int]:
        """The core has each group of so many bytes in reverse order: of message, and of digest."""
        manifest, wholes = self.manifest, self.interface.reordered_bits(self)
        return (
            self._swap(manifest.byte_order, self.in_bits, wholes[0]),
            self._swap(manifest.digest_byte_order, self.out_bits, wholes[1]),
        )

    def _swap(self, byte_order: str, port_bits: int, whole_bits: int) -> int:
        if byte_order == "big":
            return 1
        word_bits = port_bits if self.manifest.word_bits is None else self.manifest.word_bits
        if word_bits <= 0 or word_bits % 8 or whole_bits % word_bits:
            raise self.manifest.error(
                f"`word_bits` must be a multiple of 8 that divides {whole_bits}, not {word_bits}."
            )
        return word_bits // 8


class Interface:
    """All that is particular to one interface, apart from its gateware. It holds no state.

    A subclass must give `name`, `channels`, `adapter`, `own_roles` and `framing`.
    """

    name: str
    other_names: tuple[str, ...] = ()
    channels: Channels
    # Its `WordPorts`, and for a core that is not bare its `Core`, as `module:Class`.
    adapter: str
    core_adapter: str | None = None

    # The manifest: the keys that not every interface has, and the defaults.

    keys: Keys = ADAPTED_KEYS
    byte_order = "big"
    stalls = True
    # The core must heed a flag that there is no room, so the monitor raises that whatever `stalls`.
    has_full_flag = False
    # The core has the link's handshake itself, and so no other ports to measure.
    has_own_link = False
    # Whether its data ports carry only the message and the digest, which may then be masked.
    takes_shares = True

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        """`Manifest.options`."""
        return {}

    def read_program(self, keys: dict[str, Any], has_modes: bool) -> Program:
        return Program({})

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        """A core pads if it is told where the message ends."""
        return False

    def is_bare(self, pads: bool) -> bool:
        return True

    def variables(self, manifest: Manifest) -> set[str]:
        """What the core is told in a header or a register, and not by a port."""
        return manifest.program.variables

    def restores_state(self, manifest: Manifest) -> bool:
        """Whether the caller can start the core from any state, such as one that it has kept."""
        return manifest.program.has("restore")

    # The ports.

    tied_low: tuple[str, ...] = ()
    # The ports of the message and of the digest are equally wide.
    has_one_width = True

    def roles(self, algorithm: HashFunction) -> list[Role]:
        return [*CLOCK_AND_RESETS, *self.own_roles(algorithm), MODE]

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        """All but the clock, the resets and `mode`."""
        raise NotImplementedError

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        """What the roles that a core `has` lack as a whole."""
        yield from ()

    def size_problems(self, core: Wired) -> Iterator[str]:
        """Where the ports are not wide enough for what the manifest sends through them."""
        for role, unit_bits in core.counts:
            most = core.in_bits // unit_bits - (not core.manifest.full_last)
            if most >> core.width(role):
                yield f"`{core.text(role)}` has too few bits to count to {most}."

    # What the core is sent.

    def framing(self, core: Wired) -> UserFraming:
        """The words of a message. Without headers, that is a `unit_framing` of words or blocks."""
        raise NotImplementedError

    def reordered_bits(self, core: Wired) -> tuple[int, int]:
        """The parts of message and digest within which `byte_order` moves bytes."""
        return core.in_bits, core.out_bits

    def limits(self, core: Wired) -> Iterator[Limit]:
        if (most := core.manifest.max_message_bytes) is not None:
            yield "length_bytes", most, "the manifest's `max_message_bytes`"
        if (most := core.manifest.max_output_bytes) is not None:
            yield "output_bytes", most, "the manifest's `max_output_bytes`"
        for role in filter(core.has, (*LENGTH_ROLES, *OUTPUT_LENGTH_ROLES)):
            bits = core.width(role)
            yield role, (1 << bits) - 1, f"`{core.text(role)}` has {bits} bits"

    # What the core promises.

    def needs_reset(self, core: Wired) -> bool:
        """Before each message, unless the manifest says: if nothing else ends its output."""
        knows_end = core.takes_command("output_last", "stop") or core.is_told(*OUTPUT_LENGTH_ROLES)
        return bool(core.algorithm.output_block_bits) and not knows_end

    def can_hold_reply(self, core: Wired) -> bool:
        return True

    def checked_roles(self, core: Wired) -> list[str]:
        """The outputs that mark the digest's end, and in `expected_with_digest` their values."""
        return []

    def expected_with_digest(self, core: Wired, message: Message) -> dict[str, tuple[int, int]]:
        return {}

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        """For `verify` and `monitor`. The cycles may hold several messages, but no reset."""
        yield from ()

    def remedies(self, core: Wired, message: Message) -> Iterator[Remedy]:
        yield from ()

    # Guessing a manifest.

    # For each role, the words that its port's name may hold: the likeliest first, ! if inverted.
    port_words: Mapping[str, list[str]] = {}
    # A port that fits the first role may be meant as the second.
    or_else: Mapping[str, str] = {}
    # An optional role is also given a port whose name merely holds the role's.
    guesses_optional_roles = False

    def may_be(self, role: Role, width: int, data_bits: int | None) -> bool:
        """Whether a port so wide is likely to have this role, beside data of `data_bits`."""
        return width in role.widths

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        """The further keys to try for a core with these roles, the likeliest first."""
        return [{}]


def word_keys(core: Wired, port_bits: int | None = None) -> dict[str, Any]:
    """The fields that every `WordFraming` has."""
    manifest, algorithm = core.manifest, core.algorithm
    port_bytes, block_bytes = (port_bits or core.in_bits) // 8, algorithm.block_bits // 8
    burst_bytes = manifest.burst_bytes
    if burst_bytes is None:
        burst_bytes = max(BURST_BYTES, BURST_BLOCKS * block_bytes)
    # A burst ends with a whole word, and where words make up blocks with a whole block.
    unit = lcm(WORD_BYTES, port_bytes if block_bytes % port_bytes else block_bytes)
    return {
        "port_bytes": port_bytes,
        "pads": manifest.pads,
        "whole_bytes": manifest.whole_bytes,
        "sideband_names": ("output_bytes",) if algorithm.output_block_bits else (),
        "limits": tuple(core.interface.limits(core)),
        "burst_bytes": -(-burst_bytes // unit) * unit,
    }


def unit_keys(core: Wired, unit_bits: int, port_bits: int | None = None) -> dict[str, Any]:
    """The fields of a `UnitFraming`. A last unit may be full, unless its count cannot say so."""
    keys, manifest = word_keys(core, port_bits), core.manifest
    knows_length = core.is_told(*LENGTH_ROLES)
    # A core that pads is sent just its message, so the length is the size too.
    sizes = [] if manifest.pads and knows_length else ["size"]
    if knows_length:
        sizes.append("length")
    full_last = manifest.full_last
    if full_last is None:
        full_last = all(unit_bits // unit < 1 << core.width(role) for role, unit in core.counts)
    return keys | {
        "sideband_names": (*sizes, *keys["sideband_names"]),
        "unit_bytes": unit_bits // 8,
        "full_last": full_last or not manifest.pads,
    }


def unit_framing(core: Wired, unit_bits: int, **fields: Any) -> UnitFraming:
    return UnitFraming(core.algorithm, False, **unit_keys(core, unit_bits) | fields)


def whole_words_in_block(core: Wired) -> Iterator[str]:
    if core.algorithm.block_bits % core.in_bits:
        yield f"A block of {core.algorithm.name} is not whole {core.in_bits}-bit words."


def whole_words_in_output_block(core: Wired, at_once: bool = False) -> Iterator[str]:
    """For a core that is asked for each further output block."""
    block_bits = core.algorithm.output_block_bits
    if block_bits and core.out_bits < block_bits and (block_bits % core.out_bits or at_once):
        yield (
            f"`{core.text(core.interface.channels.digest)}` has {core.out_bits} bits, which does "
            f"not suit the {block_bits} bits that each `more` gives."
        )


def held(cycles: Cycles, valid: str, ready: str, *payload: str) -> Problems:
    """What is offered must stay until it is taken, or called off."""
    for cycle, (before, now) in enumerate(pairwise(cycles)):
        if not before[valid] or before.get(ready, 1):
            continue
        if any(at.get(role) for at in (before, now) for role in ("stop", "more")):
            continue
        if not now[valid]:
            yield cycle, f"{{{valid}}} fell before {{{ready}}} took the word."
        elif changed := [role for role in payload if now.get(role) != before.get(role)]:
            yield cycle, f"{{{changed[0]}}} changed before {{{ready}}} took the word."
