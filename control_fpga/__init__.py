"""The control FPGA: one LiteX SoC that feeds any hash core and counts its cycles."""
