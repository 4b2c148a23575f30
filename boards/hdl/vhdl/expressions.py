"""The gates of GHDL's netlist that are one Verilog expression each."""

from boards.hdl.vhdl.netlist import WIRES

_SIGNED = ("$signed({0})", "$signed({1})")
_ORDERS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
# {0} and so on are the inputs, and {w} is the width of the output.
EXPRESSIONS = {
    **dict.fromkeys((*WIRES, "uextend"), "{0}"),
    **{f"u{name}": f"{{0}} {operator} {{1}}" for name, operator in _ORDERS.items()},
    **{f"s{name}": f" {operator} ".join(_SIGNED) for name, operator in _ORDERS.items()},
    "and": "{0} & {1}",
    "or": "{0} | {1}",
    "xor": "{0} ^ {1}",
    "nand": "~({0} & {1})",
    "nor": "~({0} | {1})",
    "xnor": "~({0} ^ {1})",
    "not": "~{0}",
    "red_and": "&{0}",
    "red_or": "|{0}",
    "red_xor": "^{0}",
    "eq": "{0} == {1}",
    "ne": "{0} != {1}",
    "add": "{0} + {1}",
    "addidx": "{0} + {1}",
    "sub": "{0} - {1}",
    "neg": "-{0}",
    "abs": "$signed({0}) < 0 ? -{0} : {0}",
    "umin": "{0} < {1} ? {0} : {1}",
    "umax": "{0} > {1} ? {0} : {1}",
    "smin": "$signed({0}) < $signed({1}) ? {0} : {1}",
    "smax": "$signed({0}) > $signed({1}) ? {0} : {1}",
    "umul": "{0} * {1}",
    "udiv": "{0} / {1}",
    "umod": "{0} % {1}",
    "smul": " * ".join(_SIGNED),
    "sdiv": " / ".join(_SIGNED),
    "srem": " % ".join(_SIGNED),
    # Unlike a remainder, `mod` has the sign of the divisor.
    "smod": "$signed({0}) % $signed({1}) + ($signed({0}) % $signed({1}) != 0"
    " && ($signed({0}) < 0) != ($signed({1}) < 0) ? $signed({1}) : 0)",
    "sextend": "$signed({0})",
    "lsl": "{0} << {1}",
    "lsr": "{0} >> {1}",
    "asr": "$signed({0}) >>> {1}",
    "rol": "{0} << {1} % {w} | {0} >> {w} - {1} % {w}",
    "ror": "{0} >> {1} % {w} | {0} << {w} - {1} % {w}",
    "mux2": "{0} ? {2} : {1}",
    "mux4": "{0} >> 1 ? ({0} & 2'd1 ? {4} : {3}) : ({0} & 2'd1 ? {2} : {1})",
    # A chip has no third state inside, so a bus is the sum of its drivers.
    "tri": "{0} ? {1} : 0",
    "resolver": "{0} | {1}",
    # Between edges. infer_registers has made a copy of the logic for the edges themselves.
    "posedge": "1'b0",
    "negedge": "1'b0",
}
