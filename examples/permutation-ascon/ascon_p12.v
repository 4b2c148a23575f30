// Ascon-p[12] of NIST SP 800-232, a round a cycle. Word i of the state is bits 64i to 64i + 63.
// It knows nothing of messages: its caller keeps the state, and adds each block to it.
module ascon_p12 (
    input clk, rst, start,
    input [319:0] state_in,
    output reg [319:0] state_out,
    output busy
);
    function [63:0] diffuse(input [63:0] x, input integer first, input integer second);
        diffuse = x ^ (x >> first | x << 64 - first) ^ (x >> second | x << 64 - second);
    endfunction

    // The cycle of `start` does round 0.
    reg [3:0] round;
    assign busy = round != 0;

    wire [63:0] s0, s1, s2, s3, s4;
    assign {s4, s3, s2, s1, s0} = busy ? state_out : state_in;

    // The S-box is Keccak's chi between two affine maps.
    wire [63:0] a0 = s0 ^ s4, a1 = s1, a2 = s2 ^ s1 ^ {56'b0, ~round, round}, a3 = s3, a4 = s4 ^ s3;
    wire [63:0] b0 = a0 ^ ~a1 & a2, b1 = a1 ^ ~a2 & a3, b2 = a2 ^ ~a3 & a4;
    wire [63:0] b3 = a3 ^ ~a4 & a0, b4 = a4 ^ ~a0 & a1;

    always @(posedge clk) begin
        if (start || busy) begin
            state_out <= {
                diffuse(b4, 7, 41),
                diffuse(b3 ^ b2, 10, 17),
                diffuse(~b2, 1, 6),
                diffuse(b1 ^ b0, 61, 39),
                diffuse(b0 ^ b4, 19, 28)
            };
            round <= round == 11 ? 4'd0 : round + 4'd1;
        end
        if (rst) round <= 0;
    end
endmodule
