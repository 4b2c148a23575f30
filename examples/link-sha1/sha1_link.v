// SHA-1 with exactly the ports of a SASEBO-GII core: no eom, and no busy. 81 cycles a block.
module sha1_link (
    input             clk,
    input             rst_n,
    input             init,
    input             load,
    input             fetch,
    input      [15:0] idata,
    output reg        ack,
    output reg [15:0] odata
);
    localparam IDLE = 0, MOVE = 1, ACK = 2, ROUNDS = 3, FEED_FORWARD = 4;

    reg [2:0] step;
    reg [4:0] word;
    reg [6:0] t;
    reg [511:0] w;  // The next sixteen words of the schedule, the first on top.
    reg [159:0] h;
    reg [31:0] a, b, c, d, e;

    wire [31:0] f = t < 20 ? b & c | ~b & d : t >= 40 && t < 60 ? b & c | b & d | c & d : b ^ c ^ d;
    wire [31:0] k = t < 20 ? 32'h5a827999 : t < 40 ? 32'h6ed9eba1
                  : t < 60 ? 32'h8f1bbcdc : 32'hca62c1d6;
    wire [31:0] sum = {a[26:0], a[31:27]} + f + e + k + w[511:480];
    wire [31:0] mixed = w[511:480] ^ w[447:416] ^ w[255:224] ^ w[95:64];

    always @(posedge clk or negedge rst_n)
        if (!rst_n) begin
            step <= IDLE;
            ack <= 0;
            word <= 0;
        end else begin
            ack <= step == MOVE;
            case (step)
                IDLE: if (load || fetch) step <= MOVE;
                MOVE: begin
                    word <= word + 5'd1;
                    step <= ACK;
                end
                ACK: step <= word == 0 ? ROUNDS : IDLE;
                ROUNDS: if (t == 79) step <= FEED_FORWARD;
                default: step <= IDLE;
            endcase
        end

    always @(posedge clk) begin
        case (step)
            MOVE:
                if (load) w <= {w[495:0], idata};
                else {odata, h} <= {h, 16'd0};
            ACK: begin
                {a, b, c, d, e} <= h;
                t <= 0;
            end
            ROUNDS: begin
                {a, b, c, d, e} <= {sum, a, b[1:0], b[31:2], c, d};
                w <= {w[479:0], mixed[30:0], mixed[31]};
                t <= t + 7'd1;
            end
            FEED_FORWARD:
                h <= {h[159:128] + a, h[127:96] + b, h[95:64] + c, h[63:32] + d, h[31:0] + e};
            default: ;
        endcase
        if (init) h <= 160'h67452301_efcdab89_98badcfe_10325476_c3d2e1f0;
    end
endmodule
