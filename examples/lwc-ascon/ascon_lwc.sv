// Ascon-Hash256 in the hash mode of the lightweight hardware API, on a 32-bit bus.
// Message and digest words have their first byte in the low bits.
module ascon_lwc (
    input  logic        clk,
    input  logic        rst,
    input  logic [31:0] pdi_data,
    input  logic        pdi_valid,
    output logic        pdi_ready,
    output logic [31:0] do_data,
    output logic        do_valid,
    input  logic        do_ready,
    output logic        do_last
);
    typedef logic [0:4][63:0] state_t;
    // The IV, after its twelve rounds.
    localparam state_t INITIAL = {
        64'h9b1e5494e934d681, 64'h4bc3a01e333751d2, 64'hae65396c6b34b81a,
        64'h3c7fd4a4d56a4db3, 64'h1a5c464906c5976d
    };

    function automatic logic [63:0] diffuse(logic [63:0] x, int a, int b);
        return x ^ (x >> a | x << (64 - a)) ^ (x >> b | x << (64 - b));
    endfunction

    function automatic state_t permute_once(state_t s, logic [3:0] index);
        state_t a, b;
        a = {s[0] ^ s[4], s[1], s[2] ^ {56'd0, ~index, index} ^ s[1], s[3], s[4] ^ s[3]};
        for (int i = 0; i < 5; i++) b[i] = a[i] ^ (~a[(i + 1) % 5] & a[(i + 2) % 5]);
        return {
            diffuse(b[0] ^ b[4], 19, 28), diffuse(b[1] ^ b[0], 61, 39), diffuse(~b[2], 1, 6),
            diffuse(b[3] ^ b[2], 10, 17), diffuse(b[4], 7, 41)
        };
    endfunction

    enum logic [2:0] {INSTRUCTION, HEADER, ABSORB, PERMUTE, REPLY, SQUEEZE, STATUS} step, after;
    state_t s;
    logic [15:0] bytes_left;
    logic        last_segment;
    logic [3:0]  round;
    logic [2:0]  word;  // Its low bit is the half of the block.

    // The word in which the message ends takes the padding, and may hold no message byte.
    wire        pads = last_segment && bytes_left < 4;
    wire [31:0] pad_bit = 32'd1 << 8 * bytes_left[1:0];
    wire [31:0] incoming = pads ? pdi_data & (pad_bit - 1) | pad_bit : pdi_data;

    assign pdi_ready = step == INSTRUCTION || step == HEADER || step == ABSORB && bytes_left != 0;
    assign do_valid = step == REPLY || step == SQUEEZE || step == STATUS;
    assign do_last = step == STATUS;
    assign do_data = step == REPLY ? 32'h93000020
                   : step == STATUS ? 32'he0000000 : s[0][32 * word[0] +: 32];

    always_ff @(posedge clk) begin
        round <= 0;
        case (step)
            INSTRUCTION: begin
                s <= INITIAL;
                word <= 0;
                if (pdi_valid) step <= HEADER;
            end
            HEADER: if (pdi_valid) begin
                bytes_left <= pdi_data[15:0];
                last_segment <= pdi_data[25];
                step <= ABSORB;
            end
            ABSORB: if (bytes_left == 0 && !last_segment) begin
                step <= HEADER;
            end else if (pdi_valid || bytes_left == 0) begin
                s[0] <= s[0] ^ (word[0] ? {incoming, 32'd0} : {32'd0, incoming});
                bytes_left <= bytes_left - 16'd4;
                word <= pads ? 3'd0 : word + 3'd1;
                after <= pads ? REPLY : ABSORB;
                if (pads || word[0]) step <= PERMUTE;
            end
            PERMUTE: begin
                s <= permute_once(s, round);
                round <= round + 4'd1;
                if (round == 11) step <= after;
            end
            REPLY: if (do_ready) step <= SQUEEZE;
            SQUEEZE: if (do_ready) begin
                word <= word + 3'd1;
                after <= SQUEEZE;
                if (word[0]) step <= word == 7 ? STATUS : PERMUTE;
            end
            default: if (do_ready) step <= INSTRUCTION;
        endcase
        if (rst) step <= INSTRUCTION;
    end
endmodule
