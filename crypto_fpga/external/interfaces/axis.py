"""`axis`: AXI4-Stream, or any other pair of valid/ready ports."""

from collections.abc import Collection, Iterator
from typing import Any

from crypto_fpga.external.framings import UnitFraming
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
    Problems,
    Remedy,
    Wired,
    held,
    unit_framing,
    whole_words_in_block,
    whole_words_in_output_block,
)
from crypto_fpga.external.keys import bounded
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import (
    ANY_WIDTH,
    LENGTH_ROLES,
    OUTPUT_LENGTH_ROLES,
    OUTPUT_LENGTHS,
    WHOLE_BYTES,
    Channels,
    Role,
    byte_mask,
    count_role,
    optional,
)
from crypto_fpga.external.steps import Program, read_port_program
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.interfaces.framing import swapped
from crypto_fpga.message import Message, output_bits

MAX_DIGEST_DELAY = 64
# For the bytes that `tkeep` rules out.
NOISE = b"\xa5"

# The ways to say how much of the last word is message.
_COUNTS = ("s_axis_tkeep", "s_axis_bytes", "s_axis_bits", "s_axis_empty")
_DATA = "t?data|rdata|dat|msg|message|word"


class Axis(Interface):
    name = "axis"
    channels = Channels("s_axis_tdata", "m_axis_tdata", ("s_axis_tready",), ("m_axis_tvalid",))
    adapter = "crypto_fpga.external.adapters.stream:StreamPorts"
    keys = {
        "digest_delay": (int,),
        **dict.fromkeys(("valid_waits", "zero_fill", "empty_word"), (bool,)),
        "steps": (dict,),
        **PADDING_KEYS,
        **ADAPTED_KEYS,
    }
    byte_order = "little"
    has_one_width = False
    port_words = {
        "s_axis_tdata": [_DATA, "in|din|bdi|input"],
        "m_axis_tdata": [f"digest|hash|{_DATA}", "out|dout|bdo|output|result|state"],
        "s_axis_tkeep": [f"t?keep|t?strb|strobe|mask|be|{VALID}"],
        "s_axis_tvalid": [f"t?({VALID})", "in_ready|we|wr|write|push"],
        "s_axis_tready": [f"t?({READY})", "!full", "!busy"],
        "m_axis_tvalid": [f"t?({VALID})", f"done|{READY}"],
        "m_axis_tready": [f"t?({READY})", "rd|read|pop"],
        "s_axis_tlast": [LAST],
        "m_axis_tlast": ["t?last"],
        "m_axis_tkeep": ["t?keep"],
        "s_axis_bytes": [f"n?bytes?|{LENGTH}"],
        "s_axis_bits": ["n?bits"],
        "s_axis_empty": ["empty"],
        "length": [LENGTH],
        "s_axis_first": ["first|sop"],
        "start": [f"{START}|init"],
        "finish": [FINISH],
        "stop": ["stop"],
    }
    or_else = {"length": "length_bytes", "s_axis_bytes": "s_axis_bits"}

    def read_options(self, keys: dict[str, Any]) -> dict[str, Any]:
        return {
            "digest_delay": bounded(keys, "digest_delay", MAX_DIGEST_DELAY) or 0,
            "valid_waits": keys.get("valid_waits", False),
            "zero_fill": keys.get("zero_fill", False),
            "empty_word": keys.get("empty_word"),
        }

    def read_program(self, keys: dict[str, Any], has_modes: bool) -> Program:
        return read_port_program(keys, ("start", "block", "finish", "more", "stop"))

    def pads_by_default(
        self, ports: Collection[str], options: dict[str, Any], program: Program
    ) -> bool:
        return True

    def own_roles(self, algorithm: HashFunction) -> list[Role]:
        streams = [
            Role("s_axis_tdata", True, WHOLE_BYTES),
            Role("s_axis_tready", False),
            *optional(True, "s_axis_tvalid", "s_axis_tlast"),
            byte_mask("s_axis_tkeep", True, "s_axis_tdata"),
            Role("m_axis_tdata", False, WHOLE_BYTES),
            Role("m_axis_tvalid", False),
            *optional(True, "m_axis_tready"),
            *optional(False, "m_axis_tlast"),
            byte_mask("m_axis_tkeep", False, "m_axis_tdata"),
        ]
        return [
            *(role._replace(aliases=(role.name.rpartition("_")[2],)) for role in streams),
            count_role("s_axis_bytes", 8),
            count_role("s_axis_bits", 1),
            *optional(True, "s_axis_empty", *LENGTH_ROLES, widths=ANY_WIDTH),
            *optional(True, "s_axis_first", "start", "finish", "more", "output_last", "stop"),
            *optional(False, "idle"),
            *OUTPUT_LENGTHS,
        ]

    def unmet_needs(
        self, manifest: Manifest, algorithm: HashFunction, has: set[str]
    ) -> Iterator[str]:
        if not has & {"s_axis_tvalid", "s_axis_tkeep"}:
            yield "`s_axis_tvalid` is missing: expected an input of 1 bit."
        if manifest.options["digest_delay"] and "m_axis_tready" in has:
            yield "`digest_delay` is for a core without `m_axis_tready`."
        has = has | manifest.program.phases.keys()
        if manifest.pads and not has & {"s_axis_tlast", "finish", *LENGTH_ROLES}:
            yield (
                "Nothing tells the core where a message ends: expected `s_axis_tlast`, `finish` or "
                "`length`. If it takes padded messages, add `pads = false`."
            )

    def size_problems(self, core: Wired) -> Iterator[str]:
        yield from super().size_problems(core)
        most = core.in_bits // 8 - (not core.manifest.full_last)
        if core.has("s_axis_empty") and most >> core.width("s_axis_empty"):
            yield f"`{core.text('s_axis_empty')}` has too few bits to count to {most}."
        if "block" in core.manifest.program.phases:
            yield from whole_words_in_block(core)
        if core.takes_command("more"):
            yield from whole_words_in_output_block(core)

    def framing(self, core: Wired) -> UnitFraming:
        fields: dict[str, Any] = {
            "takes_empty": has_empty_word(core) or core.takes_command("start", "finish")
        }
        if not core.has(*LENGTH_ROLES, *_COUNTS):
            fields["granularity"] = core.in_bits
        if is_axi(core) and not core.manifest.options["zero_fill"]:
            fields["filler"] = NOISE
        return unit_framing(core, core.in_bits, **fields)

    def can_hold_reply(self, core: Wired) -> bool:
        return core.has("m_axis_tready")

    def checked_roles(self, core: Wired) -> list[str]:
        if not core.algorithm.output_block_bits:
            roles = ("m_axis_tlast", "m_axis_tkeep")
            return [role for role in roles if core.has(role) and core.width(role) <= 64]
        # An output block may end within a word, so `m_axis_tkeep` is followed and not checked.
        is_checked = core.is_told(*OUTPUT_LENGTH_ROLES) and core.has("m_axis_tlast")
        return ["m_axis_tlast"] if is_checked and not core.has("m_axis_tkeep") else []

    def expected_with_digest(self, core: Wired, message: Message) -> dict[str, tuple[int, int]]:
        expected = {"m_axis_tlast": (0, 1)}
        if core.has("m_axis_tkeep"):
            size = core.width("m_axis_tkeep")
            used = (output_bits(core.algorithm, message) - 1) // 8 % size + 1
            marks = swapped(("1" * used).ljust(size, "0").encode(), core.swaps[1])
            expected["m_axis_tkeep"] = ((1 << size) - 1, int(marks, 2))
        return {role: expected[role] for role in self.checked_roles(core)}

    def broken_rules(self, core: Wired, message: Message, cycles: Cycles) -> Problems:
        # Without packets, valid may just mean "the state can be read", with or without a digest.
        has_packets = core.has("m_axis_tready") and (is_axi(core) or core.has("m_axis_tlast"))
        is_plain = has_packets and not core.manifest.program.phases
        payload = ("m_axis_tdata", "m_axis_tlast", "m_axis_tkeep")
        for cycle, problem in held(cycles, "m_axis_tvalid", "m_axis_tready", *payload):
            if is_plain or cycles[cycle]["is_due"]:
                yield cycle, problem
        # The digest is one packet: no word before it or after it, and its end marked.
        expected = self.expected_with_digest(core, message)
        knows_its_end = not core.algorithm.output_block_bits or core.is_told(*OUTPUT_LENGTH_ROLES)
        # A core with `stop` may go on until then.
        knows_its_end &= not core.takes_command("stop")
        has_ended = False
        for cycle, now in enumerate(cycles[1:]):
            has_ended &= not now["is_due"]
            if has_ended and now["m_axis_tvalid"] and has_packets and knows_its_end:
                yield cycle, "{m_axis_tvalid} offers another word after the digest's last."
                return
            for role, values in expected.items():
                if now["given"] and now[role] != (wanted := values[now["ends"]]):
                    word = "the digest's last word" if now["ends"] else "a word before the last"
                    problem = f"is {now[role]:#x} with {word}, and must be {wanted:#x}."
                    yield cycle, f"{{{role}}} {problem}"
            has_ended |= bool(now["ends"])

    def remedies(self, core: Wired, message: Message) -> Iterator[Remedy]:
        words = self.framing(core)
        is_filled = words.size(message) != 8 * words.port_bytes * words.word_count(message)
        if words.filler == NOISE and is_filled:
            yield Remedy(
                {"options": core.manifest.options | {"zero_fill": True}},
                f"The bytes that `{core.text('s_axis_tkeep')}` rules out are 0x{NOISE.hex()}, as "
                "AXI4-Stream allows, and with zeros there the digest is right. If the core is "
                "meant to count on those, set `zero_fill = true`.",
            )

    def may_be(self, role: Role, width: int, data_bits: int | None) -> bool:
        """A count is told from a length, and a mask from either, by its width."""
        if role.marks:
            return 8 * width == data_bits and (width > 1 or not role.is_input)
        if role.name in _COUNTS:
            return data_bits is not None and width <= data_bits.bit_length()
        return width in role.widths

    def likely_keys(self, ports: dict[str, Any]) -> list[dict[str, Any]]:
        may_pad = any(role in ports for role in (*_COUNTS, "length"))
        usual: list[dict[str, Any]] = [{}, {"valid_waits": True}]
        return usual if may_pad else [{"pads": False}, *usual]


def is_axi(core: Wired) -> bool:
    """Whether the core has AXI4-Stream's own input, and so must ignore what that rules out."""
    has_all = all(map(core.has, ("s_axis_tvalid", "s_axis_tkeep", "s_axis_tlast")))
    return has_all and not core.manifest.options["valid_waits"]


def has_empty_word(core: Wired) -> bool:
    """Whether the empty message is one word with no byte, or no word."""
    if (written := core.manifest.options["empty_word"]) is not None:
        return bool(written)
    can_end = core.has("s_axis_tvalid") and core.has("s_axis_tlast")
    return can_end and core.has(*_COUNTS, *LENGTH_ROLES)
