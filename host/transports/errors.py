"""What goes wrong with a port, in the same words for every transport."""

import errno
import sys

from protocol.errors import BoardError

# How long a board may refuse bytes. A loaded one never does: the host stays within its credit.
WRITE_TIMEOUT_S = 2

UDEV_RULES_PATH = "/etc/udev/rules.d/70-sasebo-checker.rules"
UDEV_RULES = """\
# Let the user at the console use FTDI chips, raw and as serial ports, and the CW305.
SUBSYSTEM=="usb", ATTR{idVendor}=="0403", MODE="0660", TAG+="uaccess"
SUBSYSTEM=="tty", ATTRS{idVendor}=="0403", MODE="0660", TAG+="uaccess"
SUBSYSTEM=="usb", ATTR{idVendor}=="2b3e", ATTR{idProduct}=="c305", MODE="0660", TAG+="uaccess"
# And the group plugdev, for remote logins. Where that is no system group, udev may drop a line
# that names it, so these stand apart.
SUBSYSTEM=="usb", ATTR{idVendor}=="0403", GROUP="plugdev"
SUBSYSTEM=="tty", ATTRS{idVendor}=="0403", GROUP="plugdev"
SUBSYSTEM=="usb", ATTR{idVendor}=="2b3e", ATTR{idProduct}=="c305", GROUP="plugdev"
# Keep ModemManager from writing to them.
SUBSYSTEM=="usb", ATTR{idVendor}=="0403", ENV{ID_MM_DEVICE_IGNORE}="1"
"""
PERMISSION_FIX = (
    "On Windows, give it the WinUSB driver, with Zadig."
    if sys.platform == "win32"
    else f"On Linux, run `checker ports --udev-rules | sudo tee {UDEV_RULES_PATH}` and "
    "`sudo udevadm control --reload`, then plug the board in again."
)


class PortBusyError(BoardError):
    """Another program has the port."""


def cannot_open(name: str, error: OSError) -> BoardError:
    if error.errno in (errno.EACCES, errno.EPERM):
        return BoardError(f"No permission to open {name}. {PERMISSION_FIX}")
    if error.errno in (errno.EBUSY, errno.EAGAIN):
        return PortBusyError(f"{name} is in use by another program. Close that one first.")
    if error.errno in (errno.ENOENT, errno.ENODEV):
        return BoardError(f"There is no port {name}. `checker ports` lists those attached.")
    return BoardError(f"Cannot open {name} as a board's port: {error}.")


def lost(name: str, error: Exception) -> BoardError:
    return BoardError(
        f"Lost {name} ({error}). If it was unplugged, plug it in and run the command again."
    )


def takes_no_data(name: str) -> BoardError:
    return BoardError(
        f"{name} takes no data: it is the wrong port, or the control FPGA is not loaded. "
        "`checker doctor` helps."
    )
