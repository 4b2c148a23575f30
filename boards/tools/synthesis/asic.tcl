# Times a netlist with an ideal clock. Paths from and to the ports count, with no time spent
# outside, and so do the checks of asynchronous resets and of clock gates.
source settings.tcl
read_liberty cells.lib
read_verilog netlist.v
link_design $top
set_cmd_units -time ns
proc slack {period} {
    create_clock -name clk -period $period [get_ports clk]
    set_input_delay 0 -clock clk [delete_from_list [all_inputs] [get_ports clk]]
    set_output_delay 0 -clock clk [all_outputs]
    return [worst_slack -max]
}
source period.tcl
