// toy.py in two shares behind plain ports.

// On a bus. Writing 1 starts it; it unmasks its digest three cycles before its status says so.
// If FLAWED, it unmasks one bit earlier.
module masked_bus #(parameter FLAWED = 0) (
    input clk, rst, stb, we, input [1:0] adr, input [31:0] dat_w, r, output [31:0] dat_r,
    output ack, output reg joined
);
    reg [31:0] a, b, shown0, shown1, digest;
    reg [8:0] tick;
    assign ack = stb, dat_r = adr == 1 ? tick[8] : digest;
    always @(posedge clk) begin
        if (stb && we && adr == 0) {a, b} <= {{a[30:0], a[31]} ^ dat_w ^ r, {b[30:0], b[31]} ^ r};
        if (tick[1]) {a, b} <= {a ^ r, b ^ r};
        tick <= {tick[7:0], stb && we && adr == 1} | tick & 9'h100;
        if (tick[3]) {shown0, shown1} <= {a, b};
        digest <= shown0 ^ shown1;
        joined <= FLAWED && tick[0] && a[0] ^ b[0];
        if (rst || stb && we && adr == 3) {a, b, shown0, shown1, tick} <= 0;
    end
endmodule

// On a stream. Two shares of a bit meet only in a gate that the message's port reaches too.
module masked_stream (
    input clk, rst, input [31:0] in_tdata, r, input [3:0] in_tkeep, input in_tlast, in_tvalid,
    output in_tready, output [31:0] out_tdata, output out_tvalid, input out_tready, output reg met
);
    reg [31:0] a, b, shown0, shown1;
    reg [5:0] tick;
    wire [31:0] kept = {{8{in_tkeep[3]}}, {8{in_tkeep[2]}}, {8{in_tkeep[1]}}, {8{in_tkeep[0]}}};
    wire hidden;
    adder adder (in_tdata[0] ^ r[0], a[3], hidden);
    assign in_tready = !tick, out_tvalid = tick[5], out_tdata = shown0 ^ shown1;
    always @(posedge clk) begin
        if (!tick[5]) tick <= {tick[4:0], in_tvalid && in_tready && in_tlast};
        if (in_tvalid && in_tready && in_tkeep)
            {a, b} <= {{a[30:0], a[31]} ^ in_tdata & kept ^ r, {b[30:0], b[31]} ^ r};
        if (tick[4]) {shown0, shown1} <= {a, b};
        met <= hidden ^ b[3];
        if (rst || out_tvalid && out_tready) {a, b, shown0, shown1, tick} <= 0;
    end
endmodule

module adder (input a, b, output sum);
    assign sum = a ^ b;
endmodule
