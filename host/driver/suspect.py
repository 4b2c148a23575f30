"""Telling a wrong bitstream from a wrong core."""

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.driver.runners import simulate_once
from protocol.errors import BoardError, ToolError
from protocol.link import Link


def suspect_bitstream(spec: CoreSpec, link: Link, message: Message, expected: bytes) -> list[str]:
    """For a digest that a board got wrong: a line on what to do, if the simulator gets it right."""
    try:
        digest, _ = simulate_once(spec, link, message)
    except (BoardError, ToolError):
        return []
    if digest != expected:
        return []
    return [
        "The same design gives the right digest in simulation, so the bitstream is suspect. Build "
        "it with a lower --clock-mhz or, with the open tools, another --build-seed (2, 3, ...). "
        "`checker doctor` tests the wires."
    ]
