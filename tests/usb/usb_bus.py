"""A simulated USB bus as a pyusb back end, so that the real transports drive the boards."""

import errno
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from usb.backend import IBackend
from usb.core import USBError, USBTimeoutError

_GET_DESCRIPTOR, _TO_HOST = 6, 0x80
_PRODUCT, _SERIAL_NUMBER = 2, 3
_ENGLISH = b"\x09\x04"


class UsbDevice(ABC):
    """A device with one bulk endpoint each way in each of its `interfaces`.

    owners         : Who has claimed each interface.
    without_driver : The interfaces that the system's serial driver has been taken off.
    """

    vendor_id: int
    product_id: int
    version: int
    interfaces: int
    packet_bytes: int
    has_serial_driver = False
    product = "Simulated board"

    def __init__(self, serial_number: str, hub_port: int):
        self.serial_number, self.hub_port = serial_number, hub_port
        self.is_permitted = self.is_plugged = True
        self.owners: dict[int, object] = {}
        self.without_driver: set[int] = set()

    @abstractmethod
    def control(self, request: int, value: int, data: bytes) -> bytes:
        """Take a vendor's request, and give its answer."""

    @abstractmethod
    def write(self, interface: int, data: bytes) -> None: ...

    @abstractmethod
    def read(self, interface: int, size: int) -> bytes: ...


def timed_out() -> USBTimeoutError:
    return USBTimeoutError("Operation timed out", errno=errno.ETIMEDOUT)


@dataclass(eq=False)
class _Handle:
    chip: UsbDevice

    def live(self) -> UsbDevice:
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
        self.chips: list[UsbDevice] = []

    def enumerate_devices(self) -> Iterable[UsbDevice]:
        return [chip for chip in self.chips if chip.is_plugged]

    def get_device_descriptor(self, dev: UsbDevice) -> _Descriptor:
        return _Descriptor(
            idVendor=dev.vendor_id,
            idProduct=dev.product_id,
            bcdDevice=dev.version,
            iProduct=_PRODUCT,
            iSerialNumber=_SERIAL_NUMBER,
            bNumConfigurations=1,
            bus=1,
            address=dev.hub_port + 1,
            port_numbers=(dev.hub_port,),
        )

    def get_configuration_descriptor(self, dev: UsbDevice, config: int) -> _Descriptor:
        return _Descriptor(bNumInterfaces=dev.interfaces, bConfigurationValue=1)

    def get_interface_descriptor(self, dev: UsbDevice, intf: int, alt: int, config: int) -> Any:
        if alt:
            raise IndexError(alt)
        return _Descriptor(bInterfaceNumber=intf, bNumEndpoints=2)

    def get_endpoint_descriptor(self, dev: UsbDevice, ep: int, intf: int, *_: int) -> _Descriptor:
        address = (0x81, 0x02)[ep] + 2 * intf
        return _Descriptor(
            bEndpointAddress=address, bmAttributes=2, wMaxPacketSize=dev.packet_bytes
        )

    def open_device(self, dev: UsbDevice) -> _Handle:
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
            self.is_kernel_driver_active(dev_handle, intf)
            or chip.owners.setdefault(intf, dev_handle) is not dev_handle
        ):
            raise USBError("Resource busy", errno=errno.EBUSY)

    def release_interface(self, dev_handle: _Handle, intf: int) -> None:
        del dev_handle.chip.owners[intf]

    def is_kernel_driver_active(self, dev_handle: _Handle, intf: int) -> bool:
        chip = dev_handle.live()
        return chip.has_serial_driver and intf not in chip.without_driver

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
            texts = {_PRODUCT: chip.product, _SERIAL_NUMBER: chip.serial_number}
            text = texts[value & 0xFF].encode("utf-16-le") if value & 0xFF else _ENGLISH
            return _fill(data, bytes([len(text) + 2, 3]) + text)
        if kind & _TO_HOST:
            return _fill(data, chip.control(request, value, b""))
        chip.control(request, value, bytes(data))
        return len(data)


def _fill(buffer: "array[int]", data: bytes) -> int:
    buffer[: len(data)] = array("B", data)
    return len(data)
