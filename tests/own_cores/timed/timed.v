// A link core that is busy for set numbers of cycles. The words bad0 to bad5 make it misbehave.
`include "factor.vh"
module timed #(parameter BLOCK_CYCLES = 1, FINAL_CYCLES = 0) (
    input clk, rst_n, init, load, fetch, eom,
    input [15:0] idata,
    output reg ack,
    output busy,
    output reg [15:0] odata
);
    reg [1:0] step, word;
    reg [15:0] left, latest, never_set;
    reg [31:0] total;
    reg ended;

    assign busy = step == 3;

    always @(posedge clk) begin
        ack <= 0;
        case (step)
            0: if (latest == 16'hbad0) step <= 0;
               else if (load || fetch || latest == 16'hbad4) step <= 1;
            1: begin
                if (load) total <= total * `FACTOR + idata + (idata == 16'hbad5 ? never_set : 0);
                else {odata, total} <= {total, 16'd0};
                {latest, ended, ack} <= {idata, eom, 1'b1};
                word <= word + 1;
                step <= 2;
            end
            2: begin
                left <= BLOCK_CYCLES + (ended ? FINAL_CYCLES : 0);
                step <= word == 0 ? 3 : 0;
                if (latest == 16'hbad1) ack <= 1;
                if (latest == 16'hbad2) $finish;
                while (latest == 16'hbad3 && never_set != 1) never_set = never_set + 2;
            end
            3: begin
                left <= left - 1;
                if (left == 1) step <= 0;
            end
        endcase
        if (init) {total, word} <= {32'd1, 2'd0};
        if (!rst_n) {step, ack, latest} <= 0;
    end
endmodule
