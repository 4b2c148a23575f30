"""Skein in its round-two (1.2) and final (1.3) versions."""

from crypto_fpga.algorithms.skein.skein import Skein

ALGORITHMS = (
    *(Skein(*size, "1.2") for size in ((256, 256), (512, 256), (512, 512))),
    *(Skein(*size, "1.3") for size in ((256, 256), (512, 256), (512, 512), (1024, 1024))),
)
