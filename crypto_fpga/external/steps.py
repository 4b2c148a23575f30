"""A manifest's `[steps]`: the accesses and the pulses that hash a message."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from crypto_fpga.external.keys import Invalid, checked_keys, suggestion, table

BLOCK_PHASES = ("block", "first", "last", "only")
PHASES = ("start", *BLOCK_PHASES, "finish", "digest", "more", "stop")
VARIABLES = ("mode", "bytes", "length", "length_bytes", "output_bits", "output_bytes")
MAX_STEPS = 256
MAX_PAUSE_CYCLES = 10_000

_PORT_FORMS = {"pulse": "pulse PORT", "wait": "wait PORT [and PORT]", "pause": "pause CYCLES"}
_BUS_FORMS = {
    "write": "write REGISTER VALUE",
    "wait": "wait REGISTER MASK [VALUE]",
    "send": "send [state|rate] REGISTER [STRIDE]",
    "read": "read [state|rate] REGISTER [STRIDE]",
    **{verb: _PORT_FORMS[verb] for verb in ("pause", "pulse")},
}


class Term(NamedTuple):
    """A variable, shifted to the left, or to the right by a negative `shift`."""

    variable: str
    shift: int


@dataclass(frozen=True)
class Step:
    """One step. Beside the written verbs there are `await`, `restore` and `save`: a wait for ports,
    and a send and a read of the state.

    value, terms : ORed together.
    stride       : `None` is the bus's own.
    roles        : Those that it pulses or waits for.
    part         : Of the state: `state` or `rate`.
    """

    text: str
    verb: str
    address: int = 0
    value: int = 0
    terms: tuple[Term, ...] = ()
    mask: int = 0
    stride: int | None = None
    roles: tuple[str, ...] = ()
    part: str = ""

    @property
    def is_access(self) -> bool:
        return self.verb not in ("pause", "pulse", "await")


@dataclass(frozen=True)
class Program:
    """A port that a step names has a role of its own, `pulse_N` or `await_N`, in `ports`."""

    phases: dict[str, tuple[Step, ...]]
    ports: tuple[tuple[str, str], ...] = ()

    @property
    def steps(self) -> list[Step]:
        return [step for steps in self.phases.values() for step in steps]

    @property
    def variables(self) -> set[str]:
        return {term.variable for step in self.steps for term in step.terms}

    @property
    def addresses(self) -> list[int]:
        """The first of each access."""
        return sorted({step.address for step in self.steps if step.is_access})

    @property
    def harmless_read(self) -> int | None:
        """The address of a status that may be read while a block is sent.

        A read may clear a flag. That matters only if the flag may be of the block before: if it
        is awaited after the send, and a command follows.
        """
        polled = {step.address for step in self.steps if step.verb == "wait"}
        for phase in filter(self.phases.__contains__, BLOCK_PHASES):
            verbs = [step.verb for step in self.phases[phase]]
            polled -= {
                step.address
                for at, step in enumerate(self.phases[phase])
                if step.verb == "wait" and step.value
                if {"send", "restore"} & {*verbs[:at]} and {"write", "pulse"} & {*verbs[at:]}
            }
        return min(polled, default=None)

    @property
    def sends_to_one_register(self) -> bool:
        return any(step.verb == "send" and step.stride == 0 for step in self.steps)

    def has(self, verb: str, phase: str | None = None) -> bool:
        return any(step.verb == verb for step in (self.phases[phase] if phase else self.steps))

    def absorbs(self, phase: str) -> bool:
        """Whether the phase's block goes with the state that it sends."""
        return phase in BLOCK_PHASES and not self.has("send", phase)

    def block_phase(self, first: bool, last: bool) -> str:
        fitting = {"only": first and last, "first": first, "last": last, "block": True}
        return next(name for name, fits in fitting.items() if fits and name in self.phases)


def is_pulse(role: str) -> bool:
    return role.startswith("pulse_")


def read_port_program(keys: dict[str, Any], phases: tuple[str, ...]) -> Program:
    """For a core on plain ports, whose words move by their handshake."""
    return _Reader(keys, on_bus=False).program(phases)


def read_bus_program(keys: dict[str, Any], has_modes: bool) -> Program:
    program = _Reader(keys, on_bus=True).program(PHASES)
    phases = program.phases
    for phase in ("block", "digest"):
        if phase not in phases:
            raise Invalid(
                f"[steps] needs `{phase}`. The least is like "
                '`block = "send 0x10; write 0x08 1; wait 0x09 1"` and `digest = "read 0x20"`.'
            )
    for phase, steps in phases.items():
        sends = "restore" if program.absorbs(phase) else "send"
        for verb, wanted in ((sends, phase in BLOCK_PHASES), ("read", phase == "digest")):
            if sum(step.verb == verb for step in steps) != wanted:
                name = "read" if verb == "read" else "send"
                raise Invalid(f"`{phase}` in [steps] must have {'one' if wanted else 'no'} {name}.")
        if phase not in (*BLOCK_PHASES, "finish") and "bytes" in Program({phase: steps}).variables:
            raise Invalid(f"`{phase}` in [steps] has no block, so it cannot use `bytes`.")
    if {"first", "last"} <= phases.keys() and "only" not in phases:
        raise Invalid("With `first` and `last`, [steps] needs `only`, for a message of one block.")
    if len({step.stride == 0 for step in program.steps if step.verb == "send"}) > 1:
        raise Invalid("Either every send in [steps] has the stride 0, or none.")
    if "mode" in program.variables and not has_modes:
        raise Invalid("[steps] uses `mode`, so give each algorithm's value in [modes].")
    return program


class _Reader:
    def __init__(self, keys: dict[str, Any], on_bus: bool):
        self.keys, self.on_bus = keys, on_bus
        self.registers = table(keys, "registers", int)
        if taken := set(self.registers) & set(VARIABLES):
            raise Invalid(f"`{min(taken)}` is a variable of [steps]. Rename it in [registers].")
        self.roles: dict[tuple[str, str], str] = {}

    def program(self, names: tuple[str, ...]) -> Program:
        written = checked_keys(self.keys.get("steps", {}), dict.fromkeys(names, (list,)))
        texts = {phase: list(_texts(phase, lines)) for phase, lines in written.items()}
        if sum(map(len, texts.values())) > MAX_STEPS:
            raise Invalid(f"[steps] may hold {MAX_STEPS} steps.")
        phases = {phase: tuple(map(self.step, each)) for phase, each in texts.items() if each}
        return Program(phases, tuple((role, text) for (_, text), role in self.roles.items()))

    def step(self, text: str) -> Step:
        verb, *operands = re.sub(r" ?(\||<<|>>) ?", r"\1", text).split()
        verb, rest = verb.lower(), text.partition(" ")[2]
        if verb == "pause" and len(operands) == 1:
            if not 1 <= (cycles := self.number(operands[0], text)) <= MAX_PAUSE_CYCLES:
                raise Invalid(f"`{text}` must be from 1 to {MAX_PAUSE_CYCLES} cycles.")
            return Step(text, "pause", value=cycles)
        if verb == "pulse" and rest:
            return self.on_ports(text, "pulse", rest)
        if verb == "wait" and rest and not (self.on_bus and self.names_register(operands)):
            return self.on_ports(text, "await", re.sub("(?i)^until ", "", rest))
        if self.on_bus and (step := self.access(text, verb, operands)):
            return step
        forms = _BUS_FORMS if self.on_bus else _PORT_FORMS
        form = forms.get(verb) or ", ".join(forms.values())
        raise Invalid(f"`{text}` in [steps] is not of the form {form}.")

    def names_register(self, operands: list[str]) -> bool:
        """Whether a wait reads the bus, and does not watch a port."""
        first, *others = operands
        is_condition = not others or bool(re.search("(?i)^until | and |=", " ".join(operands)))
        return first in self.registers or first[0].isdigit() or not is_condition

    def on_ports(self, text: str, verb: str, ports: str) -> Step:
        """A port is written as in [ports], or by a role that has a line there."""
        named = {role.lower(): port for role, port in self.keys.get("ports", {}).items()}
        roles = []
        for part in re.split("(?i) and ", ports):
            name = part.removeprefix("!")
            port = named[name] if isinstance(named.get(name), str) else name
            port = ("!" + port).removeprefix("!!") if name != part else port
            if verb == "pulse" and not re.search("^[!~]|=", port):
                # Unlike a level, a value may share its port with other roles.
                port += " = 1"
            roles.append(self.roles.setdefault((verb, port), f"{verb}_{len(self.roles)}"))
        return Step(text, verb, roles=tuple(roles))

    def access(self, text: str, verb: str, operands: list[str]) -> Step | None:
        part = ""
        names_part = operands[1:] and operands[0] not in self.registers
        if verb in ("send", "read") and names_part and operands[0].lower() in ("state", "rate"):
            verb = "restore" if verb == "send" else "save"
            part, operands = operands[0].lower(), operands[1:]
        match verb, operands:
            case "write", [address, word]:
                return Step(text, "write", self.number(address, text), *self.value(word, text))
            case "wait", [address, mask, *wanted] if len(wanted) < 2:
                bits, variables = self.value(mask, text)
                level, others = self.value([*wanted, mask][0], text)
                if variables or others or not bits or level & ~bits:
                    raise Invalid(f"`{text}` needs a constant mask, and a value within it.")
                return Step(text, "wait", self.number(address, text), level, mask=bits)
            case _, [address, *rest] if (verb in ("send", "read") or part) and len(rest) < 2:
                stride = self.number(rest[0], text) if rest else None
                return Step(text, verb, self.number(address, text), stride=stride, part=part)
        return None

    def number(self, word: str, text: str) -> int:
        if word in self.registers:
            return int(self.registers[word])
        try:
            return int(word, 0)
        except ValueError:
            hint = suggestion(word, [*self.registers, *VARIABLES])
            raise Invalid(f"`{word}` in `{text}` is no number, nor in [registers].{hint}") from None

    def value(self, word: str, text: str) -> tuple[int, tuple[Term, ...]]:
        constant, terms = 0, []
        for part in word.split("|"):
            match = re.fullmatch(r"(.*?)(?:(<<|>>)(\d{1,2}))?", part)
            assert match
            shift = int(match[3] or 0) * (-1 if match[2] == ">>" else 1)
            if match[1] in VARIABLES:
                terms.append(Term(match[1], shift))
            else:
                constant |= self.number(match[1], text) << max(shift, 0) >> max(-shift, 0)
        return constant, tuple(terms)


def _texts(phase: str, lines: list[Any]) -> Iterator[str]:
    for line in lines:
        if not isinstance(line, str):
            raise Invalid(f"`{phase}` in [steps] holds {line!r}. Write each step in quotes.")
        yield from filter(None, (" ".join(text.split()) for text in re.split("[;\n]", line)))
