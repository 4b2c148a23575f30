"""Turning a user's Verilog, SystemVerilog or VHDL into one self-contained Verilog text."""

from crypto_fpga.external.hdl import READERS, Hdl
from crypto_fpga.external.manifest import Manifest


def _read(manifest: Manifest) -> Hdl:
    # Imported here, since most commands never meet a user's core.
    from boards.hdl.reader import read_sources

    return read_sources(manifest)


READERS.append(_read)
