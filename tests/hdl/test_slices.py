"""Of a slice that is partly out of range, the rest is read and written (IEEE 1800, 11.5.1)."""

from random import Random

SLICES = """
`define WIDE 40
module top (input [127:0] all, input [0:127] up, input [1:0] r, output [31:0] below, ascending,
            output reg [31:0] looped, output reg [127:0] low, output reg [95:0] high, guard);
  wire [39:0] window = all[127 - 32 * r -: `WIDE], mirrored = up[32 * r /* words */
                                                                 +: 40];
  assign {below, ascending} = {window[39:8], mirrored[39:8]};
  integer i;
  reg [39:0] each;
  always @* begin
    {low, high, guard, looped} = 0;
    if (all != 0) low[127 - 32 * r -: 40] = all[39:0] ^ 40'h1; else low = 1;
    high[32 * r +: 40] = all[39:0];
    for (i = 31; i < 128; i = i + 32) begin
      each = all[i -: 40];
      looped = looped ^ each[39:8];
    end
  end
endmodule
"""


def test_slice_that_is_partly_out_of_range_has_its_other_bits_right(folder):
    folder.write("top.v", SLICES)
    assert folder.read().notes == ()
    model = folder.model()
    model["all"] = model["up"] = value = Random(0).getrandbits(128)
    words = [value >> 96 - 32 * r & 0xFFFFFFFF for r in range(4)]
    piece = value & (1 << 40) - 1
    for model["r"] in range(4):
        r = model["r"]
        model.eval()
        assert model["below"] == model["ascending"] == words[r]
        assert model["looped"] == words[0] ^ words[1] ^ words[2] ^ words[3]
        assert model["low"] == (piece ^ 1) << 96 - 32 * r >> 8
        assert (model["high"], model["guard"]) == ((piece << 32 * r) % 2**96, 0)


def test_slices_within_range_are_left_as_they_are(folder):
    text = """module top (input [1:0] r, input [127:0] a, output reg [127:0] b); integer i;
      always @* for (i = 0; i < 128; i = i + 32) b[i +: 32] = a[127 - 32 * r -: 32]; endmodule"""
    folder.write("top.v", text)
    assert text in folder.read().text


def test_slice_in_a_macro_is_named_with_its_line(folder):
    folder.write(
        "top.v",
        "`define AT(r) a[31 - 10 * r -: 8]\n"
        "module top (input [1:0] r, input [31:0] a, output [7:0] b);\n"
        "assign b = `AT(r);\nendmodule",
    )
    [note] = folder.read().notes
    assert note.startswith("top.v:3: This slice may be partly out of range")


def test_slice_whose_start_is_large_or_negative_or_from_a_table_is_right_too(folder):
    folder.write(
        "top.v",
        """module top (input [1599:0] a, input [10:0] at, output [31:0] late, negative, listed);
          integer start;
          reg [7:0] starts [0:1];
          always @* begin start = at - 1576; starts[0] = 0; starts[1] = at[10:6] + 7; end
          wire [39:0] x = a[1599 - at -: 40], y = a[start +: 40], z = a[starts[at[10]] -: 40];
          assign {late, negative, listed} = {x[39:8], y[39:8], z[39:8]};
        endmodule""",
    )
    model = folder.model()
    model["a"] = value = Random(0).getrandbits(1600)
    model["at"] = 1568
    model.eval()
    assert model["late"] == model["negative"] == model["listed"] == value & 0xFFFFFFFF
