// toy.py in two shares, with gadgets beside it that each work on bits of the last word's shares.
// Each has a textbook flaw if FLAWED is set, and else its remedy. `tick` walks through six cycles.
module gadgets #(parameter FLAWED = 0) (
    input clk, rst, input [31:0] in0, in1, input [3:0] in_tkeep, input in_tlast, in_tvalid,
    output in_tready, input [7:0] r, output reg [31:0] out0, out1, output out_tvalid,
    input out_tready, output reg reused, skewed, overwritten, decoded, wide, product, unclocked,
    output reg buried
);
    reg [31:0] a, b;
    reg [6:0] tick;
    reg [1:0] count;
    wire [31:0] kept = {{8{in_tkeep[3]}}, {8{in_tkeep[2]}}, {8{in_tkeep[1]}}, {8{in_tkeep[0]}}};
    assign in_tready = !tick, out_tvalid = tick[6];
    always @(posedge clk) begin
        if (!tick[6]) tick <= {tick[5:0], in_tvalid && in_tready && in_tlast};
        if (in_tvalid && in_tready && in_tkeep) begin
            out0 <= {out0[30:0], out0[31]} ^ in0 & kept;
            out1 <= {out1[30:0], out1[31]} ^ in1 & kept;
            {a, b} <= {in0, in1};
        end
        count <= tick[1:0];
        if (rst || out_tvalid && out_tready) {tick, out0, out1} <= 0;
    end

    reg cross_product, inner_product, masked, hidden, bare, first, second;
    wire passed, late;
    gate shut (count[0] & (FLAWED ? count[1] : rst), b[5], passed);
    barrier #(FLAWED) barrier (clk, b[8] ^ r[4], late);
    always @(posedge clk) begin
        // One mask for two products that are then added.
        cross_product <= a[0] & b[1] ^ r[0];
        inner_product <= a[0] & a[1] ^ r[FLAWED ? 0 : 1];
        reused <= cross_product ^ inner_product;
        // A mask that is zero three times in four. No relation is exact.
        masked <= b[2] ^ (FLAWED ? r[2] & r[3] : r[2]);
        skewed <= masked ^ a[2];
        // The same among too many bits for a table of their values.
        hidden <= b[16] ^ (FLAWED ? r[6] & r[7] : r[6]);
        buried <= ^{hidden, a[31:16]};
        // One share takes the place of the other.
        {first, second} <= {tick[0] & a[3], tick[1] & b[3]};
        overwritten <= first ^ (FLAWED ? second : 1'b0);
        // A gate that is never open, but for a glitch as `count` goes from 1 to 2.
        decoded <= passed ^ a[5];
        // Both shares of one bit, among many others.
        wide <= ^a[31:8] ^ b[FLAWED ? 20 : 7];
        // No sum is constant, but a product is.
        bare <= a[6] & b[7] ^ (FLAWED ? 1'b0 : r[5]);
        product <= ^{bare, a[15:6]};
        // An open latch stops no glitch, and a register on the falling edge does.
        unclocked <= late ^ a[8];
    end
endmodule

module gate (input open, given, output passed);
    assign passed = open & given;
endmodule

module barrier #(parameter IS_LATCH = 0) (input clk, given, output reg kept);
    if (IS_LATCH) begin
        always @* if (!clk) kept = given;
    end else always @(negedge clk) kept <= given;
endmodule
