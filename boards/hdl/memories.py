"""`$readmemh` and `$readmemb` as assignments, by the rules of IEEE 1800, 21.4.

Tools look for a memory's file in different folders, fill the memory with zeros if they miss it,
and disagree about ranges. With the contents in the text, all get the same, and so does the hash.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from boards.hdl.files import Files

# Stands for a call whose file is unknown. Verilator drops it if no instance can reach it.
_UNREAD = "checker-unread-"
_UNREAD_CALL = re.compile(rf'\$display\("{_UNREAD}\d+"\);')


@dataclass
class MemoryLoad:
    """What one instance makes of a call. `None` is a value that is not constant.

    ranges    : The lowest and highest index of each of the memory's dimensions.
    bounds    : The start and finish addresses, as far as they are given.
    constants : Expressions and their values, to tell this instance from others.
    """

    file: str | None
    ranges: list[tuple[int, int]]
    bounds: list[int | None]
    constants: dict[str, str]
    place: tuple[str, int]
    is_simulated: bool


@dataclass
class Call:
    """A call as it is written. `span` counts bytes, and `place` is the file and line of its end."""

    span: tuple[int, int]
    base: str
    arguments: list[str]
    place: tuple[str, int]
    is_in_macro: bool
    loads: list[MemoryLoad] = field(default_factory=list)


@dataclass
class Gathered:
    """Verilog that needs no file but those of its `calls`. The other fields are as in `Hdl`."""

    text: str
    top: str
    parameters: dict[str, str]
    calls: list[Call]
    notes: list[str]
    rewritten: list[str] = field(default_factory=list)


class _Unreadable(Exception):
    """Why a load cannot be made. It matters only if the call is reached."""


class Memories:
    """`text` has the contents in place of the calls. `marked` also shows where that failed."""

    def __init__(self, text: str, calls: list[Call], files: Files):
        self._files = files
        self._problems: list[str] = []
        source, parts, done = text.encode(), [], 0
        for call in sorted(calls, key=lambda call: call.span):
            start, end = call.span
            lines = self._statement(call)
            if semicolon := re.compile(rb"\s*;").match(source, end):
                end = semicolon.end()
            else:
                # A macro's user writes the semicolon, which ends this statement that never runs.
                lines = ["if (1)", *lines, 'else $display("")']
            if call.is_in_macro:
                written = " \\\n".join(lines)
            else:
                file, line = call.place
                written = "\n".join([*lines, f'`line {line} "{file}" 0\n'])
            parts += [source[done:start].decode(), written]
            done = end
        self.marked = "".join([*parts, source[done:].decode()])
        self.text = _UNREAD_CALL.sub("", self.marked)

    def problem_reached(self, compiled: str) -> str | None:
        """Why a call that is left in `compiled`, Verilator's C++ of `marked`, cannot be made."""
        left = re.search(rf"{_UNREAD}(\d+)", compiled)
        return self._problems[int(left[1])] if left else None

    def _unread(self, place: tuple[str, int], problem: object) -> list[str]:
        self._problems.append(f"{place[0]}:{place[1]}: {problem}")
        return [f'$display("{_UNREAD}{len(self._problems) - 1}");']

    def _statement(self, call: Call) -> list[str]:
        if not call.loads:
            problem = "The arguments of this $readmem cannot be worked out from the sources."
            return ["begin", *self._unread(call.place, problem), "end"]
        differing = [
            key
            for key in call.loads[0].constants
            if all(key in load.constants for load in call.loads)
            and len({load.constants[key] for load in call.loads}) > 1
        ]
        by_condition: dict[str, MemoryLoad] = {}
        for load in call.loads:
            condition = " && ".join(f"{key} == {load.constants[key]}" for key in differing)
            first = by_condition.setdefault(condition, load)
            if (first.file, first.ranges, first.bounds) != (load.file, load.ranges, load.bounds):
                problem = "This $readmem differs between instances, but no parameter does."
                return ["begin", *self._unread(call.place, problem), "end"]
        lines = ["begin"]
        for condition, load in by_condition.items():
            try:
                body = list(self._assignments(call, load))
            except _Unreadable as problem:
                body = self._unread(load.place, problem)
                if not load.is_simulated and load.file:
                    # Verilator does not see this one, so it cannot rule it out.
                    raise self._files.project.error(self._problems[-1]) from None
            lines += [f"if ({condition}) begin", *body, "end"] if condition else body
        return [*lines, "end"]

    def _assignments(self, call: Call, load: MemoryLoad) -> Iterator[str]:
        bounds = [bound for bound in load.bounds if bound is not None]
        if load.file is None or bounds != load.bounds or not load.ranges:
            raise _Unreadable(
                "In hardware, a $readmem needs a constant file name and constant addresses. "
                "Give them as literals or parameters."
            )
        name = self._files.find(load.file, load.place[0])
        if name is None:
            raise _Unreadable(
                f'The memory file "{load.file}" is not beside that source, beside the manifest '
                "or in an `include` folder."
            )
        (low, high), *inner = load.ranges
        start = bounds[0] if bounds else low
        finish = bounds[1] if len(bounds) > 1 else high
        if not (low <= start <= high and low <= finish <= high):
            raise _Unreadable(f"The addresses {start} to {finish} are not in {low} to {high}.")
        step = 1 if start <= finish else -1
        addresses = range(start, finish + step, step)

        def cells(first: int) -> Iterator[tuple[int, ...]]:
            for address in range(first, finish + step, step):
                yield from product([address], *(range(a, b + 1) for a, b in inner))

        ahead = cells(start)
        digit_bits, digits = (4, "0-9a-f") if call.base == "h" else (1, "01")
        uncommented = re.sub(r"//[^\n]*|/\*.*?(?:\*/|\Z)", " ", self._files.text(name), flags=re.S)
        for written in uncommented.split():
            word = written.lower().replace("_", "")
            if re.fullmatch(r"@[0-9a-f]+", word):
                if int(word[1:], 16) not in addresses:
                    raise _Unreadable(f"{name} has {written}, outside {start} to {finish}.")
                ahead = cells(int(word[1:], 16))
            elif not re.fullmatch(rf"[{digits}xz]+", word):
                raise _Unreadable(f"{name} holds {written[:20]!r}, which is not a number.")
            elif cell := next(ahead, None):
                indices = "".join(f"[{index}]" for index in cell)
                yield f"{call.arguments[1]} {indices} = {len(word) * digit_bits}'{call.base}{word};"
