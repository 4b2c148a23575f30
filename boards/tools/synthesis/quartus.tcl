# Places and routes a core whose ports are virtual pins.

# top, sources, ports, part, seed, mode, block_ram and dsp.
source settings.tcl

load_package flow
load_package device
project_new core -overwrite
set_global_assignment -name FAMILY [lindex [get_part_info -family $part] 0]
set_global_assignment -name DEVICE $part
set_global_assignment -name TOP_LEVEL_ENTITY $top
foreach name $sources {
    set language [expr {[string match *.sv $name] ? "SYSTEMVERILOG" : "VERILOG"}]
    set_global_assignment -name ${language}_FILE $name
}
set_global_assignment -name SDC_FILE clock.sdc
set_global_assignment -name SEED $seed
set_global_assignment -name OPTIMIZATION_MODE $mode
if {!$block_ram} {
    foreach kind {RAM ROM SHIFT_REGISTER} {
        set_global_assignment -name AUTO_${kind}_RECOGNITION OFF
    }
}
if {!$dsp} { set_global_assignment -name DSP_BLOCK_BALANCING "LOGIC ELEMENTS" }
foreach port $ports { set_instance_assignment -name VIRTUAL_PIN ON -to $port }
foreach tool {map fit sta} { execute_module -tool $tool }
project_close
