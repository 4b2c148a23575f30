"""VHDL entities that Verilog instantiates.

GHDL converts an entity for one set of generics at a time. So the Verilog gets a module of the
entity's name, which picks the conversion by its parameters.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from boards.hdl.elaboration import Unknown, as_literal, overrides
from boards.hdl.memories import Gathered
from boards.hdl.vhdl.conversion import Conversion
from boards.hdl.vhdl.ghdl import Ghdl
from boards.hdl.vhdl.verilog import escaped

_NOT_GIVEN = '"as in the VHDL"'


def entity_as_module(
    ghdl: Ghdl, folder: Path, instances: list[Unknown], design: Gathered, verilog: Mapping[str, str]
) -> str:
    name = instances[0].module
    source = ghdl.texts[ghdl.home_of(name) or ""]
    generics = source.interface(name, "generic")
    for instance in instances:
        for key in instance.parameters:
            if key.lower() not in generics:
                raise ghdl.project.error(f"{instance.place}: {name} has no generic {key}.")
    spellings = {key.lower(): key for each in instances for key in (*each.parameters, *each.ports)}

    def spell(word: str) -> str:
        return escaped(spellings.get(word.lower(), word))

    declarations = [f"  parameter {spell(key)}= {_NOT_GIVEN};" for key in generics]
    empty = "\n".join([f"module {escaped(name)};", *declarations, "endmodule"])
    variants = {}
    for given in overrides(f"{design.text}\n{empty}", design.top, design.parameters, name):
        literals = {key.lower(): as_literal(value) for key, value in given.items()}
        if None in literals.values():
            raise ghdl.project.error(
                f"{instances[0].place}: Give {name} only whole numbers and strings as generics."
            )
        tests = [f"{spell(key)}== {literals.get(key, _NOT_GIVEN)}" for key in generics]
        variants[" && ".join(tests) or "1"] = {
            key.lower(): _generic(generics[key.lower()], value) for key, value in given.items()
        }
    conditions = list(variants)
    converted = [
        Conversion(ghdl, folder, name, values, verilog, f"{name}{number}_").run()
        for number, values in enumerate(variants.values())
    ]

    # The fields of a record come where the record stands among the entity's ports.
    order = list(source.interface(name, "port"))
    ports = sorted(converted[0].ports, key=lambda port: _place_among(order, port.lower()))
    lines = [f"module {escaped(name)}({', '.join(map(spell, ports))});"]
    lines += declarations
    for port in ports:
        widths = [f"{when} ? {each.ports[port][1]} : " for when, each in zip(conditions, converted)]
        lines.append(f"  {converted[0].ports[port][0]} [({''.join(widths)}1) - 1:0] {spell(port)};")
    connections = ", ".join(f".{escaped(port)}({spell(port)})" for port in ports)
    for number, (when, each) in enumerate(zip(conditions, converted)):
        lines.append(f"  generate if ({when}) begin : variant{number}")
        lines.append(f"    {escaped(each.top)}converted ({connections});\n  end endgenerate")
    return "\n".join([*(each.text for each in converted), *lines, "endmodule\n"])


def _place_among(declared: list[str], port: str) -> int:
    """That of the port itself, or else of the last record that it may be a field of."""
    if port in declared:
        return declared.index(port)
    records = [place for place, name in enumerate(declared) if port.startswith(name)]
    return max(records, default=len(declared) - 1)


def _generic(kind: str, value: Any) -> str:
    """One of slang's constants as a value of the VHDL type `kind`."""
    if kind.startswith("string"):
        return str(value.convertToStr().value)
    number = int(value.value)
    if kind == "boolean":
        return "true" if number else "false"
    if kind in ("bit", "std_logic", "std_ulogic"):
        return f"'{number}'"
    if re.match(r"\w*(vector|signed)\b", kind):
        bounds = re.search(r"\(\s*(\d+)\s+(?:down)?to\s+(\d+)\s*\)", kind)
        bits = abs(int(bounds[1]) - int(bounds[2])) + 1 if bounds else value.value.bitWidth
        return f"{number % (1 << bits):0{bits}b}"
    return str(number)
