// Ascon-Hash256 (NIST SP 800-232) on the classic link, one round a cycle.
//
// The host pads the message. It pulses rst_n and then init, loads the message 16 bits at a time,
// first byte on top, and fetches the digest in the same way. Each word takes three edges:
//   edge 0  the core sees load or fetch
//   edge 1  it takes idata or sets odata, and raises ack
//   edge 2  it drops ack
// A core that needs time simply waits before edge 0.
module my_core (
    input             clk,
    input             rst_n,
    input             init,
    input             load,
    input             fetch,
    input             eom,    // Optional: high with the message's last word.
    input      [15:0] idata,
    output reg        ack,
    output reg [15:0] odata,
    output            busy    // Optional: the cycles to count as the core's own.
);
    localparam IDLE = 2'd0, MOVE = 2'd1, ACK = 2'd2, PERMUTE = 2'd3;
    // The IV, after its twelve rounds.
    localparam [319:0] INITIAL = {
        64'h9b1e5494e934d681, 64'h4bc3a01e333751d2, 64'hae65396c6b34b81a,
        64'h3c7fd4a4d56a4db3, 64'h1a5c464906c5976d
    };

    reg [1:0] step;
    reg [3:0] word;   // Counts the words of a block, and then those of the digest.
    reg [3:0] round;
    reg       ended;  // The message is over, so the words are the digest's.
    reg       permute_next;
    reg [63:0] s0, s1, s2, s3, s4;

    function [63:0] diffuse(input [63:0] x, input integer a, input integer b);
        diffuse = x ^ (x >> a | x << (64 - a)) ^ (x >> b | x << (64 - b));
    endfunction

    // One round: the constant, the S-box on all 64 columns, and the linear layer.
    wire [63:0] a0 = s0 ^ s4, a1 = s1, a2 = s2 ^ {56'd0, ~round, round} ^ s1, a3 = s3, a4 = s4 ^ s3;
    wire [63:0] b0 = a0 ^ (~a1 & a2), b1 = a1 ^ (~a2 & a3), b2 = a2 ^ (~a3 & a4);
    wire [63:0] b3 = a3 ^ (~a4 & a0), b4 = a4 ^ (~a0 & a1);
    wire [319:0] after_round = {
        diffuse(b0 ^ b4, 19, 28), diffuse(b1 ^ b0, 61, 39), diffuse(~b2, 1, 6),
        diffuse(b3 ^ b2, 10, 17), diffuse(b4, 7, 41)
    };

    assign busy = step == PERMUTE;

    always @(posedge clk) begin
        ack <= 0;
        case (step)
            IDLE: if (load || fetch) step <= MOVE;
            MOVE: begin
                // Ascon's words are little-endian. Four turns by 16 bits put s0 back in place.
                s0 <= {s0[15:0] ^ (load ? {idata[7:0], idata[15:8]} : 16'd0), s0[63:16]};
                odata <= {s0[7:0], s0[15:8]};
                ack <= 1;
                word <= eom ? 4'd0 : word + 4'd1;
                ended <= ended || eom;
                permute_next <= word[1:0] == 3 && !(ended && word == 15);
                step <= ACK;
            end
            ACK: begin
                round <= 0;
                step <= permute_next ? PERMUTE : IDLE;
            end
            PERMUTE: begin
                {s0, s1, s2, s3, s4} <= after_round;
                round <= round + 4'd1;
                if (round == 11) step <= IDLE;
            end
        endcase
        if (init) begin
            {s0, s1, s2, s3, s4} <= INITIAL;
            word <= 0;
            ended <= 0;
        end
        if (!rst_n) begin
            step <= IDLE;
            ack <= 0;
        end
    end
endmodule
