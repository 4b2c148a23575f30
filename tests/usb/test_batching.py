"""What batches gain on a modelled FT2232D: 16 ms of latency and 300 kB/s, in simulated time."""

import pytest

from host import Checker
from protocol.ftdi import FT2232D
from tests.usb.rig import simulated_board
from tests.usb.slow_usb import SlowUsb

BYTES_PER_S = 300_000


@pytest.fixture
def rate():
    """How many of its units a job does in a simulated second."""
    usb = SlowUsb(simulated_board(FT2232D), latency_s=0.016, bytes_per_s=BYTES_PER_S)

    def measure(job, units):
        start = usb.elapsed_s
        job(checker)
        assert checker.device.session.retries == 0
        return units / (usb.elapsed_s - start)

    with Checker("sha256", usb) as checker:
        yield measure


def test_batches_beat_round_trips_twentyfold(rate):
    messages = [number.to_bytes(32) for number in range(1000)]
    singly = rate(lambda checker: [checker.hash(each) for each in messages[:50]], 50)
    batched = rate(lambda checker: list(checker.hash_many(messages)), len(messages))
    print(f"{singly:.0f} messages a second singly, {batched:.0f} in a batch")
    assert singly < 1 / 0.016
    assert 20 * singly <= batched < BYTES_PER_S / (64 + 32)


def test_long_message_fills_the_wire(rate):
    share = rate(lambda checker: checker.hash(bytes(1 << 18)), 1 << 18) / BYTES_PER_S
    print(f"{share:.1%} of the wire carries the message")
    assert 0.9 <= share < 1
