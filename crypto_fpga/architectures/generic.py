"""The architectures that any described algorithm has, by name. Nothing here imports Migen."""

import re

from crypto_fpga.algorithm import Algorithm
from crypto_fpga.architecture import Architecture, iterative
from protocol.errors import InputError

# What `checker list` shows. Other numbers are accepted too.
LISTED = ("basic", "x2", "x4", "x8")


def generic_architecture(algorithm: Algorithm, name: str) -> Architecture | None:
    """The architecture called `name`, or `None` if that is no generic name."""
    if name == "basic":
        return iterative(name, "iterative, high speed", algorithm)
    if match := re.fullmatch(r"x([1-9]\d?)", name):
        unroll = int(match[1])
        repetitions = max(phase.times for phase in algorithm.block_phases())
        if unroll > repetitions:
            raise InputError(
                f"{algorithm.name} cannot be unrolled {unroll} times: "
                f"a block repeats no step more than {repetitions} times."
            )
        return iterative(name, f"{unroll} steps a cycle", algorithm, unroll)
    return None
