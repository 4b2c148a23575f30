"""Trusting the Verilog that GHDL makes of a VHDL core, and telling its faults from the core's."""

from boards.benches.link import FIRST_CYCLE, LinkBench
from boards.hdl.vhdl.replay import simulate_original
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from protocol.errors import InputError, ToolError
from protocol.link import Link

_UNDECIDED = "The fault may be in GHDL's conversion to Verilog, and not in your core"


def whose_fault(spec: CoreSpec, link: Link, message: Message) -> str:
    """For a message that failed: replay the core's inputs on the VHDL in GHDL's simulator.

    Raises a `ToolError` if the conversion answered differently. Else returns what is known.
    """
    user = spec.user
    assert user is not None
    try:
        cycles = LinkBench(spec, link).run(message).user_ports
        original = simulate_original(user, cycles)
    except InputError:
        return f"{_UNDECIDED}: this message is too long to run on the VHDL itself."
    except ToolError:
        return f"{_UNDECIDED}: GHDL's simulator could not run the VHDL itself."
    for index in range(-FIRST_CYCLE, len(cycles)):
        if index >= len(original):
            return f"{_UNDECIDED}: the VHDL itself stopped in cycle {index + FIRST_CYCLE}."
        for port, right in original[index].items():
            converted = f"{cycles[index][port]:0{len(right)}b}"
            if any(bit in "01" and bit != other for bit, other in zip(right, converted)):
                raise ToolError(
                    f"GHDL's conversion of {spec.manifest} to Verilog is faulty, so this says "
                    f"nothing against your core. In cycle {index + FIRST_CYCLE} of a "
                    f"{message.bits}-bit message, `{port}` is {right} in the VHDL and {converted} "
                    "in the Verilog. Try a newer GHDL, or give Verilog from another converter."
                )
    return "For this message on the link, the VHDL itself behaves like its conversion to Verilog."
