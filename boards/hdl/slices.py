"""Indexed slices that are partly out of range, written out bit by bit for Verilator.

By IEEE 1800, 11.5.1, the bits that are in range are read or written as usual. Verilator reads
others if the slice reaches below the vector's lowest bit, and writes others at either end.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import pyslang
from pyslang import ast, parsing

from boards.hdl.elaboration import compiled, parse, skip_if_left_out

# Each variable in an index is tried with at least so many values, and at most the second number.
_FEWEST_SAMPLES, _MOST_SAMPLES = 256, 8192
_LONGEST_LOOP = 4096
_UP, _DOWN = ast.RangeSelectionKind.IndexedUp, ast.RangeSelectionKind.IndexedDown


class _Edit(NamedTuple):
    """Bytes of the text, with the lines that they stand on, and what Verilator is to read there."""

    start: int
    end: int
    place: str
    text: str | None


def with_safe_slices(text: str, top: str, parameters: dict[str, str]) -> tuple[str, list[str]]:
    """The new text, and a note for each slice that cannot be written out."""
    if not re.search(r"[+-]:", text):
        return text, []
    source, parts, done, notes = text.encode(), [], 0, []
    edits = _Finder(text, top, parameters).edits
    for start, end, place, new in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        # Instances with other parameters may each need another text.
        is_alone = sum((start, end) == edit[:2] for edit in edits) == 1
        if new and is_alone and start >= done:
            old = source[start:end].decode()
            parts += [source[done:start].decode(), f" `ifdef VERILATOR {new} `else {old} `endif "]
            done = end
        else:
            notes.append(
                f"{place}: This slice may be partly out of range, which Verilator gets wrong. So "
                "the core may be right. Widen the vector, or keep the slice within it."
            )
    return "".join([*parts, source[done:].decode()]), notes


class _Finder:
    def __init__(self, text: str, top: str, parameters: dict[str, str]):
        tree = parse(text)
        compilation = compiled(tree, top, parameters)
        self._source, self._manager = text.encode(), tree.sourceManager
        self._root = compilation.getRoot()
        self._counts: dict[Any, list[Any]] = {}
        self._written: set[Any] = set()
        self._statement: Any = None
        self.edits: set[_Edit] = set()
        handlers = {
            ast.SymbolKind.GenerateBlock: skip_if_left_out,
            ast.StatementKind.ForLoop: self._loop,
            ast.StatementKind.ExpressionStatement: self._note_statement,
            ast.ExpressionKind.Assignment: self._assignment,
            ast.ExpressionKind.RangeSelect: self._slice,
        }
        self._root.visit(lookup_table=handlers)

    def _note_statement(self, statement: Any) -> None:
        self._statement = statement

    def _assignment(self, assignment: Any) -> None:
        left = assignment.left
        self._written.update(getattr(left, "operands", [left]))

    def _loop(self, loop: Any) -> None:
        """Note the values of its counter, which often steps by the width of a slice."""
        starts = [(each, each.initializer) for each in loop.loopVars]
        for each in loop.initializers[:1]:
            starts += [(counter, each.right) for counter in _variables(each.left)]
        if len(starts) != 1 or starts[0][1] is None or loop.stopExpr is None:
            return
        [(counter, start)], context = starts, self._context({})
        values: list[int] = []
        if value := start.eval(context):
            context.createLocal(counter, value)
            while loop.stopExpr.eval(context).isTrue() and len(values) < _LONGEST_LOOP:
                values.append(int(context.findLocal(counter).value))
                for step in loop.steps:
                    step.eval(context)
        self._counts[counter] = values

    def _slice(self, select: Any) -> None:
        vector = select.value.type
        if select.selectionKind not in (_UP, _DOWN) or not (vector.isIntegral and select.syntax):
            return
        bounds, count = vector.fixedRange, select.type.fixedRange.width
        lowest = 0 if select.selectionKind == _UP else 1 - count
        is_written = select in self._written
        ends = {bounds.lower - 0.5, bounds.upper + 0.5}
        if not is_written:
            ends = {min(ends) if bounds.isDescending else max(ends)}

        def may_cross(base: int | None) -> bool:
            return base is None or any(0 < end - base - lowest < count - 1 for end in ends)

        if count == 1 or not any(map(may_cross, self._bases(select.left, bounds.upper + count))):
            return
        cast = "$signed" if select.left.type.isSigned else "$unsigned"
        base = f"{cast}({_spelled(select.left.syntax)})"
        # From the least significant element up.
        steps = range(lowest, lowest + count)[:: 1 if bounds.isDescending else -1]
        indices = [f"{base} + ({step})" for step in steps]
        whole = _spelled(select.syntax)
        name = _without_last_select(whole)

        def within(index: str) -> str:
            return f"$signed({index}) >= {bounds.lower} && $signed({index}) <= {bounds.upper}"

        fits = f"{within(indices[0])} && {within(indices[-1])}"
        if not is_written:
            bits = ", ".join(f"{name}[{index}]" for index in reversed(indices))
            self._add(select.syntax, f"({fits} ? {whole} : {{{bits}}})")
            return
        statement = self._statement
        assignment = statement and statement.expr
        is_whole = getattr(assignment, "left", None) is select
        if not is_whole or assignment.isCompound:
            self._add(select.syntax, None)
            return
        sets, size = "<=" if assignment.isNonBlocking else "=", select.type.bitWidth // count
        each = " ".join(
            f"if ({within(index)}) {name}[{index}] {sets} checker_bits[{size * number} +: {size}];"
            for number, index in enumerate(indices)
        )
        self._add(
            statement.syntax,
            f"begin : checker_slice_{statement.sourceRange.start.offset} "
            f"reg [{select.type.bitWidth - 1}:0] checker_bits; "
            f"checker_bits = {_spelled(assignment.syntax.right)}; "
            f"if ({fits}) {whole} {sets} checker_bits; else begin {each} end end",
        )

    def _bases(self, index: Any, reach: int) -> Iterator[int | None]:
        """Values of an index, with its variables up to `reach`. `None` may be any value."""
        variables = _variables(index)
        choices = [self._counts.get(each) or _samples(each.type, reach) for each in variables]
        settings = [
            [value if number == changed else others[0] for number, others in enumerate(choices)]
            for changed, values in enumerate(choices)
            for value in values
        ]
        is_small = len(settings) <= 64 and len(choices) <= 2
        for values in product(*choices) if is_small else settings:
            base = index.eval(self._context(dict(zip(variables, values))))
            if not isinstance(base.value, pyslang.SVInt):
                yield None  # It comes from an array, or from another module.
            elif not base.hasUnknown():
                yield int(base.value)

    def _context(self, values: dict[Any, int]) -> Any:
        context = ast.EvalContext(self._root, ast.EvalFlags.IsScript)
        context.pushEmptyFrame()
        for variable, value in values.items():
            bits = variable.type.bitWidth
            number = pyslang.SVInt(bits, value % (1 << min(bits, 64)), variable.type.isSigned)
            context.createLocal(variable, pyslang.ConstantValue(number))
        return context

    def _add(self, node: Any, text: str | None) -> None:
        first, last = node.getFirstToken(), node.getLastToken()
        manager = self._manager
        is_in_macro = manager.isMacroLoc(first.location) or manager.isMacroLoc(last.location)
        start = manager.getFullyExpandedLoc(first.location)
        place = f"{manager.getFileName(start)}:{manager.getLineNumber(start)}"
        end = manager.getFullyExpandedLoc(last.location).offset + len(last.rawText)
        self.edits.add(_Edit(start.offset, end, place, None if is_in_macro else text))


def _samples(kind: Any, reach: int) -> list[int]:
    count = min(max(reach, _FEWEST_SAMPLES), _MOST_SAMPLES, 1 << kind.bitWidth)
    return [*range(count), *([-1] if kind.isSigned else [])]


def _variables(expression: Any) -> list[Any]:
    names: list[Any] = []
    expression.visit(lookup_table={ast.ExpressionKind.NamedValue: names.append})
    symbols = dict.fromkeys(name.symbol for name in names)
    constant = (ast.SymbolKind.Parameter, ast.SymbolKind.EnumValue)
    return [each for each in symbols if each.kind not in constant and each.type.isIntegral]


def _spelled(node: Any) -> str:
    """On one line, without comments, and with its macros expanded."""
    words = (each.rawText if isinstance(each, parsing.Token) else _spelled(each) for each in node)
    return re.sub(r"(?<=\d) ?('[sS]?[bodhBODH]) ", r"\1", " ".join(filter(None, words)))


def _without_last_select(text: str) -> str:
    depth = 0
    for at in reversed(range(len(text))):
        depth += (text[at] == "]") - (text[at] == "[")
        if not depth:
            return text[:at]
    return text
