"""ECHO, as submitted to round two."""

from crypto_fpga.algorithms.echo.echo import Echo

ALGORITHMS = (Echo(256), Echo(512))
