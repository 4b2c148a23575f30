# Reports the power of netlist.v during the waveform run.vcd.

# top, lefs and period_ns.
source settings.tcl

# OpenROAD reads no netlist without LEF files, although the power report makes no use of them.
foreach lef $lefs { read_lef $lef }
read_liberty cells.lib
read_verilog netlist.v
link_design $top
set_cmd_units -time ns
create_clock -name clk -period $period_ns [get_ports clk]
if [file exists wires.spef] { read_spef wires.spef; set_propagated_clock clk }
read_vcd -scope top run.vcd
report_activity_annotation
report_power -digits 6
