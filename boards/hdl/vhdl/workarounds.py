"""Rewriting what GHDL refuses to synthesise into VHDL that means the same.

Each rewrite answers one of GHDL's messages, and is made in a copy of the sources.
"""

import re
from collections.abc import Callable

from boards.hdl.vhdl.drivers import LOST_LATCH, keep_latch, split_drivers
from boards.hdl.vhdl.text import STATEMENT_START, Edits, Text

# Words before a `:=` or `<=` that make it a part of a declaration or a condition.
_NO_ASSIGNMENT = re.compile(r":|\b(?:if|elsif|while|when|with|for|assert|return|port|generic)\b")


def rewritten(texts: dict[str, Text], log: str) -> dict[str, Text]:
    """The files that change in answer to GHDL's `log`."""
    changed = {}
    for name, text in texts.items():
        edits: Edits = []
        for line, column, message in re.findall(rf"(?m)^{name}:(\d+):(\d+):(.*)", log):
            for symptom, rewrite in _AT_A_PLACE.items():
                if symptom in message:
                    edits += rewrite(text, text.offset(int(line), int(column)))
        if "CONSTRAINT_ERROR" in log or "overflow" in log:
            edits += _wrap_negatives(text) if "static_oper" in log else _wrap_powers(text)
        elif "GHDL Bug" in log:
            # A crash shows no place. Slices with variable bounds cause most.
            for bound in text.find(r"\b(?:downto|to)\b"):
                edits += _enumerate_slices(text, bound.start())
        if edits and (new := text.edited(edits)).source != text.source:
            changed[name] = new
    return changed


def _settle_variables(text: Text, at: int) -> Edits:
    """GHDL takes a variable's initial value for unknown, but not what is assigned to it."""
    edits: Edits = []
    for declared in text.find(r"\bvariable\s+([\w\s,]+):([^;:]*):=([^;]*);", 0, at):
        is_scalar = re.match(r"\s*(integer|natural|positive|boolean)\b", declared[2])
        scope_end = _scope_end(text, declared.end())
        if not is_scalar or scope_end < at:
            continue
        names = "|".join(re.findall(r"\w+", declared[1]))
        written = rf"\b({names})\s*:=|{STATEMENT_START}\w+\s*\([^;]*\b({names})\b[^;]*\)\s*;"
        uses = text.find(written, declared.end() - 1, scope_end)
        if not any(use[1] or not re.search(r"[:<]=|\breturn\b", use[0]) for use in uses):
            edits.append((declared.start(), declared.start() + len("variable"), "constant"))
        elif text.process_at(at) is None:
            begin = text.region_begin(declared.end())
            value = text.one_line(*declared.span(3))
            again = "".join(f" {name} := {value};" for name in names.split("|"))
            if again not in text.source[begin:scope_end]:
                edits.append((begin, begin, again))
    return edits


def _scope_end(text: Text, start: int) -> int:
    """The end of the subprogram or process whose declarations `start` is among."""
    end = text.first(r"\bend\b(?!\s+(?:if|loop|case)\b)", text.region_begin(start))
    return end.end() if end else len(text.code)


def _enumerate_slices(text: Text, at: int) -> Edits:
    """A slice of variable length: repeat its statement for each value of the variable."""
    starts = [mark.end() for mark in text.find(STATEMENT_START, text.code.rfind(";", 0, at), at)]
    start = max((each for each in starts if text.depth(each) == 0), default=None)
    if start is None:
        return []
    end = text.code.find(";", at) + 1
    assignment = text.first(r"[<:]=", start, end)
    if assignment is None or _NO_ASSIGNMENT.search(text.code, start, assignment.start()):
        return []
    declared = text.find(r"\b(?:signal|variable)\s+([\w\s,]+):|([\w\s,]+):\s*in\b", 0, start)
    changing = "|".join(re.findall(r"\w+", " ".join(each[1] or each[2] for each in declared)))
    variables, guards, lengths, is_partial = set(), [], [], False
    for opening in text.find(r"([\w.]+)\s*\(", start, end):
        bounds = text.split(opening.end() - 1, r"\b(?:downto|to)\b")
        found = {each for bound in bounds for each in _variables(text, bound, changing)}
        if len(bounds) == 2 and found:
            variables |= found
            left, right = (text.code[a:b] for a, b in bounds)
            is_down = "downto" in text.code[bounds[0][1] : bounds[1][0]]
            high, low = (left, right) if is_down else (right, left)
            whole = opening[1]
            guards.append(f"({low}) >= {whole}'low and ({high}) <= {whole}'high")
            guards.append(f"({high}) >= ({low}) - 1")
            lengths.append(f"{whole}'high + 1")
            is_partial |= opening.start() < assignment.start()
    if len(variables) != 1:
        return []
    [variable] = variables

    def fixed(code: str) -> str:
        pattern = rf"(?i)(?<![\w.']){re.escape(variable)}(?!\w)"
        return re.sub(pattern, "checker_value", code).replace("\n", " ")

    # Where the whole target is assigned, the first value stands in for impossible ones: no latch.
    guard = fixed(" and ".join(guards))
    is_first = f"not ({guard.replace('checker_value', '(checker_value - 1)')}) or checker_value = 0"
    statement = fixed(text.one_line(start, end))
    chosen = f"checker_value = {variable} then {statement} end if;"
    body = f"if {chosen}" if is_partial else f"if {is_first} then {statement} elsif {chosen}"
    loop = f"for checker_value in 0 to {lengths[0]} loop if {guard} then {body} end if; end loop;"
    if text.process_at(start) is None and assignment[0] == "<=":
        # Synthesis ignores what a process is sensitive to, but it must be something.
        read = text.first(rf"\b(?:{changing})\b", assignment.end(), end)
        loop = f"process ({read[0] if read else 'all'}) begin {loop} end process;"
    return [(start, end, loop)]


def _variables(text: Text, span: tuple[int, int], names: str) -> set[str]:
    """The integers in a span that change: conversions of vectors, signals and variables."""
    found, start = set(), span[0]
    pattern = rf"\b(?:to_integer|conv_integer)\s*\(|\b(?:{names})(?:\.\w+)*\b(?!\s*')"
    while (match := text.first(pattern, start, span[1])) and match[0]:
        start = text.closing(match.end() - 1) if match[0].endswith("(") else match.end()
        found.add(text.code[match.start() : start])
    return found


def _wrap_powers(text: Text) -> Edits:
    """In a generic map, commercial tools let 2**32 wrap around to 0."""
    edits: Edits = []
    for generics in text.find(r"\bgeneric\s+map\s*\("):
        for power in text.find(r"\b2\s*\*\*", generics.end(), text.closing(generics.end() - 1)):
            end = text.operand_end(power.end())
            n = f"({text.one_line(power.end(), end)})"
            if "boolean'pos" not in n:
                wrapped = f"(2**({n} * boolean'pos({n} < 32)) - boolean'pos({n} > 31))"
                edits.append((power.start(), end, wrapped))
    return edits


def _wrap_negatives(text: Text) -> Edits:
    """GHDL crashes at `conv_unsigned` of a negative constant, but not at the same for a vector."""
    edits: Edits = []
    for call in text.find(r"(?<![\w.])conv_unsigned\s*\("):
        end = text.closing(call.end() - 1)
        edits += [
            (*call.span(), "ieee.std_logic_arith.unsigned(conv_std_logic_vector("),
            (end, end, ")"),
        ]
    return edits


def _power_as_shift(text: Text, at: int) -> Edits:
    base = re.search(r"\b2\s*\Z", text.code[:at])
    if base is None:
        return []
    end, std = text.operand_end(at + 2), "ieee.numeric_std"
    shift = f"{std}.shift_left({std}.to_unsigned(1, 31), {text.one_line(at + 2, end)})"
    return [(base.start(), end, f"{std}.to_integer({shift})")]


def _open_without_status(text: Text, at: int) -> Edits:
    """A file that does not open is then an error."""
    call = text.first(r"\bfile_open\s*\(", max(at - len("file_open"), 0))
    if call is None:
        return []
    status, *rest = (text.one_line(*span) for span in text.split(call.end() - 1, ","))
    end = text.closing(call.end() - 1)
    return [(call.start(), end, f"{status} := open_ok; file_open({', '.join(rest)})")]


def _declare_component(text: Text, at: int) -> Edits:
    """A vendor's cell, whose package is missing, matters only if its `generate` is taken."""
    instance = re.compile(r"(\w+)\s+(?:generic|port)\s+map\b[^;]*;").match(text.code, at)
    if instance is None or not text.code[:at].rstrip().endswith(":"):
        return []
    cell = instance[1]
    block = f"block component {cell} end component; begin cell : {cell}; end block;"
    return [(at, instance.end(), block)]


_AT_A_PLACE: dict[str, Callable[[Text, int], Edits]] = {
    "limits of range are not constant": _settle_variables,
    "bounds of a slice must be": lambda *place: (
        _settle_variables(*place) or _enumerate_slices(*place)
    ),
    "multiple assignments for": split_drivers,
    "no declaration for": _declare_component,
    LOST_LATCH: keep_latch,
    "non-constant exponentiation": _power_as_shift,
    '"file_open" is not supported': _open_without_status,
}
