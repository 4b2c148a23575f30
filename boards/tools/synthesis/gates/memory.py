"""Memories as registers and multiplexers, and the block RAMs that Yosys has no model of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from boards.tools.synthesis.gates.circuit import HIGH, LOW, MuxCircuit, Net, Register

Pins = Mapping[str, Sequence[Net]]
# Which of a memory's bits is a given bit of a given word.
Layout = Callable[[int, int], int]


@dataclass(frozen=True)
class Write:
    """A port that writes. `enables` has one net for each bit of `data`."""

    clock: Net
    address: Sequence[Net]
    enables: Sequence[Net]
    data: Sequence[Net]
    layout: Layout


class Memory:
    """`contents` has a character for each bit, lowest first. All `writes` share a clock.

    A bit that no port can write is a constant, so a ROM costs no registers.
    """

    def __init__(self, circuit: MuxCircuit, contents: str, writes: Sequence[Write]):
        self.circuit = circuit
        self.bits = [HIGH if bit == "1" else LOW for bit in contents]
        registers: dict[int, Register] = {}
        for port in writes:
            if all(enable == LOW for enable in port.enables):
                continue
            for word, select in _decoded(circuit, port.address).items():
                for bit, (enable, data) in enumerate(zip(port.enables, port.data)):
                    index = port.layout(word, bit)
                    if index not in registers:
                        self.bits[index] = net = circuit.new_net()
                        registers[index] = Register(net, net, port.clock)
                        if contents[index] in "01":
                            circuit.power_up[net] = int(contents[index])
                    held = registers[index]
                    written = circuit.mux(circuit.both(select, enable), held.data, data)
                    registers[index] = held._replace(data=written)
        circuit.registers += registers.values()

    def read(self, address: Sequence[Net], bit: int, layout: Layout) -> Net:
        return self.circuit.choose(address, lambda word: self.bits[layout(word, bit)])


def _decoded(circuit: MuxCircuit, address: Sequence[Net]) -> dict[int, Net]:
    """For each word that the address can reach, a net that is high when it does."""
    selects = {0: HIGH}
    for place, net in enumerate(address):
        selects = {
            word | level << place: select
            for word, lower_bits_match in selects.items()
            for level, matches in enumerate((circuit.inverse(net), net))
            if (select := circuit.both(matches, lower_bits_match)) != LOW
        }
    return selects


@dataclass(frozen=True)
class _Port:
    """One side of an 18-kbit block RAM. Its output register loads when `enable` is high.

    shows  : What a write leaves there: the `old` word, the `new` one, or `nothing`.
    first, after_reset : That register's values, with the lowest bit first.
    """

    write: Write
    enable: Net
    reset: Net
    outputs: Sequence[Net | None]
    shows: str
    first: str = ""
    after_reset: str = ""


def add_block_ram(
    circuit: MuxCircuit, kind: str, parameters: Mapping[str, Any], pins: Pins
) -> bool:
    """Add the cell, if it is one of the block RAMs that are known here."""
    if kind == "DP16KD":
        contents, ports = _ecp5(circuit, parameters, pins)
    elif re.fullmatch(r"RAMB16(_S\d+)+", kind):
        contents, ports = _spartan3(circuit, list(map(int, kind.split("_S")[1:])), parameters, pins)
    else:
        return False
    memory = Memory(circuit, contents, [port.write for port in ports])
    for port in ports:
        side, writes = port.write, LOW
        for enable in set(side.enables):
            writes = circuit.either(enable, writes)
        for bit, output in enumerate(port.outputs):
            if output is None:
                continue
            value = memory.read(side.address, bit, side.layout)
            if port.shows == "new":
                value = circuit.mux(side.enables[bit], value, side.data[bit])
            elif port.shows == "nothing":
                value = circuit.mux(writes, value, output)
            value = circuit.mux(port.enable, output, value)
            value = circuit.mux(port.reset, value, int(port.after_reset[bit : bit + 1] == "1"))
            clear = port.reset if parameters.get("RESETMODE") == "ASYNC" else LOW
            circuit.registers.append(Register(output, value, side.clock, clear=clear))
            circuit.power_up[output] = int(port.first[bit : bit + 1] == "1")
    return True


def _layout(width: int) -> tuple[int, Layout]:
    """The address bits that a port has no use for, and its layout. Narrow ones skip bit nine."""
    if width >= 9:
        return (width * 8 // 9).bit_length() - 1, lambda word, bit: word * width + bit
    return width.bit_length() - 1, lambda word, bit: (word * width + bit) * 9 // 8


def _ecp5(
    circuit: MuxCircuit, parameters: Mapping[str, Any], pins: Pins
) -> tuple[str, list[_Port]]:
    def pin(name: str) -> Net:
        return (pins.get(name) or [LOW])[0]

    def side(name: str) -> _Port:
        width = int(parameters[f"DATA_WIDTH_{name}"], 2)
        unused, layout = _layout(width)
        # At 36 bits, side A writes with the data pins of both, and side B reads with those of both.
        places = [f"{each}{n}" for each in ("AB" if is_wide else name) for n in range(18)]
        if is_wide and width < 36:
            places = places[18:]
        places = places[:width]
        address = [pin(f"AD{name}{n}") for n in range(14)]
        writes = circuit.both(pin(f"WE{name}"), pin(f"CE{name}"))
        enables = [
            circuit.both(writes, address[n // 9] if width > 9 else HIGH) for n in range(width)
        ]
        clock = pin(f"CLK{name}")
        clock = circuit.inverse(clock) if parameters[f"CLK{name}MUX"] == "INV" else clock
        data = [pin(f"DI{place}") for place in places]
        outputs = [pin(f"DO{place}") or None for place in places]
        shows = {"WRITETHROUGH": "new", "READBEFOREWRITE": "old"}
        return _Port(
            Write(clock, address[unused:], enables, data, layout),
            pin(f"CE{name}"),
            pin(f"RST{name}"),
            [] if is_wide and name == "A" else outputs,
            shows.get(parameters.get(f"WRITEMODE_{name}", ""), "nothing"),
        )

    is_wide = int(parameters["DATA_WIDTH_A"], 2) == 36
    # Each word of 18 bits is filled up to 20.
    rows = "".join(parameters[f"INITVAL_{row:02X}"][::-1] for row in range(64))
    return "".join(rows[at : at + 18] for at in range(0, len(rows), 20)), [side("A"), side("B")]


def _spartan3(
    circuit: MuxCircuit, widths: Sequence[int], parameters: Mapping[str, Any], pins: Pins
) -> tuple[str, list[_Port]]:
    def with_ninth(data: Sequence[Any], parity: Sequence[Any], width: int) -> list[Any]:
        return [parity[n // 9] if n % 9 == 8 else data[n - n // 9] for n in range(width)]

    def side(name: str, width: int) -> _Port:
        def bus(pin: str, unconnected: Net | None) -> list[Any]:
            absent: Sequence[Any] = [unconnected] * 32
            data, parity = (pins.get(each + name) or absent for each in (pin, pin + "P"))
            return with_ninth(data, parity, width)

        def value(parameter: str) -> str:
            bits = parameters[parameter + suffix][::-1].ljust(width, "0")
            return "".join(with_ninth(bits, bits[width - width // 9 :], width))

        suffix = name and f"_{name}"
        clock, enable, write, reset = (pins[pin + name][0] for pin in ("CLK", "EN", "WE", "SSR"))
        enables = [circuit.both(write, enable)] * width
        shows = {"WRITE_FIRST": "new", "READ_FIRST": "old"}
        return _Port(
            Write(clock, pins["ADDR" + name], enables, bus("DI", LOW), _layout(width)[1]),
            enable,
            circuit.both(reset, enable),
            bus("DO", None),
            shows.get(parameters["WRITE_MODE" + suffix], "nothing"),
            value("INIT"),
            value("SRVAL"),
        )

    data, parity = (
        "".join(parameters.get(f"{name}_{row:02X}", "0" * 256)[::-1] for row in range(rows))
        for name, rows in (("INIT", 64), ("INITP", 8))
    )
    names = ["A", "B"] if len(widths) == 2 else [""]
    return "".join(with_ninth(data, parity, 18 * 1024)), list(map(side, names, widths))
