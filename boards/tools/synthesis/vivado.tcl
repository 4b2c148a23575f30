# Places and routes a core out of context, between the registers of port_registers.v.

# top, sources, part, directive, and limits: further options of synth_design.
source settings.tcl

foreach name $sources {
    if {[string match *.sv $name]} { read_verilog -sv $name } else { read_verilog $name }
}
read_verilog port_registers.v
read_xdc -mode out_of_context clock.xdc
synth_design -mode out_of_context -top port_registers -part $part {*}$limits
opt_design
place_design -directive $directive
report_utilization -cells [get_cells core] -file core_utilization_placed.rpt
route_design
if {![report_route_status -boolean_check ROUTED_FULLY]} { error "Not fully routed" }
report_timing_summary -file core_timing_summary_routed.rpt
write_verilog -force -mode funcsim -cell core -rename_top $top routed.v
