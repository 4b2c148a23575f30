"""Which variables of a design are registers.

slang says which blocks are built. Their text says what they hold, since slang hides all of a block
in which it finds an error, and it is stricter than simulators are.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pyslang import ast, parsing, syntax

from boards.hdl.elaboration import compiled, parse, skip_if_left_out
from crypto_fpga.gateware.verilog import Design

_Kind = syntax.SyntaxKind
_NAMES = (_Kind.IdentifierName, _Kind.IdentifierSelectName)
_EDGES = (parsing.TokenKind.PosEdgeKeyword, parsing.TokenKind.NegEdgeKeyword)
_CLOCKED = (ast.ProceduralBlockKind.AlwaysFF, ast.ProceduralBlockKind.AlwaysLatch)


def find_registers(
    design: Design, parameters: dict[str, str] | None = None
) -> list[tuple[str, str]]:
    """Each module with each of its variables that a clocked block or an `always_latch` sets."""
    compilation = compiled(parse("\n".join(design.files.values())), design.top, parameters or {})
    found: set[tuple[str, str]] = set()
    modules: dict[str, _Module] = {}

    def note(block: Any) -> None:
        if block.procedureKind in _CLOCKED or _has_edge(block.syntax):
            definition = block.declaringDefinition
            if definition.name not in modules:
                modules[definition.name] = _Module(definition.syntax)
            held = _AlwaysBlock(modules[definition.name], block.syntax).registers
            found.update(_declared(block, *target) for target in held)

    handlers = {
        ast.SymbolKind.GenerateBlock: skip_if_left_out,
        ast.SymbolKind.ProceduralBlock: note,
    }
    compilation.getRoot().visit(lookup_table=handlers)
    return sorted(found)


def _declared(block: Any, name: str, member: str) -> tuple[str, str]:
    """A dotted name is a field of a variable, or a variable of an interface or of another scope."""
    module = block.declaringDefinition.name
    symbol = block.parentScope.lookupName(name) if member else None
    if symbol is None or symbol.isValue:
        return module, name
    other = getattr(symbol, "interfaceDef", None) or getattr(symbol, "definition", None)
    return other.name if other else module, member


def _all(node: Any, *kinds: Any) -> list[Any]:
    nodes: list[Any] = []
    node.visit(lookup_table=dict.fromkeys(kinds, nodes.append))
    return nodes


def _names(node: Any) -> list[str]:
    return [each.identifier.valueText for each in _all(node, *_NAMES)]


def _has_edge(block: Any) -> bool:
    control = getattr(getattr(block, "statement", None), "timingControl", None)
    events = _all(control, _Kind.SignalEventExpression) if control else []
    return any(event.edge.kind in _EDGES for event in events)


class _Module:
    def __init__(self, node: Any):
        self.node = node
        tasks = _all(node, _Kind.TaskDeclaration)
        self.tasks = {task.prototype.name.getLastToken().valueText: task for task in tasks}
        ports = _all(node, _Kind.ImplicitAnsiPort, _Kind.PortDeclaration)
        self.ports = {d.name.valueText for port in ports for d in _all(port, _Kind.Declarator)}
        self._uses: Counter[str] | None = None

    def uses(self, name: str) -> int:
        if self._uses is None:
            self._uses = Counter(_names(self.node))
        return self._uses[name]


class _AlwaysBlock:
    """What `<=` sets is a register. So is what `=` sets, unless it is only a step on the way:
    always set before it is read, and never read elsewhere."""

    def __init__(self, module: _Module, block: Any):
        self.module = module
        # Most modules have no task, and listing a block's names takes time.
        named = _names(block) if module.tasks else []
        calls = [module.tasks[name] for name in named if name in module.tasks]
        self.registers = {
            target
            for node in [block, *calls]
            for each in _all(node, _Kind.NonblockingAssignmentExpression)
            for target in self._targets(each.left)
        }
        self._set: set[tuple[str, str]] = set()
        self._read_early: set[str] = set()
        self._follow(block, set())
        inside = Counter(_names(block)) if self._set else Counter()
        self.registers |= {
            (name, member)
            for name, member in self._set
            if name in self._read_early | module.ports or module.uses(name) > inside[name]
        }

    def _targets(self, left: Any) -> Iterator[tuple[str, str]]:
        """Each name that is set, with what follows its dot, if it has one."""
        if left.kind == _Kind.ConcatenationExpression:
            for part in _children(left):
                yield from self._targets(part)
        elif names := _names(left):
            while left.kind == _Kind.ScopedName and left.left.kind == _Kind.ScopedName:
                left = left.left
            yield names[0], _names(left.right)[0] if left.kind == _Kind.ScopedName else ""

    def _follow(self, node: Any, written: set[str]) -> set[str]:
        """`written` is what is surely set before `node`. Returns what is after it."""
        if node.kind in _NAMES and node.identifier.valueText not in written:
            self._read_early.add(node.identifier.valueText)
        if node.kind.name.endswith("AssignmentExpression") and "Nonblocking" not in node.kind.name:
            targets = set(self._targets(node.left))
            self._set |= targets
            after = written | {name for name, _ in targets}
            self._follow(node.right, written)
            self._follow(node.left, after if node.kind == _Kind.AssignmentExpression else written)
            return after
        if node.kind == _Kind.ConditionalStatement:
            self._follow(node.predicate, written)
            otherwise = self._follow(node.elseClause, written) if node.elseClause else written
            return self._follow(node.statement, written) & otherwise
        if node.kind == _Kind.CaseStatement:
            self._follow(node.expr, written)
            arms = [self._follow(item, written) for item in node.items]
            is_full = any(item.kind == _Kind.DefaultCaseItem for item in node.items)
            return set.intersection(*arms) if is_full else written
        if node.kind == _Kind.ForLoopStatement:
            counters = {name for step in _children(node.steps) for name in _names(step)[:1]}
            after = self._follow(node.statement, written | counters)
            self._set -= {(name, "") for name in counters}
            return after
        for child in _children(node):
            written = self._follow(child, written)
        return written


def _children(node: Any) -> list[Any]:
    return [child for child in node if isinstance(child, syntax.SyntaxNode)]
