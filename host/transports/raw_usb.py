"""A board behind raw USB, through pyusb and pyftdi."""

import errno
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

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
from host.transports.serial_port import SerialPort
from protocol.errors import BoardError
from protocol.ftdi import UART

_READ_BYTES = 4096
_USUAL_LATENCY_MS = 16
# Far more than the credit allows a board to send. Only some other device gets this far.
_MAX_QUEUED_READS = 1 << 16


class RawUsb:
    """A thread keeps reading: a UART chip holds only 512 bytes, and drops what comes after."""

    def __init__(self, port: Attached):
        self.name = port.port
        self._usb = port.usb_device
        self._ftdi = Ftdi()
        self._ftdi.timeouts = (1000 * WRITE_TIMEOUT_S, 1000 * WRITE_TIMEOUT_S)
        try:
            self._claim(port)
            self._ftdi.open_from_device(self._usb, port.channel)
            self._ftdi.set_baudrate(UART.baud)
            self._ftdi.set_line_property(8, 1, "N")
            self._ftdi.set_flowctrl("")
        except OSError as error:
            dispose_resources(self._usb)
            raise cannot_open(self.name, error) from None
        self._arrived: SimpleQueue[bytes] = SimpleQueue()
        self._failure: OSError | None = None
        self._closing = threading.Event()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    def write(self, data: bytes) -> None:
        try:
            self._ftdi.write_data(data)
        except OSError as error:
            if _is_timeout(error):
                raise takes_no_data(self.name) from None
            raise lost(self.name, error) from None

    def read(self, timeout_s: float) -> bytes:
        data = b""
        with suppress(Empty):
            data = self._arrived.get(timeout=0 if self._failure else timeout_s)
        if not data and self._failure:
            raise lost(self.name, self._failure)
        return data

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        self._reader.join(2 * WRITE_TIMEOUT_S)
        # Left to itself, pyftdi would leave the timer at 255 ms for the next program.
        with suppress(OSError):
            self._ftdi.set_latency_timer(_USUAL_LATENCY_MS)
        with suppress(OSError):
            self._ftdi.close(freeze=True)
        dispose_resources(self._usb)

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

    def _keep_reading(self) -> None:
        try:
            while not self._closing.is_set():
                data = self._ftdi.read_data_bytes(_READ_BYTES)
                if data and self._arrived.qsize() < _MAX_QUEUED_READS:
                    self._arrived.put(bytes(data))
        except OSError as error:
            self._failure = error
            self._arrived.put(b"")


def _is_timeout(error: BaseException) -> bool:
    """pyftdi wraps pyusb's errors, and keeps them only as the context."""
    return isinstance(error.__context__, USBTimeoutError)
