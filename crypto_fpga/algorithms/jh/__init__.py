"""JH, by Hongjun Wu."""

from crypto_fpga.algorithms.jh.jh import DIGEST_SIZES, Jh

ALGORITHMS = (
    *(Jh(bits) for bits in DIGEST_SIZES),
    *(Jh(bits, round_two=True) for bits in (256, 512)),
)
