"""What a keyed or customised function is given beside its message."""

import re
from collections.abc import Callable
from typing import NamedTuple, Self

from protocol.errors import InputError

# NIST's longest key has 64 KiB.
MAX_KEYING_BYTES = 1 << 16


class Keying(NamedTuple):
    """`None` stands for what is not given. `HashFunction.takes` names those that a function has.

    function_name : cSHAKE's N.
    domain        : TurboSHAKE's domain separation byte.
    xof           : 1 for KMACXOF, whose output does not depend on its length.
    key_bits      : The length of a key that ends within its last byte.
    """

    key: bytes | None = None
    customisation: bytes | None = None
    function_name: bytes | None = None
    domain: int | None = None
    xof: int | None = None
    key_bits: int | None = None

    @property
    def given(self) -> dict[str, bytes | int]:
        return {name: value for name, value in zip(self._fields, self) if value is not None}

    def over(self, other: "Keying") -> "Keying":
        """These values, and the other's for those that are not given."""
        base = other._replace(key_bits=None) if self.key is not None else other
        return base._replace(**self.given)  # type: ignore[arg-type]

    def suffix(self) -> str:
        """What follows a core's name, like `@key=00ff,domain=1f`. All values are in hex."""
        values = (
            f"{name}={value.hex() if isinstance(value, bytes) else f'{value:02x}'}"
            for name, value in self.given.items()
        )
        return f"@{','.join(values)}" if self.given else ""

    def summary(self) -> str:
        """Without any secret, like `32-byte key, domain 06`. The cycles depend on no more."""
        parts = (
            f"{len(value)}-byte {name}" if isinstance(value, bytes) else f"{name} {value:02x}"
            for name, value in self.given.items()
        )
        return ", ".join(parts).replace("_", " ")

    def applied_to(self, core: str) -> str:
        """A core's name with these values in its `suffix`."""
        name, earlier = Keying.split_off(core)
        suffix = self.over(earlier).suffix()
        # Whatever follows a manifest's path stands behind a colon.
        if suffix and name.lower().endswith(".toml"):
            return f"{name}:{suffix}"
        return name + suffix

    @classmethod
    def split_off(cls, name: str) -> tuple[str, Self]:
        """A core's name without its `suffix`, and what that says."""
        before, at, after = name.rpartition("@")
        pairs = [each.partition("=") for each in after.split(",")]
        if not (at and pairs[0][0] in cls._fields and pairs[0][1]):
            return name, cls()
        values: dict[str, bytes | int] = {}
        for field, _, digits in pairs:
            if field not in cls._fields:
                raise InputError(f"{field[:40]!r} is none of: {', '.join(cls._fields)}.")
            if field in ("domain", "xof", "key_bits"):
                values[field] = int.from_bytes(from_hex("0" * (len(digits) % 2) + digits, field))
            else:
                values[field] = from_hex(digits, field)
        return before.removesuffix(":"), cls(**values)  # type: ignore[arg-type]

    @classmethod
    def typed(cls, key: str | None, customisation: str | None) -> Self:
        """As users type them: the key in hex, and the customisation string as text."""
        return cls(
            None if key is None else from_hex(key, "key"),
            None if customisation is None else customisation.encode(errors="surrogateescape"),
        )


NO_KEYING = Keying()


class Envelope(NamedTuple):
    """What a function absorbs before and after the message, and any `pad` in place of its own."""

    before: bytes = b""
    after: bytes = b""
    pad: Callable[[bytes, int], bytes] | None = None


def typed_hex(digits: str) -> bytes:
    """Perhaps after `0x`, and with spaces or colons between bytes. Raises a `ValueError`."""
    return bytes.fromhex(re.sub(r"^0x|:", "", digits.strip().lower()))


def from_hex(digits: str, what: str) -> bytes:
    try:
        return typed_hex(digits)
    except ValueError:
        raise InputError(f"The {what} is not hex. Give two digits for each byte.") from None
