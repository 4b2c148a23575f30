// The functions of sponge.py and chain.py, whose caller keeps the state. Each takes three cycles.
`define MIX(state) (5 * (state) + ((state) >> 37) + 1)

module kept_permutation (
    input clk, rst, start, input [127:0] state_in, output [127:0] state_out, output busy,
    output reg done
);
    reg [127:0] state;
    reg [1:0] timer;
    assign busy = timer != 0, state_out = busy ? 0 : state;
    always @(posedge clk) begin
        timer <= rst ? 0 : busy ? timer - 1 : start ? 2 : 0;
        done <= !rst && timer == 1;
        if (start && !busy) state <= `MIX(state_in);
    end
endmodule

// With LATE, the feed-forward reads `chain_in` when the core has finished.
module kept_compression #(parameter LATE = 0) (
    input clk, rst, start, input [127:0] chain_in, input [63:0] block, output [127:0] chain_out,
    output ready
);
    reg [127:0] sum;
    reg [1:0] timer;
    assign ready = timer == 0, chain_out = !ready ? 0 : LATE ? sum + chain_in : sum;
    always @(posedge clk) begin
        timer <= rst ? 0 : !ready ? timer - 1 : start ? 2 : 0;
        if (start && ready) sum <= `MIX(chain_in ^ {block, 64'b0}) + (LATE ? 0 : chain_in);
    end
endmodule

// Words 0 to 3 are the state, 4 and 5 a block. `go` permutes the state in place, or with CHAIN
// compresses the block into it, and `irq` then pulses.
module kept_ram #(parameter CHAIN = 0) (
    input clk, rst, cs, we, go, input [2:0] addr, input [31:0] wdata, output reg [31:0] rdata,
    output irq
);
    reg [31:0] m [0:7];
    reg [1:0] timer;
    wire [127:0] chain = {m[0], m[1], m[2], m[3]}, state = {m[3], m[2], m[1], m[0]};
    assign irq = timer == 1;
    always @(posedge clk) begin
        timer <= rst ? 0 : go ? 2 : timer - (timer != 0);
        if (cs) rdata <= m[addr];
        if (cs && we) m[addr] <= wdata;
        if (irq && CHAIN) {m[0], m[1], m[2], m[3]} <= chain + `MIX(chain ^ {m[4], m[5], 64'b0});
        if (irq && !CHAIN) {m[3], m[2], m[1], m[0]} <= `MIX(state);
    end
endmodule

// The sponge, which is told every move. It takes and gives the rate as a ring of two words.
module kept_ring (
    input clk, rst, clear, go, absorb, squeeze, input [31:0] din, output [31:0] dout, output idle
);
    reg [127:0] state;
    reg [1:0] timer;
    assign idle = timer == 0, dout = state[31:0];
    always @(posedge clk) begin
        timer <= rst ? 0 : go ? 2 : timer - !idle;
        if (clear) state <= 128'h0f0e0d0c0b0a09080706050403020100;
        else if (timer == 1) state <= `MIX(state);
        else if (absorb || squeeze) state[63:0] <= {state[31:0] ^ (absorb ? din : 0), state[63:32]};
    end
endmodule
