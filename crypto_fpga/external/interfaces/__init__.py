"""The interfaces that a user's core may have, one file each (docs/interfaces.md)."""

from crypto_fpga.external.interfaces import axis, block, bus, chained, fifo, link, lwc
from crypto_fpga.external.interfaces.interface import Interface
from crypto_fpga.external.keys import choice, plain

INTERFACES: dict[str, Interface] = {
    each.name: each
    for each in (
        link.OwnLink(),
        block.Block(),
        chained.PermutationInterface(),
        chained.CompressionInterface(),
        fifo.Fifo(),
        lwc.Lwc(),
        axis.Axis(),
        bus.Secworks(),
        bus.Wishbone(),
        bus.Apb(),
        bus.AxiLite(),
        bus.AhbLite(),
        bus.Obi(),
        bus.Ram(),
    )
}


def find_interface(name: str) -> Interface:
    """By its name as people type it. Raises `Invalid`."""
    for each in INTERFACES.values():
        if plain(name) in map(plain, each.other_names):
            return each
    return INTERFACES[choice({"interface": name}, "interface", INTERFACES)]
