"""A CW305 on the simulated USB bus: the requests that its firmware takes, and its PLL."""

import errno

from usb.core import USBError

from boards.simulation.board import Harness
from host.transports.cw305 import STILL_S
from protocol import cw305
from protocol.cw305 import MEMORY_HEADER, UsbRequest
from tests.usb.usb_bus import UsbDevice, timed_out

_SYNC_WORD = bytes.fromhex("aa995566")
# From one transfer to the next: a microframe of USB.
_TRANSFER_S = 125e-6
_SLICE_CYCLES = 1 << 13
_WRITE_BULK = 0x11


class SimulatedCw305(UsbDevice):
    """`board` runs once the FPGA is configured, the PLL gives its clock and the bus clock is on.

    A bitstream is anything with Xilinx's sync word. It has the faults of each firmware. As before
    0.53, a bulk transfer to the board is dealt with only once a short packet has ended it. As in
    0.53, once the FPGA has been loaded no bulk transfer reaches its bus.
    """

    vendor_id, product_id = cw305.VENDOR, cw305.PRODUCT
    version, interfaces, packet_bytes = 0x0100, 1, 512

    def __init__(self, board: Harness, serial_number: str = "CW1", hub_port: int = 1):
        super().__init__(serial_number, hub_port)
        self.board, self.is_configured, self.bitstream = board, False, b""
        # Not the chip's values at power-up, but those that leave the host the most to do.
        self.pll_registers = bytearray(b"\xc0" * 27)
        self._has_bus_clock = self._takes_bitstream = False
        self._unended, self._asked, self._pll_value = b"", 0, 0

    @property
    def pll_hz(self) -> float | None:
        """On the CDCE906's output Y1, if that comes from its second PLL through the divider P1."""
        held = self.pll_registers
        m, n = held[4] | (held[6] & 1) << 8, held[5] | (held[6] & 0x1E) << 7
        vco_hz, divider = cw305.PLL_REFERENCE_HZ * n / (m or 1), held[14] & 0x7F
        low_hz, high_hz = (180e6, 300e6) if held[6] & 0x40 else (80e6, 200e6)
        is_routed = held[10] >> 5 == 2 and held[20] & 0x4F == 0x09 and not held[12] & 0x40
        return vco_hz / divider if is_routed and divider and low_hz <= vco_hz <= high_hz else None

    def control(self, request: int, value: int, data: bytes) -> bytes:
        if request == UsbRequest.FPGA_STATUS:
            return bytes([self.is_configured, 1, 0, 0])
        if request == UsbRequest.PLL and not data:
            return bytes([cw305.PLL_OK, self._pll_value])
        if request == UsbRequest.PLL:
            action, register, written = data
            if action == cw305.PLL_WRITE:
                self.pll_registers[register] = written
            self._pll_value = self.pll_registers[register]
        elif request == UsbRequest.FPGA_PROGRAM:
            if value == cw305.ERASE:
                self.is_configured, self.bitstream = False, b""
            self._takes_bitstream = value == cw305.START_BITSTREAM
        elif request == UsbRequest.SYSTEM:
            if value == cw305.BUS_CLOCK_OFF and self._is_running:
                self._stand_still()
            self._has_bus_clock = value == cw305.BUS_CLOCK_ON
        elif request == UsbRequest.READ_BULK:
            self._asked, _ = MEMORY_HEADER.unpack(data)
        elif request == UsbRequest.WRITE_CONTROL:
            assert len(data) - MEMORY_HEADER.size < 48
            if self._is_running:
                self.board.write(data[MEMORY_HEADER.size :])
        elif request != _WRITE_BULK:
            raise USBError("Pipe error", errno=errno.EPIPE)
        return b""

    def write(self, interface: int, data: bytes) -> None:
        self._unended += data
        if len(data) % self.packet_bytes == 0:
            return
        data, self._unended = self._unended, b""
        if self._takes_bitstream:
            self.bitstream += data
            self.is_configured = _SYNC_WORD in self.bitstream

    def read(self, interface: int, size: int) -> bytes:
        asked, self._asked = self._asked, 0
        if asked != size:
            raise timed_out()
        if not self._is_running:
            return bytes(size)
        self.board.run(round(_TRANSFER_S * self.board.clock_hz))
        self.board.ask(size)
        data = b""
        while len(data) < size:
            data += self.board.run(_SLICE_CYCLES)[0]
        return data

    @property
    def _is_running(self) -> bool:
        return self.is_configured and self._has_bus_clock and self.pll_hz == self.board.clock_hz

    def _stand_still(self) -> None:
        """For as long as the host says that it waits."""
        while self.board.waiting_bytes:
            self.board.run(_SLICE_CYCLES)
        self.board.run(round(_TRANSFER_S * self.board.clock_hz))
        self.board.stop_bus_clock(True)
        self.board.run(round(STILL_S * self.board.clock_hz))
        self.board.stop_bus_clock(False)
