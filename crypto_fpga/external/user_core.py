"""What is known about a user's core before it is built. Nothing here imports Migen."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from crypto_fpga.external.framings import UserFraming, WordFraming
from crypto_fpga.external.hdl import Hdl, HdlReader
from crypto_fpga.external.interfaces import INTERFACES
from crypto_fpga.external.interfaces.interface import Cycles, Problems, Wired
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.port_finding import find_wiring
from crypto_fpga.external.wiring import Wiring
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message


class Promises(NamedTuple):
    """What a bench may do to the core."""

    reset_between: bool
    input_stalls: bool
    output_stalls: bool
    any_initial_state: bool


class UserCore:
    """The sources are read once, at first need, so that one run sees one version of them."""

    def __init__(self, manifest: Manifest, algorithm: HashFunction, read_hdl: HdlReader):
        self.manifest = manifest
        self.algorithm = algorithm
        self.interface = INTERFACES[manifest.interface]
        self.channels = self.interface.channels
        self._read_hdl = read_hdl

    def for_algorithm(self, algorithm: HashFunction) -> "UserCore":
        return UserCore(self.manifest, algorithm, self._read_hdl)

    @cached_property
    def hdl(self) -> Hdl:
        return self._read_hdl(self.manifest)

    @cached_property
    def wired(self) -> Wired:
        wiring = find_wiring(self.interface, self.manifest, self.algorithm, self.hdl)
        wired = Wired(self.interface, self.manifest, self.algorithm, wiring)
        if problem := next(self.interface.size_problems(wired), None):
            raise self.manifest.error(problem)
        return wired

    @property
    def wiring(self) -> Wiring:
        return self.wired.wiring

    @property
    def is_bare(self) -> bool:
        return self.manifest.is_bare

    @property
    def restores_state(self) -> bool:
        """Whether the caller can start the core from any state, such as one that it has kept."""
        return self.interface.restores_state(self.manifest)

    @property
    def has_busy(self) -> bool:
        """Whether the link's `busy` wire tells when the core works."""
        if self.manifest.has_own_link:
            return self.has("busy")
        return not self.is_bare or self.words.burst_bytes > 0

    @property
    def cache_key(self) -> object:
        """All that the gateware around the core depends on."""
        names = ("block_bits", "digest_bits", "output_block_bits", "needs_length")
        sizes = [getattr(self.algorithm, name) for name in names]
        sizes += [self.algorithm.sponge_state(), self.algorithm.initial_chain()]
        return self.hdl, replace(self.manifest, path=Path()), sizes

    @property
    def pins(self) -> dict[str, int]:
        """The width of each of the core's own ports, but the clock."""
        clocks = {wire.pieces[0].port for wire in self.wiring.inputs["clk"]}
        widths = self.hdl.inputs | self.hdl.outputs
        return {port: bits for port, bits in widths.items() if port not in clocks}

    def has(self, *roles: str) -> bool:
        """Whether the core has any of these."""
        return self.wiring.has(*roles)

    def width(self, role: str) -> int:
        return self.wiring.wires[role].width

    def named(self, role: str) -> str:
        """A role as the manifest or the core spells it."""
        return f"`{self.wiring.wires[role].text}`"

    def waited_for(self, takes: bool) -> str:
        """What a hung core does not answer on, when it `takes` no word or gives none."""
        handshake = self.channels.takes if takes else self.channels.gives
        roles = list(filter(self.has, handshake))[:1]
        if takes and self.has("idle"):
            roles.insert(0, "idle")
        names = list(map(self.named, roles))
        steps = self.manifest.program.steps
        waits = [f"`{step.text}`" for step in steps if step.verb in ("wait", "await")]
        return f"{' or '.join(dict.fromkeys(names + waits)) or 'the bus'} of {self.manifest.top}"

    @cached_property
    def promises(self) -> Promises:
        manifest, interface = self.manifest, self.interface
        reset_between = manifest.reset_between
        return Promises(
            interface.needs_reset(self.wired) if reset_between is None else reset_between,
            input_stalls=manifest.stalls,
            output_stalls=manifest.stalls and interface.can_hold_reply(self.wired),
            any_initial_state=not manifest.starts_from_zero,
        )

    @property
    def checked_roles(self) -> list[str]:
        """The outputs that mark the digest's end, if the core knows where that is."""
        return self.interface.checked_roles(self.wired)

    def expected_with_digest(self, message: Message) -> dict[str, tuple[int, int]]:
        """Each of the `checked_roles` with any word of the digest, and with the last."""
        return self.interface.expected_with_digest(self.wired, message)

    def broken_rules(self, message: Message, cycles: Cycles) -> Problems:
        """`cycles` starts with the one before cycle 0."""
        names = {role: self.named(role) for role in self.wiring.wires}
        found = self.interface.broken_rules(self.wired, message, cycles)
        return ((cycle, problem.format_map(names)) for cycle, problem in found)

    def counts_core(self, message: Message) -> bool:
        """Whether a link's `core` count is right: the core never waits for the link unseen."""
        if not self.is_bare:
            return self.has_busy
        words = self.words.for_message(message)
        sent = words.word_count(message) * words.port_bytes - words.header_bytes
        comes_back = words.digest_bytes if self.algorithm.output_block_bits else 1
        return max(sent, comes_back) <= self.words.burst_bytes

    @property
    def swaps(self) -> tuple[int, int]:
        return self.wired.swaps

    @cached_property
    def framing(self) -> UserFraming:
        return self.interface.framing(self.wired)

    @property
    def words(self) -> WordFraming:
        """The framing of any interface but `link`."""
        assert isinstance(self.framing, WordFraming)
        return self.framing
