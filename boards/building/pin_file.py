"""The owner's pin file, for a board whose link and USB pins are not public."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from boards.building.board import CLOCK, LinkWire
from crypto_fpga.external.toml_file import read_toml
from protocol.errors import InputError
from protocol.link import WIRES

IO_STANDARDS = ("LVCMOS12", "LVCMOS15", "LVCMOS18", "LVCMOS25", "LVCMOS33", "LVTTL")

_LINK = {CLOCK: 1} | {wire.name: wire.width for wire in WIRES}
# How many pins each key of each table takes.
_TABLES = {
    "usb": {"data": 8, "rxf_n": 1, "txe_n": 1, "rd_n": 1, "wr": 1},
    "control": _LINK,
    "crypto": _LINK,
}
_STANDARD = "link_io_standard"


class Package(NamedTuple):
    """A ball grid. `taken` says what the pins that the board's file uses are for."""

    name: str
    rows: str
    columns: int
    taken: Mapping[str, str]

    def has(self, pin: str) -> bool:
        match = re.fullmatch(r"([A-Z])([1-9][0-9]?)", pin)
        return match is not None and match[1] in self.rows and int(match[2]) <= self.columns


class PinsNeededError(InputError):
    """There is no pin file yet. `template` is one to fill in."""

    def __init__(self, message: str, template: str):
        super().__init__(message)
        self.template = template


def template(control: Package, crypto: Package) -> str:
    headings = {
        "usb": f"The FTDI chip's FIFO, at the {control.name}.",
        "control": f"The link, at the {control.name}. Leave busy empty if no wire is left for it.",
        "crypto": f"The other end of each wire, at the {crypto.name}. clk needs a clock input.",
    }
    lines = [
        '# Package pins, like "A5". A bus takes one for each bit, bit 0 first: "A5 B6 ...".',
        f'{_STANDARD} = ""  # One of {", ".join(IO_STANDARDS)}.',
    ]
    for table, keys in _TABLES.items():
        lines += ["", f"# {headings[table]}", f"[{table}]"]
        for key, size in keys.items():
            lines.append(f'{key} = ""  # {size} pins' if size > 1 else f'{key} = ""')
    return "\n".join(lines)


def read_pin_file(
    path: Path, control: Package, crypto: Package
) -> tuple[dict[str, LinkWire], dict[str, str]]:
    """The link's wires, and the pins of each USB signal. An error lists all that is wrong."""
    problems: list[str] = []
    content = _lower_keys(read_toml(path), "", [*_TABLES, _STANDARD], problems)
    standard = str(content.get(_STANDARD, "")).strip().upper()
    if standard not in IO_STANDARDS:
        problems.append(f"{_STANDARD} must be one of {', '.join(IO_STANDARDS)}")
    pins = {}
    for table, keys in _TABLES.items():
        given = _lower_keys(content.get(table, {}), f"{table}.", list(keys), problems)
        pins[table] = {key: _split(given.get(key, "")) for key in keys}
    if not pins["control"]["busy"] and not pins["crypto"]["busy"]:
        del pins["control"]["busy"], pins["crypto"]["busy"]
    for package, tables in ((control, ["usb", "control"]), (crypto, ["crypto"])):
        problems += _check({table: pins[table] for table in tables}, package)
    if problems:
        raise InputError("\n  ".join([f"The pin file {path} cannot be used:", *problems]))

    link = {
        f"{key}[{bit}]" if _LINK[key] > 1 else key: LinkWire(*ends, standard)
        for key, control_ends in pins["control"].items()
        for bit, ends in enumerate(zip(control_ends, pins["crypto"][key]))
    }
    return link, {key: " ".join(locations) for key, locations in pins["usb"].items()}


def _lower_keys(table: Any, prefix: str, known: list[str], problems: list[str]) -> dict[str, Any]:
    if not isinstance(table, dict):
        problems.append(f"{prefix.rstrip('.')} must be a table")
        return {}
    lowered = {key.lower(): value for key, value in table.items()}
    problems += [f"{prefix}{key} is not known" for key in lowered if key not in known]
    if len(lowered) < len(table):
        problems.append(f"{prefix}* has a key twice, in different letter case")
    return lowered


def _split(value: Any) -> list[str]:
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    return re.findall(r"[^\s,;]+", text.upper())


def _check(tables: Mapping[str, Mapping[str, list[str]]], package: Package) -> list[str]:
    problems, users = [], dict(package.taken)
    for table, pins in tables.items():
        for key, locations in pins.items():
            name, size = f"{table}.{key}", _TABLES[table][key]
            if not locations:
                problems.append(f"{name} is missing")
            elif len(locations) != size:
                problems.append(f"{name} has {len(locations)} pins, and needs {size}")
                continue
            for bit, location in enumerate(locations):
                user = f"{name}[{bit}]" if size > 1 else name
                if not package.has(location):
                    problems.append(f"{user}: the {package.name} has no pin {location!r}")
                elif users.setdefault(location, user) != user:
                    problems.append(f"{location} is doubled: {users[location]} and {user}")
    return problems
