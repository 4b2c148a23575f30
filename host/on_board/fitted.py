"""Which FPGA a board has, as its USB chip tells."""

from boards.building.board import Board
from host.driver.programmers import chip_behind
from host.transports import attached_ports
from protocol.errors import InputError


def fitted_device(board: Board, port: str | None = None) -> str | None:
    """The `--device` of the board behind `port`, or else of all such boards that are attached."""
    if board.device_named is None:
        return None
    # A pair is two boards, and both get a bitstream for the same part.
    chip = chip_behind(port) if port and board.crypto is None else None
    chips = [chip] if chip else attached_ports()
    devices = {board.device_named(each.description or "") for each in chips} - {None}
    if len(devices) > 1:
        sizes = ", ".join(sorted(map(str, devices)))
        raise InputError(f"The attached boards have different FPGAs ({sizes}). Give --device.")
    return devices.pop() if devices else None
