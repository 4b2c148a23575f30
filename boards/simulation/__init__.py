"""Gateware under Verilator: single models, and the simulated board made of two."""
