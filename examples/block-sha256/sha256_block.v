// SHA-256, one round a cycle. `start` with `ready` takes a padded block; 66 cycles a block.
module sha256_block (
    input          clk,
    input          reset,
    input          start,
    input  [511:0] message,
    output reg     ready,
    output [255:0] digest
);
    `include "sha256_constants.vh"

    reg [6:0] t;
    reg [511:0] w;  // The next sixteen words of the schedule, the first on top.
    reg [31:0] a, b, c, d, e, f, g, h;
    reg [255:0] chain;

    function [31:0] rotr(input [31:0] x, input integer n);
        rotr = x >> n | x << (32 - n);
    endfunction

    wire [31:0] w0 = w[511:480], w1 = w[479:448], w9 = w[223:192], w14 = w[63:32];
    wire [31:0] w16 = (rotr(w14, 17) ^ rotr(w14, 19) ^ w14 >> 10) + w9
                    + (rotr(w1, 7) ^ rotr(w1, 18) ^ w1 >> 3) + w0;
    wire [31:0] t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + (e & f ^ ~e & g)
                   + K[32 * (63 - t[5:0]) +: 32] + w0;
    wire [31:0] t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + (a & b ^ a & c ^ b & c);
    wire [255:0] working = {a, b, c, d, e, f, g, h};

    assign digest = chain;

    integer i;
    always @(posedge clk)
        if (reset) begin
            chain <= IV;
            ready <= 1;
        end else if (ready) begin
            {a, b, c, d, e, f, g, h} <= chain;
            w <= message;
            t <= 0;
            ready <= !start;
        end else if (t < 64) begin
            {a, b, c, d, e, f, g, h} <= {t1 + t2, a, b, c, d + t1, e, f, g};
            w <= {w[479:0], w16};
            t <= t + 7'd1;
        end else begin
            for (i = 0; i < 256; i = i + 32) chain[i +: 32] <= chain[i +: 32] + working[i +: 32];
            ready <= 1;
        end
endmodule
