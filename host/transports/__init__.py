"""Byte streams to a board, and finding the boards that are attached."""

from host.transports.discovery import Attached, attached_ports, find_port, is_usb_name
from host.transports.rates import split_rate
from host.transports.serial_port import SerialPort
from host.transports.transport import Transport
from protocol.errors import InputError

__all__ = ["Attached", "attached_ports", "open_transport"]


def open_transport(port: str) -> Transport:
    """Open a port for this process alone.

    A serial device  : `/dev/ttyUSB1`, `COM4`, or what `checker serve` prints.
    `usb:NAME/N`     : Channel N of the FTDI chip or CW305 with this serial number or USB path.
                       Either part may be left out, if only one port fits.
    `ftdi://...`     : pyftdi's URL, for raw USB without the serial driver.

    `@BAUD` at the end gives a UART's rate. Without it, the boards' usual rates are tried.
    """
    port, baud = split_rate(port)
    if not port:
        raise InputError("The port is empty. `checker ports` lists those that are attached.")
    if not is_usb_name(port):
        return SerialPort(port, baud)
    found = find_port(port)
    if not found.is_ftdi:
        from host.transports.cw305 import Cw305Port

        return Cw305Port(found)
    if found.device and not port.lower().startswith("ftdi"):
        return SerialPort(found.device, baud)
    from host.transports.raw_usb import RawUsb

    return RawUsb(found, baud)
