"""The numbers that a core's sources give names to: addresses, and the values of modes."""

import re
from itertools import product
from typing import NamedTuple

from crypto_fpga.external.keys import plain

_NUMBER = (
    r"(?:(?P<bits>\d+)?\s*'(?P<base>[hdb])\s*(?P<digits>[0-9a-f_]+)"
    r'|(?P<hex>x)?"(?P<quoted>[0-9a-f_]+)"|(?P<decimal>\d+)\b(?!\s*\'))'
)
_NAMED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?P<name>\w+)\s*=\s*{_NUMBER}\s*[,;}})]",
        rf"`define\s+(?P<name>\w+)[ \t]+{_NUMBER}",
        rf"\bconstant\s+(?P<name>\w+)\s*:[^:;]*:=\s*{_NUMBER}",
    )
]
# As address decoders are written, by hand or by a generator: `name = ... addr == 'h10`.
_DECODED = re.compile(
    rf"(?P<name>\w+)(?:\[\w+\])?\s*=[^=;]*add?r\w*(?:\[[^\]]*\])?\s*==\s*{_NUMBER}", re.IGNORECASE
)
_DECLARATION = re.compile(r"(?is)\b(?:localparam|parameter|enum|constant)\b[^;]*;|`define[^\n]*")
_WHOLE_NAME = 3
_BASES = {"h": 16, "d": 10, "b": 2}


class Constant(NamedTuple):
    """`bits` is the width of its literal, if that has one."""

    name: str
    value: int
    bits: int | None


def uncommented(source: str) -> str:
    return re.sub(r"//[^\n]*|--[^\n]*|/\*.*?\*/", " ", source, flags=re.DOTALL)


def named_constants(source: str) -> list[Constant]:
    """Those that decode an address come first."""
    code = uncommented(source)
    declared = "\n".join(_DECLARATION.findall(code))
    found = [*_DECODED.finditer(code), *(it for each in _NAMED for it in each.finditer(declared))]
    return [constant for each in found if (constant := _constant(each))]


def likely_modes(constants: list[Constant], widths: list[int], algorithm: str) -> list[int]:
    """Every value of inputs so wide, side by side, by how well its names fit the algorithm's."""
    ranked = []
    for bits in widths:
        scores = dict.fromkeys(range(1 << bits), 0)
        for name, value, own_bits in constants:
            score = _likeness(name, algorithm)
            if value in scores and (own_bits == bits or score == _WHOLE_NAME):
                scores[value] = max(scores[value], score)
        ranked.append(list(enumerate(sorted(scores, key=lambda value: -scores[value]))))
    modes = []
    for choice in sorted(product(*ranked), key=lambda each: sum(rank for rank, _ in each)):
        mode = 0
        for bits, (_, value) in zip(widths, choice):
            mode = mode << bits | value
        modes.append(mode)
    return modes


def names_whole(name: str, algorithm: str) -> bool:
    return _likeness(name, algorithm) == _WHOLE_NAME


def _likeness(name: str, algorithm: str) -> int:
    """`MODE_SHA3_256` has all of `sha3-256`, `Sha3` its family, and `L256` its size."""
    name, whole = plain(name), plain(algorithm)
    family, size = re.findall(r"(.*?)(\d{0,3})$", whole)[0]
    ends = [whole, family, size]
    return next((_WHOLE_NAME - n for n, end in enumerate(ends) if end and name.endswith(end)), 0)


def _constant(found: re.Match[str]) -> Constant | None:
    if found["quoted"]:
        digits, base = found["quoted"].replace("_", ""), 16 if found["hex"] else 2
        bits: int | None = len(digits) * (4 if found["hex"] else 1)
    else:
        digits, base = found["digits"] or found["decimal"], _BASES[(found["base"] or "d").lower()]
        bits = int(found["bits"][:9]) if found["bits"] else None
    try:
        return Constant(found["name"], int(digits.replace("_", ""), base), bits)
    except ValueError:
        return None
