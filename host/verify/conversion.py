"""Trusting the Verilog that GHDL makes of a VHDL core, and telling its faults from the core's."""

from boards.benches.link import FIRST_CYCLE, LinkBench
from boards.hdl.vhdl.replay import simulate_original
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from protocol.errors import InputError, ToolError
from protocol.link import Link

_SHOWN_PLACES = 5


def whose_fault(spec: CoreSpec, link: Link, message: Message) -> str:
    """For a message that failed. Raises a `ToolError` if it is the conversion's fault."""
    if obstacle := _replay(spec, link, message):
        return (
            f"The fault may be in GHDL's conversion to Verilog, and not in your core: {obstacle}."
        )
    return "For this message on the link, the VHDL itself behaves like its conversion to Verilog."


def check_rewritten(spec: CoreSpec, message: Message) -> str:
    """For a core that passed: a rewrite might have mended it, or changed its timing."""
    assert spec.user
    places = spec.user.hdl.rewritten
    more = f" and {len(places) - _SHOWN_PLACES} more places" if places[_SHOWN_PLACES:] else ""
    said = f"The VHDL was rewritten for GHDL at {', '.join(places[:_SHOWN_PLACES])}{more}."
    if obstacle := _replay(spec, spec.default_link, message):
        return f"{said} The verdict is on the rewritten copy alone: {obstacle}."
    return (
        f"{said} For a {message.bits}-bit message, the original gives the same outputs in every "
        "cycle in GHDL's simulator."
    )


def _replay(spec: CoreSpec, link: Link, message: Message) -> str | None:
    """Give the core's inputs to the VHDL itself, in GHDL's simulator. Returns why that fails.

    Raises a `ToolError` if the conversion answered differently.
    """
    user = spec.user
    assert user is not None
    try:
        cycles = LinkBench(spec, link).run(message).user_ports
        original = simulate_original(user, cycles)
    except InputError:
        return "this message is too long to run on the VHDL itself"
    except ToolError:
        return "GHDL's simulator could not run the VHDL itself"
    for index in range(-FIRST_CYCLE, len(cycles)):
        if index >= len(original):
            return f"the VHDL itself stopped in cycle {index + FIRST_CYCLE}"
        for port, right in original[index].items():
            converted = f"{cycles[index][port]:0{len(right)}b}"
            if any(bit in "01" and bit != other for bit, other in zip(right, converted)):
                raise ToolError(
                    f"GHDL's conversion of {spec.manifest} to Verilog is faulty, so this says "
                    f"nothing against your core. In cycle {index + FIRST_CYCLE} of a "
                    f"{message.bits}-bit message, `{port}` is {right} in the VHDL and {converted} "
                    "in the Verilog. Try a newer GHDL, or give Verilog from another converter."
                )
    return None
