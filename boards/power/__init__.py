"""The energy of a netlist of standard cells, from its simulated activity and its library."""
