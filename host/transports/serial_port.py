"""A board behind the operating system's serial driver, through pyserial."""

from contextlib import suppress

from serial import Serial, SerialTimeoutException

from host.transports.errors import WRITE_TIMEOUT_S, cannot_open, lost, takes_no_data
from protocol.ftdi import UART


class SerialPort:
    """Serves FIFO and UART boards alike."""

    def __init__(self, device: str):
        self.name = device
        try:
            self._serial = Serial(device, UART.baud, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
        except OSError as error:
            raise cannot_open(device, error) from None
        # Cuts FTDI's latency timer from 16 ms to 1, where the driver knows how.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._serial.set_low_latency_mode(True)  # type: ignore[attr-defined]

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except SerialTimeoutException:
            raise takes_no_data(self.name) from None
        except OSError as error:
            raise lost(self.name, error) from None

    def read(self, timeout_s: float) -> bytes:
        try:
            if self._serial.timeout != timeout_s:
                self._serial.timeout = timeout_s
            first = self._serial.read(1)
            return bytes(first + self._serial.read(self._serial.in_waiting))
        except OSError as error:
            raise lost(self.name, error) from None

    def close(self) -> None:
        # Linux would wait half a minute for a dead board to take what is still queued. An
        # unplugged port fails here with an error that differs from system to system.
        with suppress(Exception):
            if self._serial.out_waiting:
                self._serial.reset_output_buffer()
        self._serial.close()
