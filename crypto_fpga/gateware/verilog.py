"""Gateware as Verilog text: what simulators, synthesis flows and board builds all start from."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

# See `lut_boundary.py`, `carry_chain.py` and `wide_lut.py`. The flows know these texts, and import
# no Migen.
LUT4_BOUNDARY = "lut4_boundary"
LUT_SUM_SOURCE = """
// Each bit of the second operand is bit {z, y, x} of TABLE.
module lut_sum #(parameter WIDTH = 2, parameter [7:0] TABLE = 0)
    (input [WIDTH-1:0] plain, x, y, z, output [WIDTH-1:0] total);
function [WIDTH-1:0] of_x(input [1:0] pair, input [WIDTH-1:0] bits);
    of_x = {WIDTH{pair[1]}} & bits | {WIDTH{pair[0]}} & ~bits;
endfunction
wire [WIDTH-1:0] with_z = y & of_x(TABLE[7:6], x) | ~y & of_x(TABLE[5:4], x);
wire [WIDTH-1:0] without_z = y & of_x(TABLE[3:2], x) | ~y & of_x(TABLE[1:0], x);
assign total = plain + (z & with_z | ~z & without_z);
endmodule
"""
XOR_SUM_SOURCE = """
module xor_sum #(parameter WIDTH = 2) (input [WIDTH-1:0] w, x, y, z, output [WIDTH-1:0] total);
assign total = (w ^ x) + (y ^ z);
endmodule
"""
WIDE_MUX_SOURCE = """
module wide_mux #(parameter WIDTH = 1)
    (input [WIDTH-1:0] choices, if_set, if_clear, output [WIDTH-1:0] chosen);
assign chosen = choices & if_set | ~choices & if_clear;
endmodule
"""
OWN_MODULES = {"lut_sum": LUT_SUM_SOURCE, "xor_sum": XOR_SUM_SOURCE, "wide_mux": WIDE_MUX_SOURCE}


@dataclass(frozen=True)
class Design:
    """Self-contained Verilog, by file name.

    inputs, outputs : The top module's ports and their widths. The clock is the input `clk`.
    """

    top: str
    files: dict[str, str]
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, int] = field(default_factory=dict)

    @property
    def content_hash(self) -> str:
        return hashlib.sha256(repr((self.top, sorted(self.files.items()))).encode()).hexdigest()

    def for_wide_luts(self) -> "Design":
        """The same design, without the boundaries that are only for four-input LUTs."""
        opened = f"module {LUT4_BOUNDARY} "
        kept = f"(* keep_hierarchy *)\n{opened}"
        files = {name: text.replace(kept, opened) for name, text in self.files.items()}
        return replace(self, files=files)

    def write(self, folder: Path) -> list[str]:
        """Write the files into `folder`, and return their names."""
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8")
        return list(self.files)


def emit(module: Any, top: str, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Design:
    """A Migen module as Verilog, with the given signals as ports of the given names."""
    from migen.fhdl.tools import list_signals, list_special_ios, lower_complex_slices
    from migen.fhdl.verilog import convert

    from crypto_fpga.gateware.signal_names import name_nets
    from crypto_fpga.gateware.widths import make_explicit

    for name, signal in {**inputs, **outputs}.items():
        signal.name_override = name
    ports = {*inputs.values(), *outputs.values()}
    fragment = lower_complex_slices(module.get_fragment())
    make_explicit([fragment.comb, *fragment.sync.values()])
    specials = [each for each in fragment.specials if hasattr(each, "name_override")]
    nets = (list_signals(fragment) | list_special_ios(fragment, True, True, True)) - ports
    name_nets(ports, [each for group in (specials, nets) for each in sorted(group, key=_age)])
    output = convert(fragment, ports, top, create_clock_domains=False)
    text = _tidied(output.main_source)
    for name, contents in output.data_files.items():
        if name.endswith(".v"):
            # A module that the design instantiates, perhaps in several places.
            if contents not in text:
                text += contents
            continue
        # A tool that misses a memory's file fills it with zeros, so put the contents in place.
        memory = name.removesuffix(".init")
        width = next(each.width for each in specials if each.name_override == memory)
        lines = [f"{memory}[{i}] = {width}'h{entry};" for i, entry in enumerate(contents.split())]
        text = text.replace(f'$readmemh("{name}", {memory});', "\n\t".join(lines))
    return Design(
        top,
        {f"{top}.v": text},
        inputs={name: len(signal) for name, signal in inputs.items()},
        outputs={name: len(signal) for name, signal in outputs.items()},
    )


def _age(part: Any) -> int:
    return int(part.duid)


def _tidied(text: str) -> str:
    """Constants in hex, as specifications give them, and no unused trigger for `always @(*)`."""
    if "always @(*)" not in text:
        text = re.sub(r"(?s)// synthesis translate_off\n.*?translate_on\n\n", "", text)
    return re.sub(r"'d(\d{4,})", lambda number: f"'h{int(number[1]):x}", text)
