"""Reasons in the manifest why a message may have failed."""

from crypto_fpga.external.interfaces.axis import NOISE
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.message import Message


def about_burst(user: UserCore, message: Message) -> str | None:
    can_wait = user.promises.input_stalls and user.promises.output_stalls
    if can_wait or not user.is_bare or user.counts_core(message):
        return None
    return (
        f"The link holds {user.words.burst_bytes} bytes for the core at once, so with this "
        "message the core must wait, which some cannot. Raise `burst_bytes` in the manifest, or "
        "try `--link stream` or `--link ports`."
    )


def about_filler(user: UserCore, message: Message) -> str | None:
    if not user.is_bare or user.words.filler != NOISE:
        return None
    if user.words.size(message) == 8 * user.words.port_bytes * user.words.word_count(message):
        return None
    return (
        f"The bytes that {user.named('s_axis_tkeep')} rules out are 0x{NOISE.hex()}, as "
        "AXI4-Stream allows. If the core is meant to count on zeros there, set `zero_fill = true`."
    )
