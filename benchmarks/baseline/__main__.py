"""Build the Verilog in this folder under cocotb, and run the bench on the named top module."""

import sys
from pathlib import Path

from cocotb_tools.runner import get_runner

runner = get_runner("verilator")
runner.build(
    sources=sorted(Path().glob("*.v")),
    hdl_toplevel=sys.argv[1],
    build_args=["-Wno-fatal", "-O3", "--no-timing", "-CFLAGS", "-O2"],
    timescale=("1ns", "1ps"),
)
runner.test(hdl_toplevel=sys.argv[1], test_module="benchmarks.baseline.cocotb_bench")
