"""ECP5's cells for our `OWN_MODULES`, as Verilog for Yosys's `techmap`."""


def _carry_chain(first: str) -> str:
    """The rest of an adder's module, whose LUTs are `INIT` of the inputs `first`, x, y and z.

    Half a CCU2C propagates the carry by its LUT, and generates it by that LUT's first four bits.
    """
    return f"""\
    wire [WIDTH/2:0] carry;
    assign carry[0] = 0;
    genvar i;
    for (i = 0; i < WIDTH; i = i + 2) begin:pair
        CCU2C #(.INIT0(INIT), .INIT1(INIT), .INJECT1_0("NO"), .INJECT1_1("NO")) CCU2C (
            .A0({first}[i]), .B0(x[i]), .C0(y[i]), .D0(z[i]), .S0(total[i]),
            .A1({first}[i+1]), .B1(x[i+1]), .C1(y[i+1]), .D1(z[i+1]), .S1(total[i+1]),
            .CIN(carry[i/2]), .COUT(carry[i/2+1]));
    end
endmodule
"""


_LUT_SUM = """\
module lut_sum #(parameter WIDTH = 2, parameter [7:0] TABLE = 0)
    (input [WIDTH-1:0] plain, x, y, z, output [WIDTH-1:0] total);
    localparam [15:0] INIT = 16'haaaa ^ {
        {2{TABLE[7]}}, {2{TABLE[6]}}, {2{TABLE[5]}}, {2{TABLE[4]}},
        {2{TABLE[3]}}, {2{TABLE[2]}}, {2{TABLE[1]}}, {2{TABLE[0]}}};
"""

# The XOR of all four inputs, whose first four bits are w ^ x.
_XOR_SUM = """\
module xor_sum #(parameter WIDTH = 2) (input [WIDTH-1:0] w, x, y, z, output [WIDTH-1:0] total);
    localparam [15:0] INIT = 16'h6996;
"""

_WIDE_MUX = """\
module wide_mux #(parameter WIDTH = 1)
    (input [WIDTH-1:0] choices, if_set, if_clear, output [WIDTH-1:0] chosen);
    genvar i;
    for (i = 0; i < WIDTH; i = i + 1) begin:slice
        PFUMX PFUMX (.C0(choices[i]), .ALUT(if_set[i]), .BLUT(if_clear[i]), .Z(chosen[i]));
    end
endmodule
"""

ECP5_CELLS = {
    "lut_sum": _LUT_SUM + _carry_chain("plain"),
    "xor_sum": _XOR_SUM + _carry_chain("w"),
    "wide_mux": _WIDE_MUX,
}
