"""A user's sources as one Verilog text, with the ports of its top module."""

from collections.abc import Callable
from dataclasses import dataclass

from crypto_fpga.external.manifest import Manifest
from crypto_fpga.gateware.verilog import Design

# In a `Design`, with the suffix .v or .sv.
FILE_STEM = "user_core"
# In the text of a core that has any VHDL.
CONVERTED_MARK = "// Converted from VHDL sources"


@dataclass(frozen=True)
class Hdl:
    """`parameters` are Verilog literals. `inputs` and `outputs` give each port's width.

    notes     : What is legal in the sources, but may be why the core fails.
    rewritten : The `file:line` of each piece of VHDL that GHDL was given in other words.
    """

    file_name: str
    text: str
    top: str
    parameters: dict[str, str]
    inputs: dict[str, int]
    outputs: dict[str, int]
    notes: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()


# Reading HDL takes outside tools, which this package does not run, so the caller brings the reader.
HdlReader = Callable[[Manifest], Hdl]


def has_users_sources(design: Design) -> bool:
    return any(name.startswith(FILE_STEM) for name in design.files)
