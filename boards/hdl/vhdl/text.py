"""Finding things in VHDL source, and editing a copy of it without moving any line."""

import re
from collections.abc import Iterator

_NOT_CODE = re.compile(r"""--[^\n]*|/\*.*?\*/|(?<![\w)])'.'|"[^"\n]*\"""", re.DOTALL)
# What stands before a statement, up to the end of its label.
STATEMENT_START = r"(?:;|\b(?:begin|then|else|loop|generate|select)\b|=>)\s*(?:\w+\s*:\s*)?"

# Spans of a text, each with what replaces it.
Edits = list[tuple[int, int, str]]


class Text:
    """`code` is `source` in small letters, with comments blank and strings and characters `#`."""

    def __init__(self, source: str):
        self.source = source
        self.code = _NOT_CODE.sub(
            lambda match: re.sub(r".", "#" if match[0][0] in "'\"" else " ", match[0]), source
        ).lower()

    def find(self, pattern: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
        return re.compile(pattern, re.DOTALL).finditer(
            self.code, start, len(self.code) if end is None else end
        )

    def first(self, pattern: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
        return next(self.find(pattern, start, end), None)

    def offset(self, line: int, column: int) -> int:
        """Of a place in GHDL's messages. The copies that GHDL reads have no tabs."""
        return sum(len(each) + 1 for each in self.source.split("\n")[: line - 1]) + column - 1

    def closing(self, opening: int) -> int:
        """The offset after the bracket that closes the one at `opening`."""
        depth = 0
        for bracket in self.find(r"[()]", opening):
            depth += 1 if bracket[0] == "(" else -1
            if depth == 0:
                return bracket.end()
        return len(self.code)

    def split(self, opening: int, separator: str) -> list[tuple[int, int]]:
        """The spans between the brackets that open at `opening`, apart from inner brackets."""
        spans, depth, start = [], 0, opening + 1
        for mark in self.find(rf"[()]|{separator}", opening, self.closing(opening)):
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
            if depth == 0 or (depth == 1 and mark[0] not in "()"):
                spans.append((start, mark.start()))
                start = mark.end()
        return spans

    def depth(self, at: int) -> int:
        """How many brackets are open."""
        return self.code.count("(", 0, at) - self.code.count(")", 0, at)

    def operand_end(self, start: int) -> int:
        """The end of a name, a call or a bracket."""
        while part := re.compile(r"\s*(?:([\w.']+)|\()").match(self.code, start):
            start = part.end() if part[1] else self.closing(part.end() - 1)
            if not re.compile(r"\s*\(").match(self.code, start):
                break
        return start

    def process_at(self, at: int) -> int | None:
        """The start of the process that holds an offset."""
        marks = list(self.find(r"\b(end\s+(?:postponed\s+)?)?process\b", 0, at))
        return marks[-1].start() if marks and not marks[-1][1] else None

    def region_begin(self, start: int) -> int:
        """The offset after the `begin` that ends the declarations at `start`."""
        bodies = 0
        for word in self.find(r"\b(?:function|procedure)\s+[\w#]+\s*(\()?|\bbegin\b", start):
            if word[0] != "begin":
                after = self.closing(word.end() - 1) if word[1] else word.end()
                bodies += bool(re.compile(r"[^;]*\bis\b").match(self.code, after))
            elif (bodies := bodies - 1) < 0:
                return word.end()
        return start

    def one_line(self, start: int, end: int) -> str:
        """A part of the source without its comments and line ends."""
        pairs = zip(self.source[start:end], self.code[start:end])
        return "".join(" " if code.isspace() else written for written, code in pairs).strip()

    def edited(self, edits: Edits) -> "Text":
        """Each edit replaces a span. One that overlaps an earlier one is left out."""
        parts, done = [], 0
        for start, end, new in sorted(set(edits)):
            if start >= done:
                parts += [self.source[done:start], new, "\n" * self.source.count("\n", start, end)]
                done = end
        return Text("".join([*parts, self.source[done:]]))

    def units(self, kinds: str = "entity|package|configuration|context") -> list[str]:
        return [unit[1] for unit in self.find(rf"\b(?:{kinds})\s+(\w+)\s+(?:is|of)\b")]

    def bodies(self) -> set[str]:
        """The units of which this has an architecture or a package body."""
        pattern = r"\b(?:architecture\s+\w+\s+of|package\s+body)\s+(\w+)"
        return {body[1] for body in self.find(pattern)}

    def interface(self, entity: str, clause: str) -> dict[str, str]:
        """The names in an entity's `generic` or `port` clause, in order, with their types."""
        unit = self.first(rf"\bentity\s+{entity.lower()}\s+is\b.*?\bend\b")
        opening = unit and self.first(rf"\b{clause}\s*\(", *unit.span())
        found = {}
        for start, end in self.split(opening.end() - 1, ";") if opening else []:
            names, _, kind = self.code[start:end].partition(":")
            for name in re.findall(r"\b(?!(?:signal|constant)\b)\w+", names):
                found[name] = kind.partition(":=")[0].strip()
        return found
