"""Listing the FTDI chips and CW305s on USB, and choosing one without guessing. Nothing is sent."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from host.transports.errors import PERMISSION_FIX
from host.transports.rates import split_rate
from protocol import cw305
from protocol.errors import BoardError, InputError
from protocol.ftdi import BROKEN_BL616, FTDI_VENDOR

_USB_NAME = re.compile(r"usb(?::(?P<name>[^/]*))?(?:/(?P<channel>[1-4]))?", re.IGNORECASE)
_FTDI_URL = re.compile(
    r"ftdi://(?P<vendor>[^:/]*)(?::(?P<product>[^:/]*))?"
    r"(?::(?P<bus>[0-9a-f]+):(?P<address>[0-9a-f]+)|:(?P<name>[^:/]*))?/(?P<channel>[1-4])",
    re.IGNORECASE,
)

# The product IDs of the FT2232 and the FT4232.
_SEVERAL_CHANNELS = (0x6010, 0x6011)


@dataclass(frozen=True)
class Attached:
    """One channel of an FTDI chip, or a CW305.

    usb_path : The bus and the hub ports on the way to it, like `1-4.2`.
    channel  : 1 for A, 2 for B.
    device   : Its serial device, if the system's driver has made one.
    problem  : Why it cannot be used as things are, and the fix.
    """

    usb_path: str
    channel: int
    product_id: int
    serial_number: str | None
    description: str | None
    device: str | None = None
    problem: str | None = None
    shares_serial_number: bool = False
    is_ftdi: bool = True
    usb_device: Any = field(default=None, compare=False, repr=False)

    @property
    def port(self) -> str:
        """What `--port` takes for it."""
        is_usable = re.fullmatch(r"[\w.-]+", self.serial_number or "") is not None
        name = self.serial_number if is_usable and not self.shares_serial_number else self.usb_path
        return f"usb:{name}/{self.channel}"

    @property
    def firmware_fault(self) -> str | None:
        if self.serial_number != BROKEN_BL616:
            return None
        return (
            f"{self.port} is Sipeed's bridge with its firmware {BROKEN_BL616}, which cannot load "
            "the FPGA, and runs the UART at a wrong rate. Update it as Sipeed's wiki says."
        )

    @property
    def remark(self) -> str | None:
        """What a list of ports says beside it."""
        return self.problem or self.firmware_fault

    def to_json(self) -> dict[str, Any]:
        names = ("port", "device", "serial_number", "usb_path", "channel", "description")
        return {name: getattr(self, name) for name in names} | {"problem": self.remark}


def attached_ports() -> list[Attached]:
    """Every channel of every FTDI chip, and every CW305: all that could be a board."""
    raw_only = _raw_channels()
    ports = []
    for each in _serial_channels():
        twins = _same_channel(each, raw_only)
        if twins:
            raw_only.remove(twins[0])
        if len(twins) == 1:
            [raw] = twins
            description = each.description or raw.description
            each = replace(
                each, usb_path=raw.usb_path, description=description, usb_device=raw.usb_device
            )
        ports.append(each)
    ports = sorted([*ports, *raw_only], key=lambda each: (each.usb_path, each.channel))

    def is_shared(port: Attached) -> bool:
        paths = {each.usb_path for each in ports if each.serial_number == port.serial_number}
        return len(paths) > 1

    return [replace(port, shares_serial_number=is_shared(port)) for port in ports]


def _same_channel(port: Attached, raw: list[Attached]) -> list[Attached]:
    """Those of libusb's channels that may be the one behind a serial device."""
    alike = [e for e in raw if (e.product_id, e.channel) == (port.product_id, port.channel)]
    if port.usb_path != port.serial_number:
        return [each for each in alike if each.usb_path == port.usb_path]
    # FTDI's Windows driver hides the path, and keeps libusb from reading the serial number of a
    # chip whose channels it all has.
    named = [each for each in alike if each.serial_number == port.serial_number]
    return named or [each for each in alike if each.serial_number is None]


def is_usb_name(port: str) -> bool:
    """Whether `port` is one for `find_port`, and not the name of a serial device."""
    return re.match(r"(usb|ftdi)([:/@]|$)", port, re.IGNORECASE) is not None


def find_port(port: str) -> Attached:
    """The one channel that a `usb:` name or an `ftdi://` URL fits."""
    port, _ = split_rate(port)
    match = _USB_NAME.fullmatch(port) or _FTDI_URL.fullmatch(port)
    if match is None:
        raise InputError(
            f"Cannot read the port {port!r}. Write usb:SERIAL/CHANNEL, usb:PATH/CHANNEL or "
            "ftdi://ftdi:2232:SERIAL/CHANNEL; `checker ports` lists those that are attached."
        )
    wanted = {key: value.lower() for key, value in match.groupdict().items() if value}
    is_raw = match.re is _FTDI_URL
    everything = attached_ports()
    fitting = [each for each in everything if _fits(each, wanted) and (each.is_ftdi or not is_raw)]
    if len(fitting) > 1:
        names = ", ".join(each.port for each in fitting)
        raise InputError(f"{port} fits {len(fitting)} ports. Choose one of: {names}.")
    if not fitting:
        listed = ", ".join(each.port for each in everything) or "none"
        problems = dict.fromkeys(each.problem for each in everything if each.problem)
        raise BoardError(" ".join([f"No board fits {port}. Attached: {listed}.", *problems]))
    if is_raw and fitting[0].usb_device is None:
        raise BoardError(
            f"Raw USB needs libusb (`apt install libusb-1.0-0`). Or use {fitting[0].port}."
        )
    return fitting[0]


def _fits(port: Attached, wanted: dict[str, str]) -> bool:
    from pyftdi.ftdi import Ftdi

    names = [name for name, id in Ftdi.PRODUCT_IDS[FTDI_VENDOR].items() if id == port.product_id]
    known = {
        "vendor": ["ftdi", *_spellings(FTDI_VENDOR)],
        "product": [*names, *_spellings(port.product_id)],
        "name": [port.usb_path, (port.serial_number or "").lower()],
        "channel": [str(port.channel)],
    }
    for key in ("bus", "address"):
        number = getattr(port.usb_device, key, None)
        known[key] = [] if number is None else [f"{number:x}", f"{number:02x}"]
    return all(value in known[key] for key, value in wanted.items())


def _spellings(number: int) -> list[str]:
    return [f"{number:#x}", f"{number:#06x}", f"{number:04x}", str(number)]


def _could_be_a_board(device: Any) -> bool:
    is_cw305 = (device.idVendor, device.idProduct) == (cw305.VENDOR, cw305.PRODUCT)
    return is_cw305 or bool(device.idVendor == FTDI_VENDOR)


def _raw_channels() -> list[Attached]:
    from usb.core import NoBackendError, find
    from usb.util import dispose_resources

    found = []
    # Without libusb, the serial driver's ports are still found.
    with suppress(NoBackendError):
        for device in find(find_all=True, custom_match=_could_be_a_board):
            path = f"{device.bus}-{'.'.join(map(str, device.port_numbers or [device.address]))}"
            serial_number = description = problem = None
            try:
                serial_number, description = device.serial_number, device.product
            # pyusb turns a refusal to open the device into a ValueError.
            except (OSError, ValueError, NotImplementedError):
                problem = (
                    f"Cannot read the serial number of the device at USB path {path}, most "
                    f"likely for lack of permission. {PERMISSION_FIX}"
                )
            dispose_resources(device)
            chip = Attached(path, 1, device.idProduct, serial_number, description, problem=problem)
            chip = replace(chip, is_ftdi=device.idVendor == FTDI_VENDOR)
            channels = range(1, device[0].bNumInterfaces + 1) if chip.is_ftdi else [1]
            found += [replace(chip, channel=channel, usb_device=device) for channel in channels]
    return found


def _serial_channels() -> list[Attached]:
    from serial.tools.list_ports import comports

    found = []
    for each in comports():
        if each.vid != FTDI_VENDOR or each.pid is None:
            continue
        # A chip with several channels has the interface's number after the path: `1-4.2:1.0`.
        path, _, interface = (each.location or each.device).partition(":")
        channel = int(interface.rpartition(".")[2] or 0) + 1
        serial_number = each.serial_number
        # FTDI's Windows driver gives no location, and puts the channel's letter after the number.
        if not each.location and (named := re.fullmatch(r"(.+)([A-D])", serial_number or "")):
            path = serial_number = named[1]
            channel = "ABCD".index(named[2]) + 1
        # macOS gives no interface. Its device names end in the channel: from 0, or from A.
        elif not interface and each.pid in _SEVERAL_CHANNELS and each.device[-1] in "0123ABCD":
            channel = "0123ABCD".index(each.device[-1]) % 4 + 1
        problem = None
        if os.name == "posix" and not os.access(each.device, os.R_OK | os.W_OK):
            problem = f"No permission to open {each.device}. {PERMISSION_FIX}"
        found.append(
            Attached(path, channel, each.pid, serial_number, each.product, each.device, problem)
        )
    return found
