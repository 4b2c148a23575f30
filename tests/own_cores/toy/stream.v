// AXI4-Stream. A word takes 1 + DELAY cycles, and the digest follows the last after FINAL more.
// With RATE, the output extends, and no word holds bytes of two output blocks.
module stream #(parameter IN = 32, OUT = 32, DELAY = 0, FINAL = 3, RATE = 0, BUG = "") (
    input clk, rst,
    input [IN-1:0] in_tdata, input [IN/8-1:0] in_tkeep, input in_tlast, in_tvalid, output in_tready,
    output reg [OUT-1:0] out_tdata, output reg [OUT/8-1:0] out_tkeep, output out_tlast, out_tvalid,
    input out_tready, input [15:0] output_bytes
);
    `include "toy.vh"
    reg [31:0] state, next, given, rest, words;
    reg ended;
    wire [31:0] in_block = RATE ? RATE - given % RATE : OUT / 8, left = output_bytes - given;
    wire [31:0] count = in_block < OUT / 8 && in_block < left ? in_block : left < OUT / 8 ? left : OUT / 8;
    wire takes = in_tready && (in_tvalid || BUG == "tlast" && in_tlast);
    assign in_tready = !rest && (!ended || BUG == "eager");
    assign out_tvalid = !rest && ended && BUG != "silent" && (out_tready || BUG != "shy");
    assign out_tlast = count == left && BUG != "endless";
    integer i, j;
    always @* begin
        next = state;
        for (i = 0; i < IN / 8; i = i + 1) if (in_tkeep[i]) next = absorb(next, in_tdata[8*i+:8]);
        if (BUG == "null" && !in_tkeep[IN/8-1]) next = next + in_tdata[IN-1-:8];
        for (j = 0; j < OUT / 8; j = j + 1) begin
            out_tkeep[j] = j < count;
            out_tdata[8*j+:8] = j < count ? squeeze(state, given + j) : 8'hee;
        end
        if (BUG == "unsteady" && !out_tready) out_tdata = 0;
        if (BUG == "unsteady if long" && !out_tready && words == 4) out_tdata = 0;
        if (BUG == "24 bits" && words >= (1 << 24) / IN) out_tdata = 0;
        if (BUG == "narrow" && words >= 65536 / (IN / 8)) out_tdata = 0;
    end
    always @(posedge clk) begin
        if (rest) rest <= rest - 1;
        if (takes && !ended) {state, ended, rest} <= {next, in_tlast, 32'd0 + DELAY + FINAL * in_tlast};
        if (takes && !ended && &in_tkeep) words <= words + 1;
        if (rst || out_tvalid && out_tready && count == left) words <= 0;
        if (out_tvalid && (out_tready || BUG == "hasty")) begin
            given <= given + count;
            if (count == left) {state, given, ended} <= {32'd1, 32'd0, 1'b0};
        end
        if (rst) {state, given, rest, ended} <= {32'd1, 65'd0};
    end
endmodule
