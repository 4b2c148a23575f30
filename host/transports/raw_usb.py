"""A board behind raw USB, through pyusb and pyftdi."""

import errno
from contextlib import suppress

from pyftdi.ftdi import Ftdi
from usb.core import USBTimeoutError
from usb.util import claim_interface, dispose_resources

from host.transports.discovery import Attached
from host.transports.errors import (
    WRITE_TIMEOUT_S,
    PortBusyError,
    cannot_open,
    lost,
    takes_no_data,
)
from host.transports.rates import RatedPort
from host.transports.reader import Reader
from host.transports.serial_port import SerialPort
from protocol.errors import BoardError
from protocol.ftdi import USUAL_LATENCY_MS

_READ_BYTES = 4096


class RawUsb(RatedPort):
    """With no driver in between, only the chip holds what arrives between two reads."""

    def __init__(self, port: Attached, baud: int | None = None):
        super().__init__(baud)
        self.name = port.port
        self._usb = port.usb_device
        self._ftdi = Ftdi()
        self._ftdi.timeouts = (1000 * WRITE_TIMEOUT_S, 1000 * WRITE_TIMEOUT_S)
        try:
            self._claim(port)
            self._ftdi.open_from_device(self._usb, port.channel)
            self._ftdi.set_baudrate(self.baud)
            self._ftdi.set_line_property(8, 1, "N")
            self._ftdi.set_flowctrl("")
        except OSError as error:
            dispose_resources(self._usb)
            raise cannot_open(self.name, error) from None
        except ValueError as error:
            dispose_resources(self._usb)
            raise BoardError(f"{self.name} cannot run at {self.baud} baud: {error}.") from None
        self.unread_bytes = self._ftdi.fifo_sizes[1]
        self._reader = Reader(self.name, lambda: bytes(self._ftdi.read_data_bytes(_READ_BYTES)))

    def write(self, data: bytes) -> None:
        try:
            self._ftdi.write_data(data)
        except OSError as error:
            if _is_timeout(error):
                raise takes_no_data(self.name) from None
            raise lost(self.name, error) from None

    def read(self, timeout_s: float) -> bytes:
        return self._reader.read(timeout_s)

    def close(self) -> None:
        if self._reader.is_stopped:
            return
        self._reader.stop()
        # Left to itself, pyftdi would leave the timer at 255 ms for the next program.
        with suppress(OSError):
            self._ftdi.set_latency_timer(USUAL_LATENCY_MS)
        with suppress(OSError):
            self._ftdi.close(freeze=True)
        dispose_resources(self._usb)

    def _apply_rate(self) -> None:
        try:
            self._ftdi.set_baudrate(self.baud)
        except OSError as error:
            raise lost(self.name, error) from None

    def _claim(self, port: Attached) -> None:
        """Take the channel first. pyftdi would purge it under another user, and then fail."""
        if port.device:
            try:
                SerialPort(port.device).close()
            except PortBusyError:
                raise OSError(errno.EBUSY, "busy") from None
            except BoardError:
                pass
        interface = port.channel - 1
        with suppress(NotImplementedError):
            if self._usb.is_kernel_driver_active(interface):
                self._usb.detach_kernel_driver(interface)
        claim_interface(self._usb, interface)


def _is_timeout(error: BaseException) -> bool:
    """pyftdi wraps pyusb's errors, and keeps them only as the context."""
    return isinstance(error.__context__, USBTimeoutError)
