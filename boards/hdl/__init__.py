"""Turning a user's Verilog, SystemVerilog or VHDL into one self-contained Verilog text."""
