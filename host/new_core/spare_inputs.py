"""What to give the inputs that no role of the interface takes."""

import re

# With zeros for these, a masked core would compute the right digests, unmasked. The NIST
# lightweight API says `rdi`, OpenTitan `prd`, and papers on masking `r` or `z`.
_RANDOM = r"rand\w*|rnd\w*|seed\w*|(entropy|[pt]?rng|drbg|rdi|prd)\d*"
_WIDE_RANDOM, _WIDE_BITS = r"fresh\w*|((re)?masks?|refresh|noise|guards?)\d*|^[rz]\d*$", 16
_HANDSHAKE = "valid|vld|ready|rdy|ack|gnt|en|enable|early"
# One bit that must be high for the core to work: an enable, or a signal that is active low.
_HIGH = r"en|enable|ce|clken|locked|ready|rdy|gnt|(n|ni|b)$"
_UNUSED = "key|wipe|zeroi[sz]e|scan|test|debug\\w*|dft"


def name_words(port: str) -> list[str]:
    """Without the marks of direction that many styles add."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", port).lower()
    return re.sub(r"^(i|o|io)_(?=.)|(?<=.)_[io]$", "", spaced).split("_")


def holds(port: str, pattern: str) -> bool:
    return bool(re.search(rf"(?:^|(?<=_))(?:{pattern})(?:_|$)", "_".join(name_words(port))))


def is_random(port: str, width: int) -> bool:
    if holds(port, _RANDOM):
        return width > 1 or not holds(port, _HANDSHAKE)
    return width >= _WIDE_BITS and holds(port, _WIDE_RANDOM) and not holds(port, "byte|keep|strb")


def is_aside(port: str) -> bool:
    """Whether the port has nothing to do with hashing a message."""
    return holds(port, f"{_RANDOM}|{_UNUSED}")


def likely_constant(port: str, width: int) -> int:
    if holds(port, _RANDOM):
        return 1
    if holds(port, _UNUSED):
        return int(width == 1 and holds(port, "(n|ni)$"))
    return int(width == 1 and holds(port, _HIGH))


def shares_of(port: str, widths: dict[str, int]) -> list[str]:
    """The ports as wide as `port` whose names differ from it only in a number."""
    shape = re.sub(r"\d", "0", port)
    return [
        each
        for each in widths
        if widths[each] == widths[port] and re.sub(r"\d", "0", each) == shape
    ]
