"""VHDL through GHDL: making Verilog of its netlist, and simulating the original."""
