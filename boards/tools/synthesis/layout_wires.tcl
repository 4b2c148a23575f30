# The capacitance of a layout's wires. OpenROAD's own extraction would need a rules file.

# In pF, for each net to which a DEF file gives wires.
proc routed_capacitances {layout pf_per_unit} {
    set found {}
    set point {\( (\S+) (\S+) [^)]*\)}
    set wire [format {(?:ROUTED|NEW) (\S+) [^(\n]*%s %s} $point $point]
    foreach net [split [string range $layout [string first "\nNETS " $layout] end] ";"] {
        if {[string first ROUTED $net] < 0} { continue }
        set total 0.0
        foreach {-> layer from_x from_y to_x to_y} [regexp -all -inline $wire $net] {
            set length 0
            if {$to_x ne "*"} { incr length [expr {abs($to_x - $from_x)}] }
            if {$to_y ne "*"} { incr length [expr {abs($to_y - $from_y)}] }
            set total [expr {$total + $length * [dict get $pf_per_unit $layer]}]
        }
        regexp {\S+\s+(\S+)} $net -> name
        dict set found [unescaped $name] $total
    }
    return $found
}

# Scale each net's capacitors to its routed total, or else to the total that it states.
# OpenROAD's estimate leaves the capacitors at the pins out of its list.
proc with_totals {spef routed_pf} {
    set lines [split $spef "\n"]
    for {set at 0} {$at < [llength $lines]} {incr at} {
        set words [split [lindex $lines $at]]
        if {[lindex $words 0] eq "*D_NET"} {
            lassign $words -> name total
            if {[dict exists $routed_pf [unescaped $name]]} {
                set total [dict get $routed_pf [unescaped $name]]
            }
            lset lines $at [format "*D_NET %s %.6g" $name $total]
        } elseif {[lindex $words 0] eq "*CAP"} {
            set capacitors {}
            set listed 0.0
            while {[regexp {^(\d.*) (\S+)$} [lindex $lines $at+1] -> node pf]} {
                lappend capacitors [incr at] $node $pf
                set listed [expr {$listed + $pf}]
            }
            set factor [expr {double($total) / ($listed ? $listed : 1)}]
            foreach {number node pf} $capacitors {
                lset lines $number [format "%s %.6g" $node [expr {$pf * $factor}]]
            }
        }
    }
    return [join $lines "\n"]
}

proc unescaped {name} { string map {\\ {}} $name }
