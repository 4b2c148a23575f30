"""The tests that feed digests back into messages: the kinds of Monte Carlo, and HMAC."""

from collections.abc import Callable, Sequence
from functools import partial

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.keying import Keying
from crypto_fpga.message import MAX_OUTPUT_BYTES, Message
from host.verify.vectors import Chain, StatedDigest, Steps, VectorTerms
from protocol.errors import InputError

MONTE_CARLO_STEPS = 1000
SHAKE_MESSAGE_BYTES = 16

# RFC 2104 needs a block that holds a digest. Functions with smaller blocks get SHA-256's.
FALLBACK_HMAC_BLOCK_BYTES = 64

ToMessage = Callable[[bytes], Message]


def last_digests(
    count: int,
    seed: bytes,
    answers: Sequence[StatedDigest],
    terms: VectorTerms,
    to_message: ToMessage = Message.of,
) -> list[Chain]:
    """NIST's test: hash the last `count` digests, three for SHA-2 and one for SHA-3."""

    def steps(first: bytes, _: bool) -> Steps:
        digests = [first] * count
        while True:
            digests = [*digests[1:], (yield to_message(b"".join(digests)))]

    return _side_by_side(steps, seed, answers, terms)


def varying_output(
    seed: bytes,
    least_bits: int,
    most_bits: int,
    answers: Sequence[StatedDigest],
    terms: VectorTerms,
) -> list[Chain]:
    """NIST's test for SHAKE: each output's last two bytes choose the next one's length."""
    least, most = (least_bits + 7) // 8, most_bits // 8
    if not 0 < least <= most <= MAX_OUTPUT_BYTES:
        raise InputError(f"No output has from {least_bits} to {most_bits} bits in whole bytes.")

    def steps(output: bytes, is_first: bool) -> Steps:
        while True:
            size = most if is_first else least + int.from_bytes(output[-2:]) % (most - least + 1)
            data = output[:SHAKE_MESSAGE_BYTES].ljust(SHAKE_MESSAGE_BYTES, b"\0")
            output, is_first = (yield Message.of(data).with_output(8 * size)), False

    return _side_by_side(steps, seed, answers, terms)


def varying_customisation(
    seed: bytes, lengths: range, is_hex: bool, answers: Sequence[StatedDigest], terms: VectorTerms
) -> list[Chain]:
    """NIST's test for cSHAKE: each step also makes the next one's customisation string.

    That string comes from the step's message, which no checkpoint shows. So they run in a row.
    """

    def steps() -> Steps:
        output, bits, string = seed, lengths.stop - 1, b""
        while True:
            data = output[:SHAKE_MESSAGE_BYTES].ljust(SHAKE_MESSAGE_BYTES, b"\0")
            keying = Keying(customisation=string)
            output = yield Message.of(data).with_output(bits).with_keying(keying)
            # ACVP's server moves the bits of a partial byte to its top, and then takes the last 16.
            output = output[:-1] + bytes([output[-1] << -bits % 8 & 0xFF])
            last = (int.from_bytes(output[-3:]) >> -bits % 8) & 0xFFFF
            choice = last % (lengths.stop - lengths.start)
            bits, string = lengths[choice // lengths.step], data + last.to_bytes(2)
            if not is_hex:
                string = bytes(ord("A") + byte % 26 for byte in string)

    return [Chain(lambda _: (steps(), MONTE_CARLO_STEPS), answers, terms)]


def shifted_in(seed: bytes, answers: Sequence[StatedDigest], terms: VectorTerms) -> list[Chain]:
    """The SHA-3 competition's test: the digest, then the old message, cut to the seed's size."""

    def steps() -> Steps:
        data = seed
        while True:
            data = ((yield Message.of(data)) + data)[: len(seed)]

    return [Chain(lambda _: (steps(), MONTE_CARLO_STEPS), answers, terms)]


def hmac_chain(key: bytes, data: bytes, answer: StatedDigest, terms: VectorTerms) -> Chain:
    """RFC 2104, with every hash on the core: the key's if it is long, the inner and the outer."""

    def steps(algorithm: HashFunction, is_long: bool) -> Steps:
        inner_pad, outer_pad = hmac_pads(algorithm, (yield Message.of(key)) if is_long else key)
        inner = yield Message.of(inner_pad + data)
        yield Message.of(outer_pad + inner)

    def start(algorithm: HashFunction) -> tuple[Steps, int]:
        is_long = len(key) > hmac_block_bytes(algorithm)
        return steps(algorithm, is_long), 2 + is_long

    return Chain(start, [answer], terms)


def hmac_block_bytes(algorithm: HashFunction) -> int:
    if algorithm.block_bits >= max(algorithm.digest_bits, 128):
        return algorithm.block_bits // 8
    return max(FALLBACK_HMAC_BLOCK_BYTES, algorithm.digest_bits // 8)


def hmac_pads(algorithm: HashFunction, key: bytes) -> tuple[bytes, bytes]:
    """The blocks that open the inner and the outer hash, for a key of at most a block."""
    block = key.ljust(hmac_block_bytes(algorithm), b"\0")
    return bytes(byte ^ 0x36 for byte in block), bytes(byte ^ 0x5C for byte in block)


def _side_by_side(
    steps: Callable[[bytes, bool], Steps],
    seed: bytes,
    answers: Sequence[StatedDigest],
    terms: VectorTerms,
) -> list[Chain]:
    """Each checkpoint starts from the one listed before it, so all can share the batches."""

    def start(number: int, _: HashFunction) -> tuple[Steps, int]:
        first = answers[number - 1].digest if number else seed
        return steps(first, number == 0), MONTE_CARLO_STEPS

    return [Chain(partial(start, number), [each], terms) for number, each in enumerate(answers)]
