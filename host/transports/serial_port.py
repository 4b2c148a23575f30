"""A board behind the operating system's serial driver, through pyserial."""

from contextlib import suppress

from serial import Serial, SerialTimeoutException

from host.transports.errors import WRITE_TIMEOUT_S, cannot_open, lost, takes_no_data
from host.transports.rates import RatedPort
from host.transports.reader import Reader
from protocol.errors import BoardError

_POLL_S = 0.1


class SerialPort(RatedPort):
    """Serves FIFO and UART boards alike."""

    # The driver's buffer, on Linux and as pyserial sets it on Windows.
    unread_bytes = 4096

    def __init__(self, device: str, baud: int | None = None):
        super().__init__(baud)
        self.name = device
        try:
            self._serial = Serial(
                device, self.baud, timeout=_POLL_S, write_timeout=WRITE_TIMEOUT_S, exclusive=True
            )
        except OSError as error:
            raise cannot_open(device, error) from None
        except ValueError as error:
            raise BoardError(f"{device} cannot run at {self.baud} baud: {error}.") from None
        # Cuts FTDI's latency timer from 16 ms to 1, where the driver knows how.
        with suppress(AttributeError, NotImplementedError, ValueError):
            self._serial.set_low_latency_mode(True)  # type: ignore[attr-defined]
        self._reader = Reader(device, self._fetch)

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except SerialTimeoutException:
            raise takes_no_data(self.name) from None
        except OSError as error:
            raise lost(self.name, error) from None

    def read(self, timeout_s: float) -> bytes:
        return self._reader.read(timeout_s)

    def close(self) -> None:
        self._reader.stop(self._serial.cancel_read)
        # Linux would wait half a minute for a dead board to take what is still queued. An
        # unplugged port fails here with an error that differs from system to system.
        with suppress(Exception):
            if self._serial.out_waiting:
                self._serial.reset_output_buffer()
        self._serial.close()

    def _apply_rate(self) -> None:
        try:
            self._serial.baudrate = self.baud
        except (OSError, ValueError) as error:
            raise lost(self.name, error) from None

    def _fetch(self) -> bytes:
        return bytes(self._serial.read(self._serial.in_waiting or 1))
