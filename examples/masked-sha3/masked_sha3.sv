// SHA3-256 with domain-oriented masking. `start` with `ready` takes a padded block in two shares.
// A round takes two cycles and 1,600 random bits; 49 cycles a block.
module masked_sha3 (
    input  logic          clk,
    input  logic          rst,
    input  logic          start,
    input  logic [1087:0] block0, block1,
    input  logic [1599:0] random,
    output logic          ready,
    output logic [255:0]  digest0, digest1
);
    typedef logic [24:0][63:0] lanes_t;

    localparam int RHO[25] = '{0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39,
                               41, 45, 15, 21, 8, 18, 2, 61, 56, 14};

    // Theta, rho and pi (FIPS 202, 3.2), which work on each share alone.
    function automatic lanes_t linear(lanes_t a);
        logic [4:0][63:0] sums;
        logic [63:0] lane;
        for (int x = 0; x < 5; x++) sums[x] = a[x] ^ a[x+5] ^ a[x+10] ^ a[x+15] ^ a[x+20];
        for (int i = 0; i < 25; i++) begin
            lane = a[i] ^ sums[(i+4)%5] ^ {sums[(i+1)%5][62:0], sums[(i+1)%5][63]};
            linear[i/5+5*((2*i+3*(i/5))%5)] = lane << RHO[i] | lane >> 64 - RHO[i];
        end
    endfunction

    // The non-linear part of chi.
    function automatic lanes_t products(lanes_t a, lanes_t b);
        for (int i = 0; i < 25; i++) products[i] = a[i/5*5+(i+1)%5] & b[i/5*5+(i+2)%5];
    endfunction

    function automatic lanes_t turned(lanes_t a, int slices);
        for (int i = 0; i < 25; i++) turned[i] = a[i] << slices | a[i] >> 64 - slices;
    endfunction

    // The state is the XOR of all four. Products of two different shares are masked, and wait in
    // `cross0` and `cross1` before they are added to anything.
    //
    // A probe sees the old and the new value of every register behind a gate. So chi's operands
    // wait in `cross0` and `cross1` too, where only masked values overwrite them. They are turned
    // by 8 slices, or theta would read one share of a bit beside the other.
    lanes_t state0, state1, cross0, cross1, x0, x1, refresh;
    logic [5:0] step;
    logic [7:0] lfsr, next_lfsr;
    logic [63:0] iota;

    assign x0 = turned(cross0, 56), x1 = turned(cross1, 56);
    // Turned, or a gate would see the last products beside the bits that mask them.
    assign refresh = turned(random, 32);
    assign digest0 = state0[3:0] ^ cross0[3:0];
    assign digest1 = state1[3:0] ^ cross1[3:0];

    always_comb begin
        iota = 0;
        next_lfsr = lfsr;
        for (int j = 0; j < 7; j++) begin
            iota[2**j-1] = next_lfsr[0];
            next_lfsr = next_lfsr << 1 ^ (next_lfsr[7] ? 8'h71 : 8'h00);
        end
    end

    always_ff @(posedge clk)
        if (rst) begin
            {state0, state1, cross0, cross1} <= 0;
            ready <= 1;
        end else if (ready) begin
            if (start) begin
                state0 <= state0 ^ cross0 ^ 1600'(block0) ^ refresh;
                state1 <= state1 ^ cross1 ^ 1600'(block1) ^ refresh;
                {cross0, cross1} <= 0;
                {step, lfsr, ready} <= {6'd0, 8'd1, 1'b0};
            end
        end else if (!step[0]) begin
            cross0 <= turned(linear(state0 ^ cross0), 8);
            cross1 <= turned(linear(state1 ^ cross1), 8);
            {state0, state1} <= 0;
            step <= step + 1;
        end else begin
            state0 <= x0 ^ products(~x0, x0) ^ 1600'(iota);
            state1 <= x1 ^ products(~x1, x1);
            cross0 <= products(x0, x1) ^ random;
            cross1 <= products(x1, x0) ^ random;
            {step, lfsr, ready} <= {step + 6'd1, next_lfsr, step == 47};
        end
endmodule
