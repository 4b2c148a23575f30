"""Changes to a manifest that might mend a message which failed. They are to be tried first."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from crypto_fpga.external.interfaces.axis import NOISE
from crypto_fpga.external.manifest_file import MAX_BURST_BYTES
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.message import Message


class Remedy(NamedTuple):
    keys: dict[str, Any]
    advice: str


def remedies(user: UserCore, message: Message, is_on_link: bool) -> Iterator[Remedy]:
    if not user.is_bare:
        return
    words = user.words
    can_wait = user.promises.input_stalls and user.promises.output_stalls
    if is_on_link and not can_wait and not user.counts_core(message):
        yield Remedy(
            {"burst_bytes": MAX_BURST_BYTES},
            f"The link holds {words.burst_bytes} bytes for the core at once, so with this message "
            "the core must wait, and it cannot. Raise `burst_bytes` in the manifest, or use "
            "`--link ports`.",
        )
    is_filled = words.size(message) != 8 * words.port_bytes * words.word_count(message)
    if words.filler == NOISE and is_filled:
        yield Remedy(
            {"options": user.manifest.options | {"zero_fill": True}},
            f"The bytes that {user.named('s_axis_tkeep')} rules out are 0x{NOISE.hex()}, as "
            "AXI4-Stream allows, and with zeros there the digest is right. If the core is meant to "
            "count on those, set `zero_fill = true`.",
        )
