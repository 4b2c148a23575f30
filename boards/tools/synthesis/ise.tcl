# Places and routes a core with no pads. Its sources and options are in core.prj and core.xst.

# part and cost_table.
source settings.tcl

# ISE has Tcl 8.4, without {*}.
proc step {args} { eval exec $args >@stdout 2>@stdout }

step xst -ifn core.xst
step ngdbuild -uc core.ucf -p $part core.ngc core.ngd
# -u keeps the logic whose ports lead to no pin.
step map -w -u -detail -ol high -t $cost_table -o core_map.ncd core.ngd core.pcf
step par -w -ol high core_map.ncd core.ncd core.pcf
step trce -v 3 -o core.twr core.ncd core.pcf
