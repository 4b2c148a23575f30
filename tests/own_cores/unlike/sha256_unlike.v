// SHA-256 laid out unlike the example: ROUNDS rounds a cycle, inside a function. The working
// variables are one vector after three other bits, `a` lowest, each with its bytes swapped. The
// schedule is a ring that is written only from round 16 on. The constant of round BUG is wrong.
module sha256_unlike #(parameter ROUNDS = 1, BUG = 64, BLOCK = 0) (
    input clk, reset, start, input [511:0] block, output reg ready, output reg [255:0] digest
);
    `include "sha256_constants.vh"

    reg [258:0] packed_state;
    reg [7:0] ring [0:63];
    reg [6:0] t;
    reg [3:0] blocks;

    function [31:0] rotr(input [31:0] x, input integer n);
        rotr = x >> n | x << (32 - n);
    endfunction

    function [255:0] turned(input [255:0] x);
        integer i;
        for (i = 0; i < 32; i = i + 1) turned[8 * i +: 8] = x[8 * (31 - i) +: 8];
    endfunction

    function [31:0] kept(input [3:0] at);
        kept = {ring[4 * at], ring[4 * at + 1], ring[4 * at + 2], ring[4 * at + 3]};
    endfunction

    function [31:0] scheduled(input [5:0] n);
        reg [31:0] x, y;
        begin
            {x, y} = {kept(n + 1), kept(n + 14)};
            scheduled = kept(n);
            if (n > 15)
                scheduled = scheduled + kept(n + 9) + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3)
                          + (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
        end
    endfunction

    function [255:0] rounds(input [255:0] state);
        reg [31:0] a, b, c, d, e, f, g, h, sum;
        integer n;
        begin
            {a, b, c, d, e, f, g, h} = turned(state);
            for (n = 0; n < ROUNDS; n = n + 1) begin
                sum = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + (e & f ^ ~e & g)
                    + K[32 * (63 - t - n) +: 32] + scheduled(t + n)
                    + (t + n == BUG && blocks == BLOCK);
                {a, b, c, d, e, f, g, h} = {
                    sum + (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + (a & b ^ a & c ^ b & c),
                    a, b, c, d + sum, e, f, g
                };
            end
            rounds = turned({a, b, c, d, e, f, g, h});
        end
    endfunction

    wire [255:0] working = turned(packed_state[258:3]);
    integer i, j;
    always @(posedge clk)
        if (reset) {digest, ready, blocks} <= {IV, 1'b1, 4'd0};
        else if (ready) begin
            {packed_state, t, ready} <= {turned(digest), 3'd5, 7'd0, !start};
            for (i = 0; i < 64; i = i + 1) ring[i] <= block[511 - 8 * i -: 8];
        end else if (t < 64) begin
            packed_state[258:3] <= rounds(packed_state[258:3]);
            for (i = 0; i < ROUNDS; i = i + 1)
                for (j = 0; j < 4; j = j + 1)
                    ring[4 * ((t + i) % 16) + j] <= scheduled(t + i) >> 24 - 8 * j;
            t <= t + ROUNDS;
        end else begin
            for (i = 0; i < 256; i = i + 32) digest[i +: 32] <= digest[i +: 32] + working[i +: 32];
            {ready, blocks} <= {1'b1, blocks + 4'd1};
        end
endmodule
