"""A module with plain vectors as ports, around a top that has interfaces or unpacked arrays.

The signal `tdata` of the interface port `s_axis` becomes `s_axis_tdata`. An array becomes one
vector of its name, with its lowest index in the low bits.
"""

from itertools import product
from typing import Any

from pyslang import ast

from boards.hdl.elaboration import compiled, parse, unpacked
from boards.hdl.vhdl.verilog import escaped

_DIRECTIONS = {ast.ArgumentDirection.In: "input", ast.ArgumentDirection.Out: "output"}


class UnfitPort(Exception):
    """A port that cannot become plain vectors."""


def shell(text: str, top: str, parameters: dict[str, str], name: str) -> str | None:
    """`None` if the top needs none. `PORT_NAME` in `parameters` sets an interface's `NAME`."""
    own = dict(parameters)
    # The symbols live only as long as their compilation.
    compilation = compiled(parse(text), top, own)
    ports = [port for it in compilation.getRoot().topInstances for port in it.body.portList]
    if not any(_is_interface(port) or _indices(port.type) != [""] for port in ports):
        return None
    instances = []
    for port in filter(_is_interface, ports):
        if not port.modport or port.interfaceDef is None or port.declaredRange:
            raise UnfitPort(
                f"The port `{port.name}` of {top} must be one interface that the sources hold, "
                "with a modport to give its directions."
            )
        given = [key for key in parameters if key.startswith(f"{port.name}_")]
        values = {key.removeprefix(f"{port.name}_"): own.pop(key) for key in given}
        instances.append(_instance(port.interfaceDef.name, values, f"inner_{port.name}", []))
    # The widths of an interface's signals are known once it is instantiated.
    probe = compiled(parse(f"{text}\nmodule {name}; {' '.join(instances)} endmodule\n"), name, {})
    declared: list[str] = []
    body: list[str] = []

    def add(flat: str, direction: Any, kind: Any, inner: str) -> None:
        parts = "{" + ", ".join(inner + index for index in reversed(_indices(kind))) + "}"
        way = _DIRECTIONS.get(direction, "inout")
        declared.append(f"{way} wire [{kind.bitstreamWidth - 1}:0] {escaped(flat)}")
        sides = (parts, escaped(flat)) if way == "input" else (escaped(flat), parts)
        body.append("assign {} = {};".format(*sides))

    for port in ports:
        inner = f"inner_{port.name}"
        if not _is_interface(port):
            element, sizes = unpacked(port.type)
            ranges = "".join(f"[{each.left}:{each.right}]" for each in sizes)
            instances.append(f"logic [{element.bitWidth - 1}:0] {inner} {ranges};")
            add(port.name, port.direction, port.type, inner)
            continue
        for signal in probe.getRoot().topInstances[0].body.find(inner).body.find(port.modport):
            if signal.kind == ast.SymbolKind.ModportPort:
                flat = f"{port.name}_{signal.name}"
                add(flat, signal.direction, signal.type, f"{inner}.{signal.name}")
    body.append(_instance(top, own, "core", [f".{port.name}({_actual(port)})" for port in ports]))
    header = f"module {name} (\n  " + ",\n  ".join(declared) + "\n);"
    return "\n  ".join([header, *instances, *body]) + "\nendmodule\n"


def _is_interface(port: Any) -> bool:
    return bool(port.kind == ast.SymbolKind.InterfacePort)


def _actual(port: Any) -> str:
    """Strict tools take a vector for an enumeration only through a cast."""
    is_enum = not _is_interface(port) and port.type.isEnum
    if is_enum and port.direction == ast.ArgumentDirection.In and "::" in port.type.lexicalPath:
        return f"{port.type.lexicalPath}'(inner_{port.name})"
    return f"inner_{port.name}"


def _instance(module: str, parameters: dict[str, str], name: str, connections: list[str]) -> str:
    values = ", ".join(f".{key}({value})" for key, value in parameters.items())
    return f"{module} {f'#({values}) ' if values else ''}{name} ({', '.join(connections)});"


def _indices(kind: Any) -> list[str]:
    cells = product(*(range(each.lower, each.upper + 1) for each in unpacked(kind)[1]))
    return ["".join(f"[{index}]" for index in cell) for cell in cells]
