"""What `checker doctor` found, as one file that an owner can send to the project.

It is made of a fixed list of facts, and names no user, machine, path, serial number or own core.
"""

import json
import platform
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from host.checker import SIMULATOR
from host.doctor import PERMISSIONS, TOOLS, Finding, Health
from host.transports import attached_ports
from host.transports.discovery import is_usb_name
from host.transports.rates import split_rate
from host.transports.transcript import Transcript


def hardware_report(port: str, findings: Sequence[Finding], transcript: Transcript) -> str:
    attached = attached_ports()
    private = [each.serial_number for each in attached if each.serial_number]
    name, baud = split_rate(port)
    if port == SIMULATOR:
        kind = "sim"
    else:
        kind = "usb" if is_usb_name(port) else "serial device"
        private += [port, name]
    chips = [
        {
            "product_id": f"{each.product_id:04x}",
            "channel": each.channel,
            "has_serial_device": each.device is not None,
            "is_usable": each.problem is None,
        }
        for each in attached
    ]
    report = {
        "format": "sasebo-checker hardware report",
        "date": datetime.now(UTC).date().isoformat(),
        "versions": {each: version(each) for each in ("sasebo-checker", "pyserial", "pyftdi")},
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "port": kind,
        "baud": baud,
        "usb_chips": chips,
        "checks": [each.to_json() | {"detail": _public(each, private)} for each in findings],
        "exchange": transcript.lines,
    }
    return json.dumps(report, indent=2) + "\n"


def _public(finding: Finding, private: Sequence[str]) -> str:
    detail = finding.detail
    if finding.check in TOOLS:
        if finding.verdict is not Health.OK:
            return "missing"
        return detail if re.fullmatch(r"\d[\w.]*", detail) else "found"
    if finding.check == PERMISSIONS:
        return "" if finding.verdict is Health.OK else "a port may not be opened"
    for word in sorted({*private, *finding.private} - {"usb"}, key=len, reverse=True):
        detail = detail.replace(word, "(hidden)")
    # Whatever else looks like a path or a port, in a message from the system.
    return re.sub(r"\S*(?:[/\\]|usb:)\S*", "(hidden)", detail)
