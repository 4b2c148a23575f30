"""The table `[masks]` of a manifest: shares of the message and the digest, and fresh randomness."""

from typing import Any, NamedTuple

from crypto_fpga.external.keys import Invalid, checked_keys

MAX_SHARES = 16
RANDOM = "random"


class Masking(NamedTuple):
    """Ports, written as in `[ports]`. The XOR of the shares is the plain value."""

    input_shares: tuple[str, ...] = ()
    output_shares: tuple[str, ...] = ()
    random: str | None = None

    @property
    def is_masked(self) -> bool:
        return any(self)

    @property
    def draws_masks(self) -> bool:
        return bool(self.input_shares or self.random)

    @property
    def input_roles(self) -> list[str]:
        """The first share has the role of the plain message, and the others these."""
        return [f"input_share_{number}" for number in range(1, len(self.input_shares))]

    @property
    def output_roles(self) -> list[str]:
        return [f"output_share_{number}" for number in range(1, len(self.output_shares))]

    def ports(self, message: str, digest: str) -> dict[str, str]:
        """By role, given those of the interface that carry the message and the digest."""
        ports = dict(zip([message, *self.input_roles], self.input_shares))
        ports |= zip([digest, *self.output_roles], self.output_shares)
        return ports | ({RANDOM: self.random} if self.random else {})


def read_masking(written: dict[str, Any], may_share: bool) -> Masking:
    kinds = {"input_shares": (list,), "output_shares": (list,), RANDOM: (list,)}
    try:
        keys = checked_keys(written, kinds)
    except Invalid as problem:
        raise Invalid(f"In [masks]: {problem}") from None
    for key, ports in keys.items():
        if not all(isinstance(port, str) and port.strip() and port.isprintable() for port in ports):
            raise Invalid(f"`{key}` in [masks] must name ports, in quotes, not {ports!r}.")
        if key == RANDOM:
            continue
        if not may_share:
            raise Invalid(
                f"The data port of this interface carries more than the message, so it has no "
                f"`{key}`. Let the core make its shares from `random`."
            )
        if not 2 <= len(set(ports)) == len(ports) <= MAX_SHARES:
            raise Invalid(
                f"`{key}` in [masks] lists from 2 to {MAX_SHARES} different ports, like "
                '["a0", "a1"] or ["a[31:0]", "a[63:32]"].'
            )
    random = [port.strip() for port in keys.get(RANDOM, [])]
    joined = ", ".join(random)
    return Masking(
        tuple(keys.get("input_shares", ())),
        tuple(keys.get("output_shares", ())),
        f"{{{joined}}}" if len(random) > 1 else joined or None,
    )
