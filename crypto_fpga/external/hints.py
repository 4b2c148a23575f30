"""Changes to a manifest that might mend a message which failed. They are to be tried first."""

from collections.abc import Iterator

from crypto_fpga.external.interfaces.interface import Remedy
from crypto_fpga.external.manifest_file import MAX_BURST_BYTES
from crypto_fpga.external.user_core import UserCore
from crypto_fpga.message import Message


def remedies(user: UserCore, message: Message, is_on_link: bool) -> Iterator[Remedy]:
    if not user.is_bare:
        return
    can_wait = user.promises.input_stalls and user.promises.output_stalls
    if is_on_link and not can_wait and not user.counts_core(message):
        yield Remedy(
            {"burst_bytes": MAX_BURST_BYTES},
            f"The link holds {user.words.burst_bytes} bytes for the core at once, so with this "
            "message the core must wait, and it cannot. Raise `burst_bytes` in the manifest, or "
            "use `--link ports`.",
        )
    yield from user.interface.remedies(user.wired, message)
