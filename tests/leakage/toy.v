// toy.py on AXI4-Stream, in three shares. After the last word it refreshes them for four cycles.
module shared_stream #(parameter FLAW = "") (
    input clk, rst, input [95:0] shares, input [3:0] in_tkeep, input in_tlast, in_tvalid,
    output in_tready, input [31:0] r0, r1, output [95:0] out, output out_tvalid, input out_tready
);
    reg [31:0] a, b, c, joined__q;
    reg [3:0] rest;
    reg ended;
    wire [31:0] kept = {{8{in_tkeep[3]}}, {8{in_tkeep[2]}}, {8{in_tkeep[1]}}, {8{in_tkeep[0]}}};
    wire [31:0] plain = a ^ b ^ c;
    wire [7:0] wrong = FLAW == "wrong" && plain[15:8] == 8'hc3 ? 8'h01 : 8'h00;
    assign in_tready = !ended, out_tvalid = ended && !rest, out = {a ^ wrong, b, c};
    if (FLAW == "bit") begin : drowning
        reg [1023:0] noise;
        always @(posedge clk) noise <= {noise[991:0], r0};
    end
    if (FLAW == "samples") begin : sampling
        reg [95:0] sampled;
        always @(posedge clk) sampled <= shares;
    end
    always @(posedge clk) begin
        if (in_tvalid && in_tready) begin
            if (in_tkeep) begin
                a <= {a[30:0], a[31]} ^ shares[95:64] & kept;
                b <= {b[30:0], b[31]} ^ shares[63:32] & kept;
                c <= {c[30:0], c[31]} ^ shares[31:0] & kept;
            end
            {ended, rest} <= {in_tlast, 1'b0, in_tlast, 2'b0};
        end
        if (rest) begin
            {a, b, c} <= {a ^ r0, b ^ r1, c ^ r0 ^ r1};
            if (FLAW != "slow" || rest != 2 || !plain[0] || joined__q[0]) rest <= rest - 1;
            if (FLAW == "slow" && rest == 2) joined__q <= 1;
            if (FLAW == "joins" && rest == 3) joined__q <= plain;
            if (FLAW == "bit" && rest == 3) joined__q <= plain[0];
        end
        if (rst || out_tvalid && out_tready) {a, b, c, joined__q, rest, ended} <= 0;
    end
endmodule

// The same on the lightweight API, in two shares. It reads headers from the first share alone.
module shared_lwc (
    input clk, rst, input [31:0] pdi0, pdi1, input pdi_valid, output pdi_ready,
    output [31:0] do0, do1, output do_valid, input do_ready
);
    reg [2:0] step;  // The instruction, the header, the message; then the reply's three words.
    reg [31:0] a, b;
    reg [15:0] left;
    wire [31:0] kept = left < 4 ? ~(32'hffffffff >> 8 * left) : 32'hffffffff;
    assign pdi_ready = step < 3, do_valid = step >= 3;
    assign do0 = step == 3 ? 32'h93000004 : step == 4 ? a : 32'he0000000, do1 = step == 4 ? b : 0;
    always @(posedge clk) begin
        if (pdi_valid && step < 2) {a, b, left, step} <= {64'd0, pdi0[15:0], step + 3'd1};
        if (pdi_valid && step == 1 && pdi0[15:0] == 0) step <= 3;
        if (pdi_valid && step == 2) begin
            {a, b} <= {{a[30:0], a[31]} ^ pdi0 & kept, {b[30:0], b[31]} ^ pdi1 & kept};
            left <= left - 4;
            if (left <= 4) step <= 3;
        end
        if (do_valid && do_ready) step <= step == 5 ? 0 : step + 1;
        if (rst) step <= 0;
    end
endmodule

// The same without masks. Its state changes only as words cross its ports, and `age` all the time.
module plain_stream (
    input clk, rst, input [31:0] in_tdata, input [3:0] in_tkeep, input in_tlast, in_tvalid,
    output in_tready, output reg [31:0] out_tdata, output out_tvalid, input out_tready
);
    reg [1:0] ended;
    reg [7:0] age;
    wire [31:0] kept = {{8{in_tkeep[3]}}, {8{in_tkeep[2]}}, {8{in_tkeep[1]}}, {8{in_tkeep[0]}}};
    assign in_tready = !ended, out_tvalid = ended[1];
    always @(posedge clk) begin
        age <= age + 1;
        if (!ended[1]) ended <= {ended[0], in_tvalid && in_tready && in_tlast};
        if (in_tvalid && in_tready && in_tkeep)
            out_tdata <= {out_tdata[30:0], out_tdata[31]} ^ in_tdata & kept;
        if (rst || out_tvalid && out_tready) {out_tdata, ended} <= 0;
    end
endmodule
