"""What slang learns by elaborating a Verilog text: memory files, open inputs, missing modules.

slang is stricter than simulators are, so its errors are ignored. Verilator has the last word.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import pyslang
from pyslang import ast, parsing, syntax

from boards.hdl.includes import TOOL_MACROS
from boards.hdl.memories import Call, MemoryLoad

_READMEM = ("$readmemh", "$readmemb")
_DIRECTIVES = (b"`if", b"`else", b"`elsif", b"`endif", b"`line", b"`define")
_LENIENT = (
    ast.CompilationFlags.AllowUseBeforeDeclare
    | ast.CompilationFlags.AllowHierarchicalConst
    | ast.CompilationFlags.AllowMergingAnsiPorts
    | ast.CompilationFlags.RelaxEnumConversions
    | ast.CompilationFlags.RelaxStringConversions
    | ast.CompilationFlags.AllowTopLevelIfacePorts
    | ast.CompilationFlags.DisableInstanceCaching
)


@dataclass
class Unknown:
    """An instance of a module that the text lacks, with the parameters and ports that it names."""

    module: str
    place: str
    parameters: list[str]
    ports: list[str]


@dataclass
class Elaborated:
    """`calls` are by their offset in the text's bytes."""

    calls: dict[int, Call] = field(default_factory=dict)
    open_inputs: list[str] = field(default_factory=list)
    unknown: list[Unknown] = field(default_factory=list)


def elaborate(text: str, top: str, parameters: dict[str, str]) -> Elaborated:
    """As the simulator reads the text and, if it can tell them apart, as a synthesiser does."""
    findings = Elaborated()
    tells_apart = any(macro in text for macros in TOOL_MACROS for macro in macros)
    for macros in TOOL_MACROS if tells_apart else TOOL_MACROS[:1]:
        reading = _Reading(text, macros, findings)
        reading.walk(top, parameters)
        if (bare := reading.without_faulty_statements()) != text:
            _Reading(bare, macros, findings).walk(top, parameters)
    return findings


def parse(text: str, macros: tuple[str, ...] = TOOL_MACROS[0]) -> Any:
    """A syntax tree, in the language that fits: SystemVerilog forbids names that Verilog allows."""
    trees = []
    for version in (pyslang.LanguageVersion.Default, pyslang.LanguageVersion.v1364_2005):
        options = parsing.PreprocessorOptions()
        options.predefines, options.languageVersion = list(macros), version
        options.undefines = ["__slang__"]
        # The files that the text needs are in it already.
        options.maxIncludeDepth = 0
        manager = pyslang.SourceManager()
        trees.append(syntax.SyntaxTree.fromText(text, manager, options=pyslang.Bag([options])))
        if not _errors(trees[-1]):
            break
    return min(trees, key=_errors)


def overrides(text: str, top: str, parameters: dict[str, str], module: str) -> list[dict[str, Any]]:
    """For each instance of `module`, the values that it gives to parameters."""
    compilation, found = compiled(parse(text), top, parameters), []

    def note(instance: Any) -> None:
        if instance.definition.name == module:
            given = (each for each in instance.body.parameters if each.isOverridden)
            found.append({each.name: pyslang.ConstantValue(each.value.value) for each in given})

    handlers = {ast.SymbolKind.GenerateBlock: skip_if_left_out, ast.SymbolKind.Instance: note}
    compilation.getRoot().visit(lookup_table=handlers)
    return found


def modules_below(text: str, top: str) -> set[str]:
    """The top and all that it instantiates, as any tool reads the text's `ifdef`s."""
    parts: dict[str, set[str]] = defaultdict(set)

    def note(module: Any) -> None:
        inside = parts[module.header.name.valueText]
        kind = syntax.SyntaxKind.HierarchyInstantiation
        module.visit(lookup_table={kind: lambda instance: inside.add(instance.type.valueText)})

    for macros in TOOL_MACROS:
        tree = parse(text, macros)
        tree.root.visit(lookup_table={syntax.SyntaxKind.ModuleDeclaration: note})
    reached = {top}
    while fresh := {part for module in reached for part in parts[module]} - reached:
        reached |= fresh
    return reached


def is_legal(text: str, top: str, parameters: dict[str, str]) -> bool:
    compilation = compiled(parse(text), top, parameters)
    return not any(fault.isError() for fault in compilation.getAllDiagnostics())


def compiled(tree: Any, top: str, parameters: dict[str, str]) -> Any:
    options = ast.CompilationOptions()
    options.topModules, options.flags, options.errorLimit = {top}, _LENIENT, 0
    options.defaultTimeScale = pyslang.TimeScale()
    options.paramOverrides = [f"{name}={literal}" for name, literal in parameters.items()]
    compilation = ast.Compilation(pyslang.Bag([options]))
    compilation.addSyntaxTree(tree)
    return compilation


def unpacked(kind: Any) -> tuple[Any, list[Any]]:
    """An array's element type, and the range of each dimension."""
    kind, ranges = kind.canonicalType, []
    while kind.kind == ast.SymbolKind.FixedSizeUnpackedArrayType:
        ranges.append(kind.range)
        kind = kind.elementType.canonicalType
    return kind, ranges


def _errors(tree: Any) -> int:
    return sum(fault.isError() for fault in tree.diagnostics)


class _Reading:
    def __init__(self, text: str, macros: tuple[str, ...], findings: Elaborated):
        self.tree = parse(text, macros)
        self.manager = self.tree.sourceManager
        self.source = text.encode()
        self.findings = findings
        self.is_simulated = macros == TOOL_MACROS[0]
        self.faulty_blocks: set[tuple[int, int]] = set()
        self.assigned: dict[str, list[Any]] = defaultdict(list)

    def walk(self, top: str, parameters: dict[str, str]) -> None:
        compilation = compiled(self.tree, top, parameters)
        self.root = compilation.getRoot()
        calls: list[Any] = []
        handlers: dict[Any, Any] = {
            ast.SymbolKind.GenerateBlock: skip_if_left_out,
            ast.SymbolKind.Instance: self._instance,
            ast.SymbolKind.UninstantiatedDef: self._unknown,
        }
        if b"$readmem" in self.source:
            self.tree.root.visit(lookup_table={syntax.SyntaxKind.InvocationExpression: self._call})
            handlers |= {
                ast.SymbolKind.ProceduralBlock: self._block,
                ast.ExpressionKind.Call: calls.append,
                ast.ExpressionKind.Assignment: self._assignment,
            }
        for instance in self.root.topInstances:
            instance.body.visit(lookup_table=handlers)
        for call in calls:
            if call.subroutineName in _READMEM:
                self._load(call)

    def without_faulty_statements(self) -> str:
        """slang hides all of a block that has an error. Here such blocks hold only their calls."""
        source = bytearray(self.source)
        for start, end in self.faulty_blocks:
            spans = [
                call.span for call in self.findings.calls.values() if start <= call.span[0] < end
            ]
            if spans:
                # Offsets, lines and directives stay as they are.
                source[start:end] = b"\n".join(
                    line if line.lstrip().startswith(_DIRECTIVES) else b" " * len(line)
                    for line in self.source[start:end].split(b"\n")
                )
            for first, last in spans:
                source[first : last + 1] = self.source[first:last] + b";"
        return source.decode()

    def _block(self, block: Any) -> None:
        written = getattr(block.syntax, "statement", None)
        if (
            block.body.bad
            and written
            and written.kind == syntax.SyntaxKind.SequentialBlockStatement
        ):
            begin, end = self._offset(written.begin), self._offset(written.end)
            self.faulty_blocks.add((begin + len("begin"), end))

    def _place(self, location: Any) -> tuple[str, int]:
        location = self.manager.getFullyExpandedLoc(location)
        return self.manager.getFileName(location), self.manager.getLineNumber(location)

    def _offset(self, token: Any) -> int:
        """Where the token is written, which for a macro's is in its definition."""
        return int(self.manager.getFullyOriginalLoc(token.location).offset)

    def _value(self, expression: Any) -> Any:
        return expression.eval(ast.EvalContext(self.root))

    def _instance(self, instance: Any) -> None:
        for connection in instance.portConnections:
            port = connection.port
            is_input = getattr(port, "direction", None) == ast.ArgumentDirection.In
            if is_input and connection.expression is None:
                file, line = self._place(instance.location)
                self.findings.open_inputs.append(
                    f"{file}:{line}: The input `{port.name}` of `{instance.name}` is not "
                    "connected, so it may be 0 in one tool and 1 in another."
                )

    def _unknown(self, instance: Any) -> None:
        assignment = instance.syntax.parent.parameters
        written = assignment.parameters if assignment else []
        parameters = [
            each.name.valueText
            for each in written
            if each.kind == syntax.SyntaxKind.NamedParamAssignment
        ]
        file, line = self._place(instance.location)
        ports = [name for name in instance.portNames if name]
        self.findings.unknown.append(
            Unknown(instance.definitionName, f"{file}:{line}", parameters, ports)
        )

    def _assignment(self, assignment: Any) -> None:
        if assignment.left.kind == ast.ExpressionKind.NamedValue:
            self.assigned[assignment.left.symbol.hierarchicalPath].append(assignment.right)

    def _call(self, node: Any) -> None:
        """Note where a `$readmem` is written, whether or not any instance runs it."""
        name = node.getFirstToken()
        if name.valueText not in _READMEM or not node.arguments:
            return
        commas = [each for each in node.arguments.parameters if isinstance(each, parsing.Token)]
        marks = [node.arguments.openParen, *commas, node.arguments.closeParen]
        cuts = [self._offset(mark) for mark in marks]
        start = self._offset(name)
        if len(cuts) < 3 or cuts != sorted(cuts) or cuts[0] < start:
            return
        written = self.manager.getFullyOriginalLoc(node.arguments.closeParen.location)
        call = Call(
            span=(start, cuts[-1] + 1),
            base=name.valueText[-1],
            arguments=[self.source[a + 1 : b].decode().strip() for a, b in zip(cuts, cuts[1:])],
            place=self._place(written),
            is_in_macro=self.manager.isMacroLoc(name.location),
        )
        self.findings.calls.setdefault(start, call)

    def _load(self, expression: Any) -> None:
        call = self.findings.calls.get(self._offset(expression.syntax.getFirstToken()))
        if call is None:
            return
        name, memory, *bounds = expression.arguments
        memory = memory.left
        if memory.kind == ast.ExpressionKind.RangeSelect:
            call.arguments[1] = call.arguments[1].rpartition("[")[0] or call.arguments[1]
        ranges = [(each.lower, each.upper) for each in unpacked(memory.type)[1]]
        module = expression.subroutine.scope.containingInstance
        values = {
            parameter.name: parameter.value
            for parameter in (module.parameters if module else [])
            if parameter.kind == ast.SymbolKind.Parameter and not parameter.isLocalParam
        }
        values |= {
            f"({text})": self._value(each)
            for text, each in zip(call.arguments, expression.arguments)
        }
        call.loads.append(
            MemoryLoad(
                file=self._file_name(name),
                ranges=ranges,
                bounds=[_integer(self._value(bound)) for bound in bounds],
                constants={key: literal for key in values if (literal := as_literal(values[key]))},
                place=self._place(expression.sourceRange.start),
                is_simulated=self.is_simulated,
            )
        )

    def _file_name(self, expression: Any) -> str | None:
        """A constant, or a variable that is given just one."""
        while expression.kind == ast.ExpressionKind.Conversion and not self._value(expression):
            expression = expression.operand
        sources = [expression]
        if expression.kind == ast.ExpressionKind.NamedValue:
            symbol = expression.symbol
            if symbol.kind in (ast.SymbolKind.Variable, ast.SymbolKind.Net):
                initial = [symbol.initializer] if symbol.initializer else []
                sources = initial + self.assigned[symbol.hierarchicalPath]
        names = {self._value(source).convertToStr().value for source in sources}
        return names.pop() if len(names) == 1 else None


def skip_if_left_out(block: Any) -> Any:
    return ast.VisitAction.Skip if block.isUninstantiated else ast.VisitAction.Advance


def _integer(value: Any) -> int | None:
    is_known = isinstance(value.value, pyslang.SVInt) and not value.hasUnknown()
    return int(value.value) if is_known else None


def as_literal(value: Any) -> str | None:
    if isinstance(value.value, str):
        return json.dumps(value.value)
    number = _integer(value)
    if number is None:
        return None
    bits = value.value.bitWidth
    return f"{bits}'h{number % (1 << bits):x}"
