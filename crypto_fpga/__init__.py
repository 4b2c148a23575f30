"""The crypto FPGA: algorithms, their architectures and the interfaces around a core."""
