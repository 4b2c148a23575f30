"""What the two standard FIFO protocols are sent."""

from random import Random

import pytest

from crypto_fpga.catalog import find_algorithm
from crypto_fpga.external.interfaces.fifo import GmuFraming
from crypto_fpga.external.interfaces.lwc import LwcFraming
from host import BoardError, InputError, Message

SHA256 = find_algorithm("sha256")


def sent(framing, message):
    runs = list(framing.request(message))
    assert [last for _, last in runs] == [False] * (len(runs) - 1) + [True]
    assert all(len(run) % 2 == 0 for run, _ in runs[:-1])
    return b"".join(run for run, _ in runs)


def test_gmu_header_holds_both_lengths_and_is_never_swapped():
    framing = GmuFraming(SHA256, False, message_swap=4, port_bytes=4)
    assert sent(framing, Message.of(b"abc"))[:12].hex() == "000002010000001880636261"


def test_gmu_length_that_outgrows_its_header_is_refused():
    with pytest.raises(InputError, match="32-bit header"):
        next(GmuFraming(SHA256, False, port_bytes=4).request(Message.repeated(b"a", 1 << 29)))


@pytest.mark.parametrize(
    ("port_bytes", "message", "expected"),
    [(2, b"", "800077000000"), (2, b"a", "8000770000016100"), (1, b"ab", "80770000026162")],
)
def test_lwc_words(port_bytes, message, expected):
    framing = LwcFraming(SHA256, False, port_bytes=port_bytes)
    assert sent(framing, Message.of(message)).hex() == expected


@pytest.mark.parametrize("port_bytes", [1, 2, 4])
@pytest.mark.parametrize("size", [65471, 65472, 65473, 2 * 65472, 200_001])
def test_lwc_segments_add_up_to_the_message(port_bytes, size):
    message = Random(size).randbytes(size)
    rest = sent(LwcFraming(SHA256, False, port_bytes=port_bytes), Message.of(message))[port_bytes:]
    received = b""
    while rest:
        kind, length = rest[0], int.from_bytes(rest[2:4])
        received += rest[4 : 4 + length]
        rest = rest[4 + length + -length % port_bytes :]
        assert (kind, length % 64) == (0x70, 0) if rest else kind == 0x77
    assert received == message


def test_lwc_reply_without_its_header_is_named():
    with pytest.raises(BoardError, match="93000020"):
        LwcFraming(SHA256, False, port_bytes=4).digest(bytes(36))
