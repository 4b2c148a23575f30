"""The hash calls of ML-KEM, with the names and algorithm numbers of FIPS 203.

Only the matrix depends on the data, so the lattice arithmetic is left out.
"""

from typing import NamedTuple

from host.studies.workloads.calls import CallRecorder, Calls, seed_bytes

Q, N = 3329, 256


class MlKem(NamedTuple):
    """A parameter set of Table 2."""

    k: int
    eta1: int
    eta2: int
    du: int
    dv: int

    def calls(self) -> Calls:
        k, hashes = self.k, CallRecorder()
        key, ciphertext = bytes(384 * k + 32), bytes(32 * (self.du * k + self.dv))

        def sample(rho: bytes, etas: list[int]) -> None:
            """The matrix, and a noise polynomial for each η."""
            for i in range(k):
                for j in range(k):
                    _sample_ntt(hashes, rho + bytes([j, i]))
            for eta in etas:
                hashes.shake("shake256", bytes(33), 64 * eta)

        encryption = [self.eta1] * k + [self.eta2] * (k + 1)
        with hashes.operation("keygen"):  # Algorithms 13 and 16.
            rho = hashes.digest("sha3-512", seed_bytes(0, 32) + bytes([k]))[:32]
            sample(rho, [self.eta1] * 2 * k)
            hashes.digest("sha3-256", key)
        with hashes.operation("encaps"):  # Algorithms 14 and 17.
            hashes.digest("sha3-512", bytes(32) + hashes.digest("sha3-256", key))
            sample(rho, encryption)
        with hashes.operation("decaps"):  # Algorithm 18.
            hashes.digest("sha3-512", bytes(64))
            hashes.shake("shake256", bytes(32) + ciphertext, 32)
            sample(rho, encryption)
        return hashes.calls


PARAMETER_SETS = {
    "ml-kem-512": MlKem(k=2, eta1=3, eta2=2, du=10, dv=4),
    "ml-kem-768": MlKem(k=3, eta1=2, eta2=2, du=10, dv=4),
    "ml-kem-1024": MlKem(k=4, eta1=2, eta2=2, du=11, dv=5),
}


def _sample_ntt(hashes: CallRecorder, seed: bytes) -> None:
    """Algorithm 7."""
    with hashes.squeezing("shake128", seed) as stream:
        kept = 0
        while kept < N:
            kept += sum(d < Q for d in divmod(stream.number(3), 1 << 12))
