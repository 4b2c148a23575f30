# What OpenROAD runs: from netlist.v to a timed layout.
# It leaves layout.v, layout.def, wires.spef and layout.json.

# top, lefs, nand, period_ns (0 for none), detailed and utilisation.
source settings.tcl
source layout_wires.tcl

set MARGIN_UM 20
# The share of the routing tracks that is left for the power grid and for reaching the pins.
set RESERVED_TRACKS 0.1
set HOLD_MARGIN_NS 0.05
# Without a limit, the repair of a clock that cannot be met goes on for hours.
set REPAIR_PASSES 300

# The ports keep time with `outside`, a clock that is as late as the middle of the clock tree.
# How long they hold their values is up to the chip around the core.
set latency 0
proc constrain {period} {
    if {!$period} { set period 1000 }
    set inputs [delete_from_list [all_inputs] [get_ports clk]]
    create_clock -name clk -period $period [get_ports clk]
    create_clock -name outside -period $period
    if {$::latency > 0} { set_propagated_clock clk }
    set_clock_latency $::latency outside
    set_input_delay 0 -clock outside $inputs
    set_output_delay 0 -clock outside [all_outputs]
    set_false_path -hold -from [get_clocks outside]
    set_false_path -hold -to [get_clocks outside]
}
proc slack {period} { constrain $period; return [worst_slack -max] }

proc align_ports {} {
    report_clock_latency -digits 4 > latency.txt
    regexp -line {^ *(\S+) +(\S+) latency$} [read_text latency.txt] -> earliest latest
    set ::latency [expr {($earliest + $latest) / 2}]
    constrain $::period_ns
}

proc repair_hold {} {
    repair_timing -hold -hold_margin $::HOLD_MARGIN_NS -allow_setup_violations
    detailed_placement
}

proc route_globally {} {
    global_route -congestion_iterations 10 -critical_nets_percentage 0 -verbose
    estimate_parasitics -global_routing -spef_file wires.spef
}

proc area_of {master} { expr {[$master getWidth] * [$master getHeight]} }
proc microns {args} { lmap each $args { expr {double($each) / $::units} } }
proc corners {box} { microns [$box xMin] [$box yMin] [$box xMax] [$box yMax] }
proc json_list {items} { return "\[[join $items {, }]\]" }

proc read_text {name} {
    set file [open $name]
    set text [read $file]
    close $file
    return $text
}

proc write_text {name text} {
    set file [open $name w]
    puts -nonewline $file $text
    close $file
}

# ---- Read the design

foreach lef $lefs { read_lef $lef }
read_liberty cells.lib
read_verilog netlist.v
link_design $top
set_cmd_units -time ns -capacitance pF -resistance kohm
set block [ord::get_db_block]
set units [$block getDbUnitsPerMicron]

set layers {}
foreach layer [[$block getTech] getLayers] {
    # A wire's capacitance, by the LEF's figures for its area and its edges.
    set area_pf [expr {[$layer getCapacitance] * [$layer getWidth] / $units}]
    dict set pf_per_unit [$layer getName] \
        [expr {($area_pf + 2 * [$layer getEdgeCapacitance]) / $units}]
    # The lowest layer is taken up by the cells' own wires.
    if {[$layer getRoutingLevel] > 1} { lappend layers $layer }
}
if {[llength $layers] < 2} { error "the LEF files have fewer than three routing layers." }
lassign $layers lower upper
foreach layer [list $upper $lower] {
    if {![dict get $pf_per_unit [$layer getName]]} {
        error "the LEF files give the routing layers no CAPACITANCE."
    }
    set pin_layer([$layer getDirection]) [$layer getName]
}

# These are tied to the supply rails, and so are not routed.
set constants {}
foreach {level name} {0 zero_ 1 one_} {
    set net [$block findNet $name]
    if {$net ne "NULL"} {
        $net setSpecial
        lappend constants $level $net
    }
}

# ---- Plan the floor

set cell_area 0
foreach cell [$block getInsts] { incr cell_area [area_of [$cell getMaster]] }
set site [[[lindex [$block getInsts] 0] getMaster] getSite]
set row [$site getHeight]
set side [expr {sqrt($cell_area / $utilisation)}]
# Two more rows' worth, so that a tiny design has room for its clock tree.
set rows [expr {max(round($side / $row), 1) + 2 * ($side < 20 * $row)}]
set width [expr {ceil(max($side * $side / ($rows * $row), $side))}]
# A pin takes two tracks, and the placer wants a choice.
set edge [expr {3.0 * max([$lower getPitch], [$upper getPitch]) * [llength [$block getBTerms]]}]
set margin [expr {$row * ceil(max(double($MARGIN_UM * $units), ($edge / 4 - $side) / 2) / $row)}]
set right [expr {$margin + $width}]
set top_edge [expr {$margin + $rows * $row}]
initialize_floorplan -site [$site getName] \
    -die_area [microns 0 0 [expr {$right + $margin}] [expr {$top_edge + $margin}]] \
    -core_area [microns $margin $margin $right $top_edge]
make_tracks

# ---- Place

set density [expr {min($utilisation + 0.08, 1)}]
constrain $period_ns
set_wire_rc -signal -layer [$upper getName]
set_wire_rc -clock -layer [$upper getName]
# A rough placement is enough to show where the pins belong.
global_placement -density $density -skip_io -overflow 0.5
place_pins -hor_layers $pin_layer(HORIZONTAL) -ver_layers $pin_layer(VERTICAL)
global_placement -density $density
estimate_parasitics -placement
repair_design
detailed_placement

# ---- Build the clock tree, and repair the timing

clock_tree_synthesis -sink_clustering_enable
set_propagated_clock clk
detailed_placement
estimate_parasitics -placement
if {$period_ns} {
    align_ports
    repair_timing -setup -skip_last_gasp -max_passes $REPAIR_PASSES
}
repair_hold

# ---- Route

set span "[$lower getName]-[[lindex $layers end] getName]"
set_routing_layers -signal $span
set_global_routing_layer_adjustment $span $RESERVED_TRACKS
route_globally
align_ports
if {[worst_slack -min] < 0} {
    repair_hold
    route_globally
}
check_placement
set violations 0
if {$detailed} {
    detailed_route -output_drc violations.txt -verbose 1
    if {[file exists violations.txt]} {
        set violations [regexp -all {violation type} [read_text violations.txt]]
    }
}
write_def layout.def
set routed_pf [routed_capacitances [read_text layout.def] $pf_per_unit]
write_text wires.spef [with_totals [read_text wires.spef] $routed_pf]
if {$detailed} {
    read_spef wires.spef
    align_ports
}

# ---- Report

set hold_slack_ns [worst_slack -min]
source period.tcl

# By itself OpenROAD gives the constants' nets no level.
set levels ""
foreach {level net} $constants {
    $net clearSpecial
    $net setSigType SIGNAL
    append levels " assign [$net getName] = 1'b$level;\n"
}
write_verilog layout.v
set verilog [read_text layout.v]
set last [string last endmodule $verilog]
write_text layout.v [string replace $verilog $last $last "${levels}e"]

foreach register [all_registers -cells] { set is_register([get_property $register ref_name]) 1 }
set cells [lmap cell [$block getInsts] {
    set kind logic
    foreach pin [$cell getITerms] {
        set net [$pin getNet]
        if {$net ne "NULL" && [$net getSigType] eq "CLOCK"} { set kind "clock tree" }
    }
    if {[info exists is_register([[$cell getMaster] getName])]} { set kind registers }
    json_list [list "\"$kind\"" {*}[corners [$cell getBBox]]]
}]
set pins [lmap pin [$block getBTerms] { json_list [lrange [corners [$pin getBBox]] 0 1] }]
write_text layout.json [subst {{
    "die": [json_list [corners [$block getDieArea]]],
    "core": [json_list [corners [$block getCoreArea]]],
    "gate_area_um2": [expr {double([area_of [[ord::get_db] findMaster $nand]]) / $units**2}],
    "clock_latency_ns": $latency,
    "hold_slack_ns": $hold_slack_ns,
    "violations": $violations,
    "pins": [json_list $pins],
    "cells": [json_list $cells]
}}]
