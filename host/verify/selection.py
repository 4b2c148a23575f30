"""Which tests of a file a core can run, and the true reason for each that it cannot."""

import re

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message
from host.verify.vectors import Chain, Vector, VectorFile, VectorTerms

LARGE = "a large data test, which can take hours; `--large` runs it"


class VectorSelection:
    def __init__(self, spec: CoreSpec, file: VectorFile, large: bool):
        self.spec, self.algorithm, self.large = spec, spec.algorithm, large
        named = {test.terms.algorithm for tests in (file.vectors, file.chains) for test in tests}
        self._fitting = {None, *(name for name in named if name and self._is_called(name))}
        # A user's algorithm may go by any name, so a file that is for one algorithm is for it.
        if spec.algorithm.family == "own" and len(named) == 1:
            self._fitting = named

    def fitted(self, vector: Vector) -> Vector:
        """A file that states no output length gives it by its digests."""
        if (
            self.algorithm.output_block_bits
            and vector.message.output_bits is None
            and vector.digest
        ):
            return vector._replace(message=vector.message.with_output(8 * len(vector.digest)))
        return vector

    def skips_vector(self, vector: Vector) -> str | None:
        digest_bits = vector.message.output_bits or 8 * len(vector.digest)
        return self._by_terms(vector.terms) or self._by_sizes(vector.message, digest_bits)

    def skips_chain(self, chain: Chain) -> str | None:
        algorithm, terms = self.algorithm, chain.terms
        if reason := self._by_terms(terms):
            return reason
        digest_bits = 8 * len(chain.answers[0].digest)
        if terms.is_tag:
            if algorithm.output_block_bits:
                return f"HMAC, which is not defined for {algorithm.name}"
            digest_bits = terms.digest_bits or max(digest_bits, algorithm.digest_bits)
            if digest_bits != algorithm.digest_bits:
                return f"HMAC with a {digest_bits}-bit hash, not {algorithm.digest_bits}"
        first = next(chain.start(algorithm)[0])
        if first.output_bits and not algorithm.output_block_bits:
            return f"outputs of varying length, and that of {algorithm.name} does not extend"
        if digest_bits != algorithm.digest_bits and not first.output_bits:
            return f"a {digest_bits}-bit digest, not {algorithm.digest_bits}"
        return self._by_sizes(first, digest_bits)

    def _by_terms(self, terms: VectorTerms) -> str | None:
        if terms.algorithm not in self._fitting:
            return f"a vector of {terms.algorithm}, not {self.algorithm.name}"
        return terms.obstacle or (LARGE if terms.is_large and not self.large else None)

    def _by_sizes(self, message: Message, digest_bits: int) -> str | None:
        algorithm = self.algorithm
        if message.keying and (refusal := algorithm.keying_refusal(message.keying)):
            return refusal
        if digest_bits != algorithm.digest_bits and not algorithm.output_block_bits:
            return f"a {digest_bits}-bit digest, not {algorithm.digest_bits}"
        if message.bits % 8 and algorithm.partial_byte is None:
            return f"{self.spec.name if self.spec.user else algorithm.name} takes only whole bytes"
        return self.spec.refusal(message)

    def _is_called(self, name: str) -> bool:
        """ACVP's SHA2-512/256 is sha512-256, and BLAKE2's blake2s is blake2s256."""
        theirs, ours = (
            re.sub("[^a-z0-9]", "", each.lower().replace("sha2-", "sha"))
            for each in (name, self.algorithm.name)
        )
        return ours in (theirs, f"{theirs}{self.algorithm.digest_bits}")
