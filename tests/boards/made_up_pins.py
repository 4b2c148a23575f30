"""A SASEBO-GII pin file that is valid in form. The pins are made up, and fit no real board."""

from itertools import count

from protocol.link import WIRES

USB = {"data": 8, "rxf_n": 1, "txe_n": 1, "rd_n": 1, "wr": 1}
LINK = {"clk": 1} | {wire.name: wire.width for wire in WIRES}


def made_up_pins(has_busy=True):
    lines = ['link_io_standard = "LVCMOS33"']
    for table, keys, first in (("usb", USB, 0), ("control", LINK, 16), ("crypto", LINK, 0)):
        pins = (f"{'ABCD'[number // 16]}{number % 16 + 1}" for number in count(first))
        lines.append(f"[{table}]")
        for key, size in keys.items():
            if has_busy or key != "busy":
                lines.append(f'{key} = "{" ".join(next(pins) for _ in range(size))}"')
    return "\n".join(lines) + "\n"
