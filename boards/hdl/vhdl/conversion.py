"""One VHDL entity, with all that it instantiates, as Verilog."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from boards.hdl.verilog_text import without_comments
from boards.hdl.vhdl.drivers import join_drivers, lost_latches
from boards.hdl.vhdl.ghdl import Ghdl
from boards.hdl.vhdl.netlist import Gate, Module, Unsupported, read_dump
from boards.hdl.vhdl.registers import infer_registers
from boards.hdl.vhdl.verilog import Instantiated, as_verilog
from crypto_fpga.external.keys import suggestion
from protocol.errors import ToolError

# From this version on, GHDL's own Verilog is used: its netlist has other names and gates.
_OWN_VERILOG_FROM = 5


class Converted(NamedTuple):
    """`ports` gives the direction and width of each of the top module's."""

    text: str
    top: str
    ports: dict[str, tuple[str, int]]


class Conversion:
    """`verilog` has the text of each Verilog module that a component may stand for.

    Every module's name starts with `prefix`.
    """

    def __init__(
        self,
        ghdl: Ghdl,
        folder: Path,
        entity: str,
        generics: Mapping[str, str],
        verilog: Mapping[str, str],
        prefix: str = "",
    ):
        self.ghdl, self.folder, self.verilog, self.prefix = ghdl, folder, verilog, prefix
        self.synthesise = partial(ghdl.synthesise, folder, entity, generics)

    def run(self) -> Converted:
        if self.ghdl.major_version(self.folder) >= _OWN_VERILOG_FROM:
            return self._by_ghdl_alone()
        modules = read_dump(self.synthesise("dump"))
        # A latch that is found again may show the next one behind it.
        while self.ghdl.rewrite(lost_latches(modules)):
            modules = read_dump(self.synthesise("dump"))
        names: dict[Module, str] = {}
        for module in modules:
            name = self.prefix + module.name
            names[module] = f"{name}_{len(names)}" if name in names.values() else name
        try:
            targets = self._targets(modules, names)
            texts = []
            for module in reversed(modules):
                if module.has_body:
                    infer_registers(module)
                    join_drivers(module)
                    texts.append(as_verilog(module, names[module], targets))
        except Unsupported as problem:
            raise ToolError(
                f"{self.ghdl.project.path}: The VHDL cannot be converted to Verilog:\n"
                f"{self.ghdl.with_real_names(str(problem))}."
            ) from None
        top = modules[0]
        ports = {name: ("input", net.width) for name, net in top.inputs.items()}
        ports |= {name: ("output", net.width) for name, net in top.outputs.items()}
        return Converted(self.ghdl.with_real_names("\n".join(texts)), names[top], ports)

    def _by_ghdl_alone(self) -> Converted:
        modules = re.findall(r"(?ms)^module .*?^endmodule\n", self.synthesise("verilog"))
        text = self.ghdl.with_real_names("\n".join(modules))
        defined = [module.split()[1] for module in modules]
        for name in defined:
            declared_or_used = rf"(?m)^(module |  ){re.escape(name)}(?=\s)"
            text = re.sub(declared_or_used, rf"\1{self.prefix}{name}", text)
        declared = re.findall(r"(input|output) +(?:\[(\d+):0\] )?(\w+)", modules[-1].split(";")[0])
        ports = {name: (direction, int(high or 0) + 1) for direction, high, name in declared}
        return Converted(text, self.prefix + defined[-1], ports)

    def _targets(self, modules: list[Module], names: dict[Module, str]) -> dict[Gate, Instantiated]:
        """Architectures of one entity, and entities of one name in two libraries, are namesakes.

        GHDL makes a module when it meets its first instance, so they come in that order.
        """
        namesakes: dict[str, list[Module]] = defaultdict(list)
        for module in modules:
            namesakes[module.name].append(module)
        met: dict[str, list[object]] = defaultdict(list)
        targets = {}
        for parent in modules:
            for gate in parent.gates:
                if not gate.is_instance:
                    continue
                choices = namesakes[gate.kind]
                if not choices[0].has_body:
                    targets[gate] = self._in_verilog(parent, gate, choices)
                    continue
                asked = self._asked_for(gate) if len(choices) > 1 else None
                if asked not in met[gate.kind]:
                    met[gate.kind].append(asked)
                module = choices[met[gate.kind].index(asked) % len(choices)]
                targets[gate] = Instantiated(module, names[module])
        for name, kinds in met.items():
            if len(kinds) != len(namesakes[name]):
                raise ToolError(
                    f"GHDL gave {len(namesakes[name])} architectures the one name {name}. This is "
                    "no fault of your core; instantiating each as `entity work.NAME(ARCHITECTURE)` "
                    "avoids it."
                )
        return targets

    def _asked_for(self, gate: Gate) -> tuple[str, str]:
        """The library and the architecture that an instance names, itself or by `for ... use`."""
        copy, line, column = gate.place.rsplit(":", 2)
        text = self.ghdl.texts[copy]
        start = text.offset(int(line), int(column))
        entity = r"entity\s+(\w+)\.\w+\s*(?:\(\s*(\w+))?"
        asked = re.compile(rf"\w+\s*:\s*{entity}").match(text.code, start)
        if not asked and (it := text.first(r"(\w+)\s*:\s*(?:component\s+)?(\w+)", start)):
            for labels in (rf"[\w\s,]*\b{it[1]}\b[\w\s,]*", r"\s+(?:all|others)\s*"):
                bindings = list(
                    text.find(rf"\bfor\b{labels}:\s*{it[2]}\s+use\s+{entity}", 0, start)
                )
                asked = asked or next(reversed(bindings), None)
        library, architecture = asked.groups("") if asked else ("work", "")
        return self.ghdl.libraries[copy] if library == "work" else library, architecture

    def _in_verilog(self, parent: Module, gate: Gate, components: list[Module]) -> Instantiated:
        name = _spelled(gate.kind, " ".join(self.verilog))
        if name in self.verilog and not gate.inputs + gate.outputs:
            raise Unsupported(f"{gate.place}: the module {name} needs a component declaration")
        if name not in self.verilog:
            entities = [unit for text in self.ghdl.texts.values() for unit in text.units("entity")]
            place = self.ghdl.with_real_names(gate.place.rpartition(":")[0])
            raise self.ghdl.project.error(
                f"{place}: `{gate.name}` is an instance of the component {gate.kind}, but no "
                f"source has an entity or a module of that name. Add its file to `sources`."
                + suggestion(gate.kind, [*entities, *self.verilog])
            )
        shape = (len(gate.inputs), len(gate.outputs))
        component = next(c for c in components if (len(c.inputs), len(c.outputs)) == shape)
        spell = partial(_spelled, within=self.verilog[name])
        parameters = {}
        if component.generics:
            for generic, bits in self._generics(parent, gate).items():
                parameters[spell(generic)] = _parameter(component.generics.get(generic, ""), bits)
        return Instantiated(component, name, parameters, spell)

    @cached_property
    def _own_verilog(self) -> str:
        return self.synthesise("verilog")

    def _generics(self, parent: Module, gate: Gate) -> dict[str, str]:
        """The bits of a component's generics, which only GHDL's own Verilog shows."""
        found = re.search(
            rf"(?ms)^module {parent.name}\b.*?^  {gate.kind} #\(([^;]*)\)\n +{gate.name} \(",
            self._own_verilog,
        )
        if found is None:
            raise Unsupported(f"{gate.place}: GHDL does not give the generics of `{gate.name}`")
        return dict(re.findall(r"\.(\w+)\((?:\d+'b(\w+)|\"\")\)", found[1]))


def _spelled(name: str, within: str) -> str:
    """VHDL ignores letter case, and Verilog does not."""
    spellings = re.findall(rf"(?i)(?<![\w$]){name}(?![\w$])", without_comments(within))
    return name if name in spellings or not spellings else str(spellings[0])


def _parameter(kind: str, bits: str) -> str:
    if kind == "string":
        return json.dumps(int(bits or "0", 2).to_bytes(len(bits) // 8).decode("latin-1"))
    if kind == "integer":
        return str(int(bits, 2) - (int(bits[0]) << len(bits)))
    return f"{len(bits)}'b{bits}"
