"""Single probes on a masked core's mapped netlist, extended by glitches and transitions."""
