"""Every parser, given seeded damage, gives a sound value or its own clear error."""

import hashlib
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from boards.cores import find_core
from boards.hardware import find_board
from host import Checker, InputError
from host.studies.mix_file import read_mix
from host.verify.vector_file import read_vector_file
from protocol.frames import Frame, FrameError, FrameKind, take_frames
from tests.boards.made_up_pins import made_up_pins
from tests.usb.rig import simulated_board

EXAMPLES = Path(__file__).parents[1] / "examples"

PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t\0\xff =[]{}#\"',;.-*/\\%019e"),
    *(b"", b"", b"9" * 30, b"9" * 5000, b"[" * 3000, b"true", b"nan", "²٣é".encode()),
    *(b"\nSeed=", b"\nMD=00\n", b"\n[ports]\n", b"\n[usb]\n", b"\nbytes,count\n"),
]

VECTORS = f"""[L = 32]
Len = 0\nMsg = 00\nMD = {"22" * 32}
Len = 21\nMsg = 616260\nMD = {"33" * 32}
Seed = 00\nj = 0\nMD = {"00" * 32}
Repeat = 9\nText = a\nMD = {"11" * 32}
"""


def damaged(sample, count):
    random = Random(0)
    for _ in range(count):
        data = bytearray(sample)
        for _ in range(random.choice([1, 1, 2, 3])):
            start = random.randrange(len(data) + 1)
            data[start : start + random.choice([0, 1, 1, 5, 80])] = random.choice(PIECES)
        yield bytes(data)


def accepted(read, path, sample, count=1500):
    """What `read` makes of the damaged copies that it takes. A refusal must name the file."""
    values = []
    for data in damaged(sample.encode(), count):
        path.write_bytes(data)
        try:
            values.append(read(path))
        except InputError as error:
            assert path.name in str(error), data
    assert 0 < len(values) < count
    return values


def test_vector_file(tmp_path):
    for file in accepted(read_vector_file, tmp_path / "damaged.rsp", VECTORS):
        assert all(vector.digest and vector.message.bits >= 0 for vector in file.vectors)


@pytest.mark.parametrize("sample", ["bytes,count\n40,7\n576,4\n", "Mix\n64;58,5 %\n1500;41,5 %\n"])
def test_packet_mix(tmp_path, sample):
    for mix in accepted(read_mix, tmp_path / "damaged.csv", sample):
        sizes, counts = zip(*mix.packets)
        assert min(sizes) >= 0 and min(counts) >= 0 and 0 < sum(counts) < float("inf")


def test_pin_file(tmp_path):
    def read(path):
        return find_board("sasebo-gii", pins=path).link.values()

    for link in accepted(read, tmp_path / "pins.toml", made_up_pins()):
        assert len({pin.control for pin in link}) == len({pin.crypto for pin in link}) >= 39


@pytest.mark.parametrize("example", ["block-sha256", "fifo-cubehash"])
def test_manifest(tmp_path, example):
    for path in (EXAMPLES / example).iterdir():
        if path.suffix != ".toml":
            (tmp_path / path.name).symlink_to(path)
    sample = (EXAMPLES / example / "core.toml").read_text()
    for spec in accepted(lambda path: find_core(str(path)), tmp_path / "core.toml", sample):
        manifest = spec.user.manifest
        assert manifest.sources and all((tmp_path / each).is_file() for each in manifest.sources)


def test_host_takes_no_frame_that_was_not_sent():
    sent = [
        Frame(FrameKind.DATA, 7, size, size, Random(size).randbytes(size)) for size in (0, 2, 60)
    ]
    for data in damaged(b"".join(frame.encode() for frame in sent), 3000):
        with suppress(FrameError):
            assert set(take_frames(bytearray(data))) <= set(sent)


@pytest.mark.parametrize("is_framed", [False, True], ids=["bytes", "commands"])
def test_board_hashes_after_any_nonsense(is_framed):
    board, random = simulated_board(), Random(0)
    for _ in range(300):
        nonsense = random.randbytes(2 * random.randrange(1, 200))
        if is_framed:
            # Short arguments, so that many commands fit in and reach the registers.
            nonsense = bytes(byte & (0x0F if i % 2 else 0x70) for i, byte in enumerate(nonsense))
            nonsense = (
                Frame(FrameKind.RESET, 1).encode()
                + Frame(FrameKind.DATA, 1, 0, 0, nonsense).encode()
            )
        board.write(nonsense)
        board.run(random.randrange(10_000))
        checker = Checker("sha256", board)
        result = checker.hash(b"abc")
        assert (result.digest, result.cycles.total) == (hashlib.sha256(b"abc").digest(), 209)
    board.close()
