"""Simulated FTDI chips as a pyusb back end, so that real pyusb and pyftdi code drives the board."""

import errno
import random
import threading
import time
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from usb.backend import IBackend
from usb.core import USBError, USBTimeoutError

from boards.simulation.board import Harness
from protocol.ftdi import UART, Chip, FifoTiming

_SET_BAUD_RATE, _GET_DESCRIPTOR, _SET_LATENCY = 3, 6, 9
_PRODUCT, _SERIAL_NUMBER = 2, 3
_ENGLISH = b"\x09\x04"
_BAUD_BASE = 3_000_000
# Each packet to the host starts with the modem's and the line's status.
_STATUS = b"\x01\x60"
_SLICE_CYCLES = 1 << 13


@dataclass(eq=False)
class UsbChip:
    """An FT2232H for a FIFO, or else an FT231X. Only its first channel leads to `board`.

    board : `None` for an FPGA that is not loaded.
    seed  : For how the replies are cut into reads.
    """

    board: Harness | None
    chip: Chip
    serial_number: str = "SIM1"
    hub_port: int = 1
    is_permitted: bool = True
    is_plugged: bool = True
    seed: int = 0
    latency_ms: int = 16
    baud: float = 9600
    owners: dict[int, object] = field(default_factory=dict)
    without_driver: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.is_fifo = isinstance(self.chip, FifoTiming)
        self.packet_bytes = 512 if self.is_fifo else 64
        self._random = random.Random(self.seed)
        self._unread = bytearray()
        self._lock = threading.Lock()

    def write(self, channel: int, data: bytes) -> None:
        has_fpga = self.board is not None and channel == 0
        if self.is_fifo and not has_fpga:
            raise USBTimeoutError("Operation timed out", errno=errno.ETIMEDOUT)
        if self.board and has_fpga and (self.is_fifo or self.baud == UART.baud):
            with self._lock:
                self.board.write(data)

    def read(self, channel: int, size: int) -> bytes:
        """Packets of at most `size` bytes in all; often fewer than are waiting."""
        at_rest, data = True, b""
        if self.board and channel == 0:
            with self._lock:
                sent, at_rest = self.board.run(_SLICE_CYCLES)
                self._unread += sent
            room = size // self.packet_bytes * (self.packet_bytes - len(_STATUS))
            data = bytes(self._unread[: self._random.randint(1, room)])
            del self._unread[: len(data)]
        if at_rest and not data:
            time.sleep(self.latency_ms / 1000)
        step = self.packet_bytes - len(_STATUS)
        return b"".join(_STATUS + data[at : at + step] for at in range(0, len(data) or 1, step))


@dataclass(eq=False)
class _Handle:
    chip: UsbChip

    def live(self) -> UsbChip:
        if not self.chip.is_plugged:
            raise USBError("No such device (it may have been disconnected)", errno=errno.ENODEV)
        return self.chip


class _Descriptor:
    """A USB descriptor whose other fields are zero."""

    def __init__(self, **fields: Any):
        vars(self).update(fields, extra_descriptors=[])

    def __getattr__(self, name: str) -> int:
        return 0


class SimulatedUsb(IBackend):
    """A bus with `chips` on it."""

    def __init__(self) -> None:
        self.chips: list[UsbChip] = []

    def enumerate_devices(self) -> Iterable[UsbChip]:
        return [chip for chip in self.chips if chip.is_plugged]

    def get_device_descriptor(self, dev: UsbChip) -> _Descriptor:
        return _Descriptor(
            idVendor=0x0403,
            idProduct=0x6010 if dev.is_fifo else 0x6015,
            bcdDevice=0x0700 if dev.is_fifo else 0x1000,
            iProduct=_PRODUCT,
            iSerialNumber=_SERIAL_NUMBER,
            bNumConfigurations=1,
            bus=1,
            address=dev.hub_port + 1,
            port_numbers=(dev.hub_port,),
        )

    def get_configuration_descriptor(self, dev: UsbChip, config: int) -> _Descriptor:
        return _Descriptor(bNumInterfaces=2 if dev.is_fifo else 1, bConfigurationValue=1)

    def get_interface_descriptor(self, dev: UsbChip, intf: int, alt: int, config: int) -> Any:
        if alt:
            raise IndexError(alt)
        return _Descriptor(bInterfaceNumber=intf, bNumEndpoints=2)

    def get_endpoint_descriptor(self, dev: UsbChip, ep: int, intf: int, *_: int) -> _Descriptor:
        address = (0x81, 0x02)[ep] + 2 * intf
        return _Descriptor(
            bEndpointAddress=address, bmAttributes=2, wMaxPacketSize=dev.packet_bytes
        )

    def open_device(self, dev: UsbChip) -> _Handle:
        if not dev.is_permitted:
            raise USBError("Access denied (insufficient permissions)", errno=errno.EACCES)
        return _Handle(dev)

    def close_device(self, dev_handle: _Handle) -> None:
        """pyusb has released the interfaces."""

    def set_configuration(self, dev_handle: _Handle, config_value: int) -> None:
        if dev_handle.live().owners:
            raise USBError("Resource busy", errno=errno.EBUSY)

    def get_configuration(self, dev_handle: _Handle) -> int:
        return 1

    def claim_interface(self, dev_handle: _Handle, intf: int) -> None:
        chip = dev_handle.live()
        if (
            intf not in chip.without_driver
            or chip.owners.setdefault(intf, dev_handle) is not dev_handle
        ):
            raise USBError("Resource busy", errno=errno.EBUSY)

    def release_interface(self, dev_handle: _Handle, intf: int) -> None:
        del dev_handle.chip.owners[intf]

    def is_kernel_driver_active(self, dev_handle: _Handle, intf: int) -> bool:
        return intf not in dev_handle.live().without_driver

    def detach_kernel_driver(self, dev_handle: _Handle, intf: int) -> None:
        dev_handle.live().without_driver.add(intf)

    def attach_kernel_driver(self, dev_handle: _Handle, intf: int) -> None:
        dev_handle.live().without_driver.discard(intf)

    def bulk_write(self, dev_handle: _Handle, ep: int, intf: int, data: Any, timeout: int) -> int:
        dev_handle.live().write(intf, bytes(data))
        return len(data)

    def bulk_read(self, dev_handle: _Handle, ep: int, intf: int, buff: Any, timeout: int) -> int:
        return _fill(buff, dev_handle.live().read(intf, len(buff)))

    def ctrl_transfer(
        self,
        dev_handle: _Handle,
        kind: int,
        request: int,
        value: int,
        index: int,
        data: Any,
        _: int,
    ) -> int:
        chip = dev_handle.live()
        if request == _GET_DESCRIPTOR:
            texts = {_PRODUCT: "Simulated board", _SERIAL_NUMBER: chip.serial_number}
            text = texts[value & 0xFF].encode("utf-16-le") if value & 0xFF else _ENGLISH
            return _fill(data, bytes([len(text) + 2, 3]) + text)
        if request == _SET_LATENCY:
            chip.latency_ms = value
        if request == _SET_BAUD_RATE:
            chip.baud = _BAUD_BASE / (value or 1)
        return 0


def _fill(buffer: "array[int]", data: bytes) -> int:
    buffer[: len(data)] = array("B", data)
    return len(data)
