"""Proposing an interface, and a port for each of its roles, from the ports' names and widths."""

import re
from dataclasses import dataclass, field
from typing import Any

from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.interfaces.bus import Bus
from crypto_fpga.external.interfaces.chained import Chained
from crypto_fpga.external.interfaces.interface import LAST, READY, Interface
from crypto_fpga.hash_function import HashFunction
from host.new_core.register_map import BusWidths
from host.new_core.spare_inputs import (
    holds,
    is_aside,
    is_random,
    likely_constant,
    name_words,
    shares_of,
)

MAX_MODE_BITS = 6

# What a clock is known by, whatever its name.
_EDGE = re.compile(r"(?:@\s*\(\s*posedge\s|rising_edge\s*\()\s*(\w+)", re.IGNORECASE)

# Like `Interface.port_words`, for the roles that every interface has.
_COMMON = {
    "clk": ["[ap]?(clk|clock)"],
    "rst_n": ["[ap]?(rst|reset)_?(ni?|b|l)|n_?(rst|reset)"],
    "rst": ["a?(rst|reset)"],
}
# Roles that further inputs with such words in their names take part in.
_TWINS = {
    "s_axis_tlast": LAST,
    "start": "start",
    "rst_n": f"{_COMMON['rst_n'][0]}|por_?[nb]|(pwr|power)_?(good|ok)",
}
_OTHER_DATA = {"s_axis_": "m_axis_tdata", "m_axis_": "s_axis_tdata"}
_MODE = "mode|alg|algo|algorithm|variant|strength|security|sec|sel|select|type|func|function|cfg"


@dataclass
class Proposal:
    """`variants` are the further keys to try, the likeliest first. `missing` are roles."""

    interface: Interface
    ports: dict[str, Any]
    constants: dict[str, int]
    masks: dict[str, list[str]]
    mode_ports: list[str]
    missing: list[str]
    variants: list[dict[str, Any]] = field(default_factory=list)

    def bus_widths(self, hdl: Hdl) -> BusWidths:
        assert isinstance(self.interface, Bus)
        roles = self.interface.addresses[0], self.interface.channels.message
        return BusWidths(*(hdl.inputs.get(self.ports.get(role, ""), 32) for role in roles))

    def keeps_state(self, variant: int) -> bool:
        """Whether the caller does, so that the byte order is that of the state too."""
        sends_state = "send state" in str(self.variants[variant].get("steps"))
        return sends_state or isinstance(self.interface, Chained)


def proposals(
    hdl: Hdl, algorithm: HashFunction, interfaces: list[Interface], source: str
) -> list[Proposal]:
    """The best first: those that lack no port, and of them those that use most, by their names."""
    clocks = ["_".join(name_words(name)) for name in dict.fromkeys(_EDGE.findall(source))]
    found = [_propose(interface, hdl, algorithm, clocks) for interface in interfaces]

    def doubt(proposal: Proposal) -> tuple[float, int]:
        ports = proposal.ports
        as_named = sum(role == port for role, port in ports.items())
        return len(proposal.missing) / max(len(ports), 1), -len(ports) - as_named

    return sorted(found, key=doubt)


class _Matching:
    """Giving each role of an interface a port, the surest names first.

    ports : By role.
    free  : The ports that no role has.
    spare : Those that no role should get. Among them are the inputs of `random` bits.
    """

    def __init__(self, interface: Interface, hdl: Hdl, algorithm: HashFunction):
        self._interface, self._hdl, self._algorithm = interface, hdl, algorithm
        self._roles = {
            role.name: role for role in interface.roles(algorithm) if role.name != "mode"
        }
        self._widths = hdl.inputs | hdl.outputs
        self.ports: dict[str, Any] = {}
        self.free = [port for port in self._widths if port not in interface.tied_low]
        inputs = (port for port in self.free if port in hdl.inputs)
        self.random = [port for port in inputs if is_random(port, hdl.inputs[port])]
        self.spare = {*self.random, *filter(is_aside, self.free)}

    @property
    def missing(self) -> list[str]:
        needed = (name for name, role in self._roles.items() if not role.is_optional)
        return [name for name in needed if name not in self.ports]

    def match(self, clocks: list[str]) -> None:
        roles, ports = self._roles, self.ports
        for name in roles:
            self._take(name, [f"^{name}$"])
        for name, words in {**_COMMON, **self._interface.port_words}.items():
            if name != "start" or not {"init", "update"} & ports.keys():
                self._take(name, words)
        if "done" in roles and not {"ready", "busy"} & ports.keys():
            self._take("done", ["intr|irq|interrupt"])
        if "more" in roles and self._algorithm.output_block_bits:
            self._take("more", ["more|run|squeeze"])
        self._take("clk", [f"^{name}$" for name in clocks])
        for name, role in roles.items():
            if not role.is_optional or self._interface.guesses_optional_roles:
                self._take(name, [name, *(f"{alias}$" for alias in role.aliases)])
        self._prefer_full()
        self._add_twins()

    def _take(self, name: str, patterns: list[str]) -> None:
        """Give a role the best port of the first pattern that has one. A `!` before it inverts."""
        role, ports, widths = self._roles[name], self.ports, self._widths
        if name in ports or (name == "rst" and "rst_n" in ports):
            return
        # The handshake of a stream is usually named like its data, and unlike the other stream's.
        side = name[: len("s_axis_")]
        data, other_data = ports.get(f"{side}tdata", ""), ports.get(_OTHER_DATA.get(side, ""), "")
        fitting = [
            port
            for port in self.free
            if (port in self._hdl.inputs) == role.is_input
            and port not in self.spare
            and (not data or _shared(port, data) >= _shared(port, other_data))
            and self._interface.may_be(role, widths[port], widths.get(data))
        ]
        for pattern in patterns:
            if named := [port for port in fitting if holds(port, pattern.lstrip("!"))]:
                port = max(named, key=lambda it: (_shared(it, data), widths[it], -len(it)))
                ports[name] = f"!{port}" if pattern.startswith("!") else port
                self.free.remove(port)
                return

    def _prefer_full(self) -> None:
        """Beside a `full`, a plain `ready` says that the core is idle."""
        ports = self.ports
        ready = ports.get("s_axis_tready", "")
        if ready not in self._hdl.outputs or _shared(ready, ports.get("s_axis_tdata", "")):
            return
        del ports["s_axis_tready"]
        self._take("s_axis_tready", ["!full"])
        if "s_axis_tready" in ports:
            self.free.append(ready)
        else:
            ports["s_axis_tready"] = ready

    def _add_twins(self) -> None:
        for name, pattern in _TWINS.items():
            bits = (port for port in self.free if self._hdl.inputs.get(port) == 1)
            twins = [port for port in bits if port not in self.spare and holds(port, pattern)]
            if twins and name in self.ports:
                self.free = [port for port in self.free if port not in twins]
                self.ports[name] = [self.ports[name], *twins]


def _propose(
    interface: Interface, hdl: Hdl, algorithm: HashFunction, clocks: list[str]
) -> Proposal:
    matching = _Matching(interface, hdl, algorithm)
    matching.match(clocks)
    ports, free, random, missing = matching.ports, matching.free, matching.random, matching.missing
    widths = hdl.inputs | hdl.outputs
    masks = {"random": random} if random else {}
    for key, name in zip(("input_shares", "output_shares"), interface.channels[:2]):
        port = ports.get(name)
        side = hdl.inputs if port in hdl.inputs else hdl.outputs
        if random and interface.takes_shares and port and len(shares := shares_of(port, side)) > 1:
            masks[key] = shares
            del ports[name]
    masked = {port for each in masks.values() for port in each}
    left = [port for port in free if port in hdl.inputs and port not in masked]
    modes = _mode_ports([port for port in left if port not in matching.spare], widths)
    if modes:
        ports["mode"] = modes[0] if len(modes) == 1 else "{" + ", ".join(modes) + "}"
    constants = {port: likely_constant(port, widths[port]) for port in left if port not in modes}
    proposal = Proposal(interface, ports, constants, masks, modes, missing)
    idle = [port for port in free if hdl.outputs.get(port) == 1 and holds(port, f"{READY}|idle")]
    proposal.variants = [*_ends_by_command(ports, idle), *_variants(interface, ports)]
    return proposal


def _mode_ports(inputs: list[str], widths: dict[str, int]) -> list[str]:
    """Those that choose the algorithm between them, as far as all their values can be listed."""
    chosen: list[str] = []
    for port in inputs:
        if holds(port, _MODE) and sum(widths[each] for each in [*chosen, port]) <= MAX_MODE_BITS:
            chosen.append(port)
    return chosen


def _ends_by_command(ports: dict[str, Any], idle: list[str]) -> list[dict[str, Any]]:
    """A stream core that is given whole blocks may want its `last` once it is done with them."""
    role = "finish" if "finish" in ports else "s_axis_tlast"
    counts = {"s_axis_tkeep", "s_axis_bytes", "s_axis_bits", "length"} & ports.keys()
    if not (idle and "s_axis_tready" in ports and isinstance(ports.get(role), str)) or counts:
        return []
    finish = f"wait {idle[0]} and {ports['s_axis_tready']}; pulse {ports[role]}"
    others = {name: port for name, port in ports.items() if name != role}
    return [{"pads": False, "ports": others, "steps": {"finish": finish}}]


def _shared(port: str, other: str) -> int:
    return len(set(name_words(port)) & set(name_words(other))) if other else 0


def _variants(interface: Interface, ports: dict[str, Any]) -> list[dict[str, Any]]:
    variants = interface.likely_keys(ports)
    for role, other in interface.or_else.items():
        if role in ports:
            renamed = {other if name == role else name: port for name, port in ports.items()}
            variants += [
                variant | {"ports": renamed} for variant in variants if "ports" not in variant
            ]
    return variants
