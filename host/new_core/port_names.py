"""Proposing an interface, and a port for each of its roles, from the ports' names and widths."""

import re
from dataclasses import dataclass, field
from typing import Any

from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.interfaces.interface import LAST, Interface
from crypto_fpga.external.roles import Role
from crypto_fpga.hash_function import HashFunction

MAX_MODE_BITS = 4

# What a clock is known by, whatever its name.
_EDGE = re.compile(r"(?:@\s*\(\s*posedge\s|rising_edge\s*\()\s*(\w+)", re.IGNORECASE)

# Like `Interface.port_words`, for the roles that every interface has.
_COMMON = {
    "clk": ["[ap]?(clk|clock)"],
    "rst_n": ["[ap]?(rst|reset)_?(ni?|b|l)|n_?(rst|reset)"],
    "rst": ["a?(rst|reset)"],
    "mode": ["mode", "alg|algo|algorithm|variant"],
}


@dataclass
class Proposal:
    """`variants` are the further keys to try, the likeliest first. `missing` are roles."""

    interface: Interface
    ports: dict[str, Any]
    constants: dict[str, int]
    missing: list[str]
    variants: list[dict[str, Any]] = field(default_factory=list)


def proposals(
    hdl: Hdl, algorithm: HashFunction, interfaces: list[Interface], source: str
) -> list[Proposal]:
    """The best first: those that lack no port, and of them those that use most."""
    clocks = ["_".join(_words(name)) for name in dict.fromkeys(_EDGE.findall(source))]
    found = [_propose(interface, hdl, algorithm, clocks) for interface in interfaces]
    return sorted(
        found, key=lambda each: (len(each.missing) / len(each.ports or [0]), -len(each.ports))
    )


def _propose(
    interface: Interface, hdl: Hdl, algorithm: HashFunction, clocks: list[str]
) -> Proposal:
    known = {role.name: role for role in interface.roles(algorithm)}
    widths = hdl.inputs | hdl.outputs
    free = [port for port in widths if port not in interface.tied_low]
    ports: dict[str, Any] = {}
    spare = {port for port in free if _holds(port, "rand|random|entropy|seed|key|wipe|scan|test")}

    def take(role: Role, words: list[str]) -> None:
        if role.name in ports or (role.name == "rst" and "rst_n" in ports):
            return
        # The handshake of a stream is usually named like its data.
        stream = ports.get(f"{role.name[:7]}tdata", "")
        other = ports.get(
            {"s_axis_": "m_axis_tdata", "m_axis_": "s_axis_tdata"}.get(role.name[:7], ""), ""
        )
        fitting = [
            port
            for port in free
            if (port in hdl.inputs) == role.is_input
            and port not in spare
            and (not stream or _shared(port, stream) >= _shared(port, other))
            and interface.may_be(role, widths[port], widths.get(stream))
            and (role.name != "mode" or widths[port] <= MAX_MODE_BITS)
        ]
        for pattern in words:
            named = [port for port in fitting if _holds(port, pattern.lstrip("!"))]
            if named:
                port = max(named, key=lambda it: (_shared(it, stream), widths[it], -len(it)))
                ports[role.name] = "!" * pattern.startswith("!") + port
                free.remove(port)
                return

    for role in known.values():
        take(role, [f"^{role.name}$"])
    for name, words in {**_COMMON, **interface.port_words}.items():
        if name != "start" or not {"init", "update"} & ports.keys():
            take(known[name], words)
    take(known["clk"], [f"^{name}$" for name in clocks])
    for role in known.values():
        if not role.is_optional or interface.guesses_optional_roles:
            take(role, [role.name, *(f"{alias}$" for alias in role.aliases)])
    if "s_axis_tlast" in ports:
        others = [port for port in free if hdl.inputs.get(port) == 1 and _holds(port, LAST)]
        free = [port for port in free if port not in others]
        ports["s_axis_tlast"] = (
            [ports["s_axis_tlast"], *others] if others else ports["s_axis_tlast"]
        )

    constants = {
        port: int(widths[port] == 1 and _holds(port, "en|enable|ce"))
        for port in free
        if port in hdl.inputs
    }
    missing = [name for name, role in known.items() if not role.is_optional and name not in ports]
    return Proposal(interface, ports, constants, missing, _variants(interface, ports))


def _words(port: str) -> list[str]:
    """Without the marks of direction that many styles add."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", port).lower()
    return re.sub(r"^(i|o|io)_(?=.)|(?<=.)_[io]$", "", spaced).split("_")


def _holds(port: str, pattern: str) -> bool:
    return bool(re.search(rf"(?:^|(?<=_))(?:{pattern})(?:_|$)", "_".join(_words(port))))


def _shared(port: str, other: str) -> int:
    return len(set(_words(port)) & set(_words(other))) if other else 0


def _variants(interface: Interface, ports: dict[str, Any]) -> list[dict[str, Any]]:
    variants = interface.likely_keys(ports)
    for role, other in interface.or_else.items():
        if role in ports:
            renamed = {other if name == role else name: port for name, port in ports.items()}
            variants += [
                variant | {"ports": renamed} for variant in variants if "ports" not in variant
            ]
    return variants
