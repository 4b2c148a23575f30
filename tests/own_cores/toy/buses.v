// One register file behind each bus. By word: 0 control, 1 status, 2 count, 3 a data window that
// takes the strobed bytes at once, 4 and 5 a block, 6 an output window, 8 to 10 the digest.
// Control: 1 begins with bits 5:4 as the mode, 2 hashes `count` bytes of the block in 5 cycles.
module registers (
    input clk, rst, write, read, input [3:0] index, input [3:0] strobes, input [31:0] in,
    output [31:0] out, output wrong
);
    `include "toy.vh"
    reg [31:0] state, next, given, count;
    reg [63:0] block;
    reg [2:0] timer;
    integer i;
    wire [31:0] k = index == 6 ? given : 4 * index[1:0];
    assign out = index == 1 ? {timer != 0, 1'b0} : timer ? 0 :
        {squeeze(state, k + 3), squeeze(state, k + 2), squeeze(state, k + 1), squeeze(state, k)};
    assign wrong = index == 7;
    always @* begin
        next = state;
        for (i = 0; i < 8; i = i + 1)
            if (index == 3 ? i < 4 && strobes[i%4] : i < count)
                next = absorb(next, index == 3 ? in[8*(i%4)+:8] : block[8*i+:8]);
    end
    always @(posedge clk) begin
        if (timer) timer <= timer - 1;
        if (write && index == 0 && in[0]) {state, given} <= {32'd1 + in[5:4], 32'd0};
        if (write && index == 0 && in[1] && !timer) {state, timer} <= {next, 3'd5};
        if (write && index == 2) count <= in;
        if (write && index == 3) state <= next;
        if (write && index[3:1] == 2) block[32*index[0]+:32] <= in;
        if (read && index == 6) given <= given + 4;
        if (rst) timer <= 0;
    end
endmodule

module on_secworks (
    input clk, reset_n, cs, we, input [7:0] address, input [31:0] write_data,
    output [31:0] read_data, output error
);
    registers file (clk, !reset_n, cs && we, cs && !we, address[3:0], 4'hf, write_data, read_data, error);
endmodule

module on_wishbone #(parameter BUG = "") (
    input wb_clk_i, wb_rst_i, wb_cyc_i, wb_stb_i, wb_we_i, input [5:2] wb_adr_i,
    input [3:0] wb_sel_i, input [31:0] wb_dat_i, output reg [31:0] wb_dat_o, output reg wb_ack_o
);
    wire [31:0] out;
    wire asked = (wb_cyc_i || BUG == "no cyc") && wb_stb_i && (!wb_ack_o || BUG == "twice");
    registers file (wb_clk_i, wb_rst_i, asked && wb_we_i, asked && !wb_we_i, wb_adr_i, wb_sel_i, wb_dat_i, out, );
    always @(posedge wb_clk_i) {wb_ack_o, wb_dat_o} <= {asked && !wb_rst_i, out};
endmodule

// It has no wait states, and holds `ack` high.
module on_prompt (
    input clk, rst, cyc, stb, we, input [3:0] adr, input [31:0] dat_w, output [31:0] dat_r, output ack
);
    registers file (clk, rst, cyc && stb && we, cyc && stb && !we, adr, 4'hf, dat_w, dat_r, );
    assign ack = 1;
endmodule

module on_pipelined (
    input i_clk, i_reset, i_cyc, i_stb, i_we, input [3:0] i_addr, i_sel, input [31:0] i_data,
    output reg [31:0] o_data, output o_ack, output reg o_stall
);
    wire [31:0] out;
    reg [1:0] acks;
    wire asked = i_stb && !o_stall;
    assign o_ack = acks[1];
    registers file (i_clk, i_reset, asked && i_we, asked && !i_we, i_addr, i_sel, i_data, out, );
    always @(posedge i_clk) begin
        if (asked) o_data <= out;
        {acks, o_stall} <= i_reset ? 0 : {acks[0], asked, !o_stall};
    end
endmodule

module on_apb #(parameter BUG = "") (
    input pclk, presetn, psel, penable, pwrite, input [5:0] paddr, input [3:0] pstrb,
    input [31:0] pwdata, output [31:0] prdata, output reg pready, output pslverr
);
    reg [7:0] idle;
    wire writes = pwrite && (pready || BUG == "unselected" && penable && !psel);
    wire is_lost = BUG == "forgetful" && paddr == 0 && pwdata == 2 && idle > 20;
    registers file (pclk, !presetn, writes && !is_lost, pready && !pwrite, paddr[5:2], pstrb, pwdata, prdata, pslverr);
    always @(posedge pclk) idle <= pready || !presetn ? 0 : idle + (idle != 255);
    always @(posedge pclk) pready <= psel && penable && !pready;
endmodule

// With SLOW it takes a write's address only after its data. `irq` pulses when a block is hashed.
module on_axi #(parameter SLOW = 0, BUG = "") (
    input S_AXI_ACLK, S_AXI_ARESETN, input [5:0] S_AXI_AWADDR, S_AXI_ARADDR,
    input [2:0] S_AXI_AWPROT, S_AXI_ARPROT, input [31:0] S_AXI_WDATA, input [3:0] S_AXI_WSTRB,
    input S_AXI_AWVALID, S_AXI_WVALID, S_AXI_BREADY, S_AXI_ARVALID, S_AXI_RREADY,
    output S_AXI_AWREADY, S_AXI_WREADY, S_AXI_ARREADY, S_AXI_BVALID, output reg S_AXI_RVALID,
    output [1:0] S_AXI_BRESP, S_AXI_RRESP, output reg [31:0] S_AXI_RDATA, output irq
);
    reg [5:0] working;
    assign irq = working[5];
    wire [31:0] out;
    reg [35:0] held;
    reg has_data, answers;
    wire writes = S_AXI_AWVALID && S_AXI_AWREADY;
    wire [35:0] data = SLOW ? held : {S_AXI_WSTRB, S_AXI_WDATA};
    wire reads = S_AXI_ARVALID && S_AXI_ARREADY;
    wire may_answer = !answers || S_AXI_BREADY || BUG == "one write";
    assign S_AXI_AWREADY = may_answer && (SLOW ? has_data : S_AXI_WVALID);
    assign S_AXI_WREADY = SLOW ? !has_data : BUG == "together" || writes;
    assign S_AXI_ARREADY = (!S_AXI_RVALID || S_AXI_RREADY || BUG == "one read") && (!writes || BUG == "one way");
    assign S_AXI_BVALID = BUG == "early" ? writes : answers, S_AXI_BRESP = 0, S_AXI_RRESP = 0;
    registers file (S_AXI_ACLK, !S_AXI_ARESETN, writes, reads,
                    reads ? S_AXI_ARADDR[5:2] : S_AXI_AWADDR[5:2], data[35:32], data[31:0], out, );
    always @(posedge S_AXI_ACLK) begin
        working <= S_AXI_ARESETN ? {working, writes && S_AXI_AWADDR == 0 && data[1]} : 0;
        if (!has_data) held <= {S_AXI_WSTRB, S_AXI_WDATA};
        if (reads) S_AXI_RDATA <= out;
        has_data <= S_AXI_ARESETN && !writes && (has_data || S_AXI_WVALID);
        answers <= S_AXI_ARESETN && (writes || answers && !S_AXI_BREADY && BUG != "pulse");
        S_AXI_RVALID <= S_AXI_ARESETN && (reads || S_AXI_RVALID && !S_AXI_RREADY);
    end
endmodule

// It waits for a cycle in the data phase of each read.
module on_ahb #(parameter BUG = "") (
    input HCLK, HRESETn, HSEL, HWRITE, HREADY, input [1:0] HTRANS, input [2:0] HSIZE,
    input [5:0] HADDR, input [31:0] HWDATA, output [31:0] HRDATA, output reg HREADYOUT, output HRESP
);
    reg [3:0] index;
    reg writes, reads;
    wire asked = (HSEL || BUG == "unselected") && HTRANS[1] && HSIZE == 2;
    registers file (HCLK, !HRESETn, writes, reads && HREADYOUT, index, 4'hf, HWDATA, HRDATA, );
    assign HRESP = writes && index == 7;
    always @(posedge HCLK)
        if (!HRESETn) {writes, reads, HREADYOUT} <= 1;
        else if (!HREADYOUT) {index, HREADYOUT} <= {asked && BUG == "one read" ? HADDR[5:2] : index, 1'b1};
        else if (HREADY || BUG == "impatient")
            {index, writes, reads, HREADYOUT} <= {HADDR[5:2], asked && HWRITE, asked && !HWRITE, !asked || HWRITE};
        else {writes, reads} <= 0;
endmodule

module on_obi #(parameter BUG = "") (
    input clk_i, rst_ni, req_i, we_i, rready_i, input [3:0] be_i, input [5:0] addr_i,
    input [31:0] wdata_i, output gnt_o, output reg rvalid_o, output reg [31:0] rdata_o
);
    wire [31:0] out;
    reg was_read;
    wire asked = req_i && gnt_o;
    assign gnt_o = !rvalid_o || rready_i || BUG == "one read" && was_read;
    registers file (clk_i, !rst_ni, asked && we_i, asked && !we_i, addr_i[5:2], be_i, wdata_i, out, );
    always @(posedge clk_i) begin
        if (asked) {rdata_o, was_read} <= {out, !we_i};
        rvalid_o <= rst_ni && (asked || rvalid_o && !rready_i && BUG != "pulse");
    end
endmodule

module on_ram #(parameter BUG = "") (
    input clk, rst, sel, input [3:0] wen, addr, input [31:0] wdata, output reg [31:0] rdata
);
    wire [31:0] out;
    registers file (clk, rst, (sel || BUG == "unselected") && wen != 0, sel && wen == 0, addr, wen, wdata, out, );
    always @(posedge clk) rdata <= sel ? out : 0;
endmodule
