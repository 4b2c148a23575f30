"""A CW305 through pyusb: its byte stream, its PLL, and loading its FPGA (`protocol/cw305.py`)."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from usb.core import USBTimeoutError
from usb.util import claim_interface, dispose_resources

from host.transports.discovery import Attached, find_port, is_usb_name
from host.transports.errors import WRITE_TIMEOUT_S, cannot_open, lost, takes_no_data
from protocol import cw305
from protocol.cw305 import MEMORY_HEADER, PACKET_BYTES, UsbRequest
from protocol.errors import BoardError, InputError

_VENDOR_OUT, _VENDOR_IN = 0x41, 0xC1
_TIMEOUT_MS = 1000 * WRITE_TIMEOUT_S
_READ_BYTES = 8 * PACKET_BYTES
# The link runs for at least this long at a time.
STILL_S = 0.002
# Older firmware holds a transfer back until a short packet ends it. An odd size always has one.
_WRITE_BYTES = 4001

_SYNC_WORD = bytes.fromhex("aa995566")
# Clock cycles for the FPGA, before the sync word and for its start-up.
_PADDING = b"\xff" * 32
_SETTLE_S = 0.01

_PLL_MULTIPLIER = 8
# The CDCE906's registers, as a mask and its bits, for `PLL_HZ` on the output Y1.
_PLL_SETTINGS = {
    # The second PLL: M, N, their high bits, and the range for a VCO below 200 MHz.
    4: (0xFF, 1),
    5: (0xFF, _PLL_MULTIPLIER),
    6: (0x5F, 0),
    # The divider P1: its source, and its value.
    10: (0xE0, 2 << 5),
    14: (0x7F, cw305.PLL_REFERENCE_HZ * _PLL_MULTIPLIER // cw305.PLL_HZ),
    # Powered up; Y1 on, from P1, at the fastest slew rate.
    12: (0x40, 0),
    20: (0x7F, 0x39),
}


class Cw305Port:
    """The chip never speaks first, so reading polls. The core works between two polls."""

    def __init__(self, port: Attached):
        self.name = port.port
        self._usb = port.usb_device
        self._is_ready = False
        try:
            claim_interface(self._usb, 0)
        except OSError as error:
            dispose_resources(self._usb)
            raise cannot_open(self.name, error) from None

    def write(self, data: bytes) -> None:
        with self._usb_errors():
            if not self._is_ready:
                if not self._is_configured():
                    raise takes_no_data(self.name)
                # Another program may have left other clocks, which would make every time wrong.
                self._start_clocks()
                self._is_ready = True
            for start in range(0, len(data), cw305.MAX_WRITE_BYTES):
                piece = data[start : start + cw305.MAX_WRITE_BYTES]
                self._request(
                    UsbRequest.WRITE_CONTROL, data=MEMORY_HEADER.pack(len(piece), 0) + piece
                )

    def read(self, timeout_s: float) -> bytes:
        deadline = time.monotonic() + timeout_s
        with self._usb_errors():
            while True:
                self._request(UsbRequest.READ_BULK, data=MEMORY_HEADER.pack(_READ_BYTES, 0))
                packets = self._usb.read(cw305.ENDPOINT_IN, _READ_BYTES, _TIMEOUT_MS)
                data = cw305.unpack(bytes(packets))
                if data or time.monotonic() >= deadline:
                    return data
                self._let_link_run()

    def close(self) -> None:
        dispose_resources(self._usb)

    def program(self, bitstream: bytes) -> None:
        """Load the FPGA with the content of a `.bit` file, until the next power cycle."""
        if _SYNC_WORD not in bitstream:
            raise InputError("This is not a Xilinx bitstream: it has no sync word. Build it again.")
        with self._usb_errors():
            # The design has no reset, so its clocks are steady before it starts.
            self._start_clocks()
            for step in (cw305.ERASE, cw305.START_BITSTREAM):
                self._request(UsbRequest.FPGA_PROGRAM, step)
                time.sleep(_SETTLE_S)
            try:
                for piece in _odd_pieces(
                    _PADDING + bitstream[bitstream.index(_SYNC_WORD) :] + _PADDING
                ):
                    self._usb.write(cw305.ENDPOINT_OUT, piece, _TIMEOUT_MS)
                time.sleep(_SETTLE_S)
                is_configured = self._is_configured()
            finally:
                self._request(UsbRequest.FPGA_PROGRAM, cw305.END_BITSTREAM)
        if not is_configured:
            raise BoardError(
                f"The FPGA of {self.name} did not take the bitstream. Check that --device is the "
                "one fitted, that it has power, and that the mode switches choose USB."
            )

    def _let_link_run(self) -> None:
        self._request(UsbRequest.SYSTEM, cw305.BUS_CLOCK_OFF)
        try:
            time.sleep(STILL_S)
        finally:
            self._request(UsbRequest.SYSTEM, cw305.BUS_CLOCK_ON)

    def _is_configured(self) -> bool:
        return bool(self._answer(UsbRequest.FPGA_STATUS, 4)[0] & 1)

    def _start_clocks(self) -> None:
        self._request(UsbRequest.SYSTEM, cw305.BUS_CLOCK_ON)
        for register, (mask, bits) in _PLL_SETTINGS.items():
            held = self._pll(cw305.PLL_READ, register)
            if held & mask != bits:
                self._pll(cw305.PLL_WRITE, register, held & ~mask | bits)
                time.sleep(_SETTLE_S)

    def _pll(self, action: int, register: int, value: int = 0) -> int:
        # NewAE's own software gives the chip a second chance too.
        for _ in range(2):
            self._request(UsbRequest.PLL, data=bytes([action, register, value]))
            status, answer = self._answer(UsbRequest.PLL, 2)
            if status == cw305.PLL_OK:
                return answer
            time.sleep(_SETTLE_S)
        raise BoardError(f"The PLL of {self.name} does not answer. Check the board's power.")

    def _request(self, request: UsbRequest, value: int = 0, data: bytes = b"") -> None:
        self._usb.ctrl_transfer(_VENDOR_OUT, request, value, 0, data, _TIMEOUT_MS)

    def _answer(self, request: UsbRequest, size: int) -> bytes:
        return bytes(self._usb.ctrl_transfer(_VENDOR_IN, request, 0, 0, size, _TIMEOUT_MS))

    @contextmanager
    def _usb_errors(self) -> Iterator[None]:
        try:
            yield
        except USBTimeoutError:
            raise BoardError(f"{self.name} has stopped answering. Plug it in again.") from None
        except OSError as error:
            raise lost(self.name, error) from None


def program(port: str, bitstream: bytes) -> None:
    """`Cw305Port.program`, for the board that `port` names."""
    found = find_port(port) if is_usb_name(port) else None
    if found is None or found.is_ftdi:
        raise InputError(f"{port} is not a CW305. `checker ports` lists what is attached.")
    with closing(Cw305Port(found)) as board:
        board.program(bitstream)


def _odd_pieces(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _WRITE_BYTES):
        piece = data[start : start + _WRITE_BYTES]
        yield from [piece] if len(piece) % 2 else [piece[:-1], piece[-1:]]
