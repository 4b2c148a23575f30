"""Keccak: SHA-3, SHAKE and its derivatives, the finalist and the round-two candidate."""

from crypto_fpga.algorithms.keccak.derived import CShake, Kmac, TurboShake
from crypto_fpga.algorithms.keccak.keccak import Keccak, KeccakRoundTwo, Sha3, Shake

ALGORITHMS = (
    *map(Sha3, (224, 256, 384, 512)),
    *(kind(bits) for kind in (Shake, CShake, Kmac, TurboShake) for bits in (128, 256)),
    *(kind(bits) for kind in (Keccak, KeccakRoundTwo) for bits in (256, 512)),
)
