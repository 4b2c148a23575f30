"""Finding the port for each role among those of a user's top module."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.interfaces.interface import Interface
from crypto_fpga.external.keys import Invalid, suggestion
from crypto_fpga.external.manifest import Manifest
from crypto_fpga.external.roles import Role, mask_roles, step_roles
from crypto_fpga.external.steps import is_pulse
from crypto_fpga.external.wiring import Piece, RoleWire, Wiring
from crypto_fpga.hash_function import HashFunction

_PIECE = re.compile(r"(.+?)(?:\[ *(\d{1,6}) *(?:: *(\d{1,6}) *)?\])?")


def find_wiring(
    interface: Interface, manifest: Manifest, algorithm: HashFunction, hdl: Hdl
) -> Wiring:
    """Raises one error that names every port that is missing, left over or of the wrong kind."""
    every = [*interface.roles(algorithm), *mask_roles(manifest.masking)]
    every += step_roles(manifest.program)
    known = {role.name: role for role in every}
    shares = manifest.masking.ports(*interface.channels.data)
    problems = [
        f"[masks] gives the ports for `{name}`. Remove it from [ports]."
        for name, port in shares.items()
        if manifest.ports.get(name, port) != port
    ]
    manifest = replace(manifest, ports=manifest.ports | shares | dict(manifest.program.ports))
    constants = _constants(interface, manifest, hdl, problems)
    found: dict[str, tuple[RoleWire, ...]] = {}
    for name, written in manifest.ports.items():
        try:
            if name not in known:
                hint = suggestion(name, known) or f" Its ports are: {', '.join(known)}."
                raise Invalid(f"[ports] has `{name}`, which this interface has not.{hint}")
            texts = written if isinstance(written, list) else [written]
            if len(texts) > 1 and not known[name].is_input:
                raise Invalid(f'`{name}` is an output. To join several, write "{{a, b}}".')
            found[name] = tuple(_wire(str(text).strip(), known[name], hdl) for text in texts)
        except Invalid as problem:
            problems.append(str(problem))

    # A port that the manifest has given a use is not also found by its name.
    watched = {role for role, _ in manifest.program.ports if not is_pulse(role)}
    claims = (wire for role, wires in found.items() if role not in watched for wire in wires)
    used = {piece.port for wire in claims for piece in wire.pieces}
    free = [port for port in hdl.inputs | hdl.outputs if port not in {*used, *constants}]
    unwanted = {*manifest.ports, *([] if manifest.modes else ["mode"])}
    wanted = [role for name, role in known.items() if name not in unwanted]
    found |= _by_name(wanted, free, hdl, found)
    for name, role in known.items():
        if name in found:
            problems += _misfits(role, found[name], hdl)
        elif not role.is_optional and name not in manifest.ports:
            hint = suggestion(name, free)
            problems.append(f"`{name}` is missing: expected {_describe(role)}.{hint}")

    wiring = Wiring(
        inputs={name: wires for name, wires in found.items() if known[name].is_input},
        outputs={name: wires[0] for name, wires in found.items() if not known[name].is_input},
        constants=constants,
    )
    has = {*found, *manifest.ports}
    if ("rst" in has) == ("rst_n" in has):
        problems.append("Expected one reset: `rst_n` (active low) or `rst` (active high).")
    problems += interface.unmet_needs(manifest, algorithm, has)
    problems += _conflicts(wiring, hdl)
    problems += _unequal_widths(interface, manifest, wiring, every)
    problems += _mode_problems(manifest, wiring, "mode" in interface.variables(manifest))
    if problems:
        heading = f"{manifest.top} does not fit the interface {manifest.interface}."
        raise manifest.error("\n  ".join([heading, *problems]))
    return wiring


def _constants(
    interface: Interface, manifest: Manifest, hdl: Hdl, problems: list[str]
) -> dict[str, int]:
    constants = {port: 0 for port in hdl.inputs if port in interface.tied_low}
    for name, value in manifest.constants.items():
        port = _named(name, hdl.inputs)
        if port is None:
            hint = suggestion(name, hdl.inputs)
            problems.append(f"[constants] has `{name}`, which is no input of {manifest.top}.{hint}")
            continue
        if not 0 <= value < 1 << hdl.inputs[port]:
            problems.append(
                f"The constant {value} does not fit the {hdl.inputs[port]}-bit `{port}`."
            )
        constants[port] = int(value)
    return constants


def _wire(text: str, role: Role, hdl: Hdl) -> RoleWire:
    """One of `port`, `!port`, `port[7:0]`, `{a, b}`, `port = 3` and `1`."""
    if text == "1" and not role.is_input:
        return RoleWire(text, ())
    left, equals, right = text.replace("==", "=").partition("=")
    is_inverted = left.startswith(("!", "~"))
    if is_inverted:
        left = left[1:]
    parts = left.strip().removeprefix("{").removesuffix("}").split(",")
    pieces = tuple(_piece(part.strip(), role, hdl) for part in parts)
    if not equals:
        return RoleWire(text, pieces, is_inverted)
    if right.strip() == "mode" and role.is_input:
        return RoleWire(text, pieces, is_inverted, "mode")
    try:
        wire = RoleWire(text, pieces, is_inverted, value := int(right, 0))
    except ValueError:
        raise Invalid(f"`{text}` must end in a number, or for an input in `mode`.") from None
    if not 0 <= value < 1 << wire.port_bits:
        raise Invalid(f"The value in `{text}` does not fit {wire.port_bits} bits.")
    return wire


def _piece(text: str, role: Role, hdl: Hdl) -> Piece:
    widths = hdl.inputs | hdl.outputs
    match = _PIECE.fullmatch(text)
    port = _named(text, widths)
    if port:
        return Piece(port, 0, widths[port])
    if not (match and match[2] and (port := _named(match[1].strip(), widths))):
        hint = suggestion(text.partition("[")[0], hdl.inputs if role.is_input else hdl.outputs)
        raise Invalid(f"`{text}` is missing: expected {_describe(role)}.{hint}")
    high, low = int(match[2]), int(match[3] or match[2])
    if not low <= high < widths[port]:
        raise Invalid(f"`{text}` is not within `{port}[{widths[port] - 1}:0]`, high bit first.")
    return Piece(port, low, high - low + 1)


def _by_name(
    wanted: list[Role], free: list[str], hdl: Hdl, given: Iterable[str]
) -> dict[str, tuple[RoleWire, ...]]:
    """Ports that bear a role's name, and then those that end in it. They leave `free`."""
    widths = hdl.inputs | hdl.outputs
    ports: dict[str, str] = {}
    for role in wanted:
        if port := _named(role.name, free):
            ports[role.name] = port
            free.remove(port)
    for role in wanted:
        has_reset = role.name.startswith("rst") and {"rst", "rst_n"} & {*given, *ports}
        if role.name in ports or has_reset or not role.aliases:
            continue
        ending = re.compile(rf"(.*_)?({'|'.join([role.name, *role.aliases])})(_[io])?", re.I)
        alike = [p for p in free if (p in hdl.inputs) == role.is_input and ending.fullmatch(p)]
        if len(alike) == 1:
            ports[role.name] = alike[0]
            free.remove(alike[0])
    return {
        name: (RoleWire(port, (Piece(port, 0, widths[port]),)),) for name, port in ports.items()
    }


def _misfits(role: Role, wires: Sequence[RoleWire], hdl: Hdl) -> Iterator[str]:
    for wire in wires:
        is_reversed = any((piece.port in hdl.inputs) != role.is_input for piece in wire.pieces)
        if is_reversed or wire.width not in role.widths:
            actual = role._replace(is_input=role.is_input != is_reversed, widths=(wire.width,))
            yield f"`{wire.text}` is {_describe(actual)}: expected {_describe(role)}."
        elif wire.width != wires[0].width:
            yield f"Expected `{wires[0].text}` and `{wire.text}` to be equally wide."
        elif role.name == "clk" and _named(wire.text, hdl.inputs) is None:
            yield f"The clock must be a whole port, unlike `{wire.text}`."


def _conflicts(wiring: Wiring, hdl: Hdl) -> Iterator[str]:
    inputs = [wire for role, wires in wiring.inputs.items() if not is_pulse(role) for wire in wires]
    pulsed = (wire for role, wires in wiring.inputs.items() if is_pulse(role) for wire in wires)
    levels, strobes = (
        Counter(
            (piece.port, bit)
            for wire in inputs
            if (wire.value is None) == is_level
            for piece in wire.pieces
            for bit in range(piece.low, piece.low + piece.width)
        )
        for is_level in (True, False)
    )
    twice = {port for (port, bit), count in levels.items() if count > 1 or (port, bit) in strobes}
    driven = Counter(port for port, _ in levels)
    twice |= {port for port in wiring.constants if driven[port] == hdl.inputs[port]}
    yield from (f"The manifest gives `{port}` two uses." for port in sorted(twice))
    connected = {*wiring.constants, *(port for port, _ in [*levels, *strobes])}
    connected |= {piece.port for wire in pulsed for piece in wire.pieces}
    yield from (
        f"The input `{port}` is not connected: name it in [ports], or give it a value in "
        "[constants]."
        for port in hdl.inputs
        if port not in connected
    )


def _unequal_widths(
    interface: Interface, manifest: Manifest, wiring: Wiring, roles: list[Role]
) -> Iterator[str]:
    wires, channels, masking = wiring.wires, interface.channels, manifest.masking
    pair = [wires[role] for role in channels.data if role in wires]
    if interface.has_one_width and len({wire.width for wire in pair}) > 1:
        yield f"Expected `{pair[0].text}` and `{pair[1].text}` to be equally wide."
    for plain, others in zip(channels.data, (masking.input_roles, masking.output_roles)):
        for role in others:
            if {plain, role} <= wires.keys() and wires[role].width != wires[plain].width:
                yield f"Expected `{wires[plain].text}` and `{wires[role].text}` to be equally wide."
    for mask, data in ((role.name, role.marks) for role in roles if role.marks):
        if mask in wires and data in wires and 8 * wires[mask].width != wires[data].width:
            yield f"`{wires[mask].text}` must have a bit for each byte of `{wires[data].text}`."


def _mode_problems(manifest: Manifest, wiring: Wiring, is_sent: bool) -> Iterator[str]:
    """The mode `is_sent` if a header or a register carries it."""
    if (wiring.mode_bits or is_sent) and not manifest.modes:
        yield "The core is sent a mode, so give each algorithm's value in [modes]."
    elif wiring.mode_bits and max(manifest.modes) >> wiring.mode_bits:
        yield f"The mode {max(manifest.modes)} does not fit {wiring.mode_bits} bits."
    elif manifest.modes and not (wiring.mode_bits or is_sent):
        yield "Nothing gets the value from [modes]. Name the core's input in [ports], as `mode`."


def _named(name: str, ports: Iterable[str]) -> str | None:
    """The port called `name`, or failing that the one that differs only in letter case."""
    alike = [port for port in ports if port.lower() == name.lower()]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None


def _describe(role: Role) -> str:
    kind, widths = f"an {'input' if role.is_input else 'output'}", role.widths
    if not isinstance(widths, range):
        unit = "bit" if list(widths) == [1] else "bits"
        return f"{kind} of {' or '.join(map(str, widths))} {unit}"
    if widths.step == 1:
        return f"{kind} of up to {widths[-1]} bits"
    return f"{kind} of whole bytes, at least {widths[0]} bits"
