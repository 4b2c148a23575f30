"""A user's algorithm: one Python file with the padding and a reference function."""

import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from crypto_fpga.algorithm import Algorithm
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message, cut_output, first_bits, output_bits
from protocol.errors import InputError
from protocol.link import WORD_BITS

MAX_BLOCK_BITS = MAX_DIGEST_BITS = 1 << 14
MAX_REFERENCE_BYTES = 256 << 20


class OwnAlgorithm(HashFunction):
    """Set `name`, `block_bits` and `digest_bits`, and write `padding` and `reference`.

    For an extendable output, set `output_block_bits` too. `digest_bits` is then the default length,
    and `reference` takes a third argument: the number of bytes to return.
    """

    version = "a user's own"
    family = "own"
    partial_byte = None
    has_trusted_model = True

    def padding(self, tail: bytes, length_bits: int) -> bytes:
        """The last blocks of a message, given `tail`, the part after its last whole block."""
        raise NotImplementedError("write the method padding(self, tail, length_bits)")

    def reference(self, message: bytes, length_bits: int) -> bytes:
        """The digest of the unpadded message."""
        raise NotImplementedError("write the method reference(self, message, length_bits)")

    def pad(self, tail: bytes, length_bits: int) -> bytes:
        with _blaming(inspect.getfile(type(self))):
            blocks = self.padding(tail, length_bits)
            if 8 * len(blocks) % self.block_bits or not (blocks or length_bits and not tail):
                raise ValueError(
                    f"padding gave {len(blocks)} bytes for a {length_bits}-bit message, "
                    f"where a block has {self.block_bits // 8}"
                )
            return bytes(blocks)

    def reference_digest(self, message: Message) -> bytes:
        if message.bits > 8 * MAX_REFERENCE_BYTES:
            raise InputError(f"A reference function takes at most {MAX_REFERENCE_BYTES >> 20} MiB.")
        data = first_bits(message.to_bytes(), message.bits, self.partial_byte)
        bits = output_bits(self, message)
        size = (bits + 7) // 8
        wanted = [size] if self.output_block_bits else []
        with _blaming(inspect.getfile(type(self))):
            digest = self.reference(data, message.bits, *wanted)
            if not isinstance(digest, bytes | bytearray) or len(digest) != size:
                raise ValueError(f"reference must return {size} bytes")
            return cut_output(self, bytes(digest), bits)


def load_algorithm(path: Path) -> HashFunction:
    """Run a Python file, and return the one entry of its `ALGORITHMS`."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the algorithm {path}: {error.strerror}.") from None
    # Not imported, since Python's own cache misses an edit within the same second.
    module = ModuleType(f"own_algorithm_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with _blaming(str(path)):
        exec(compile(source, path, "exec"), vars(module))
        match getattr(module, "ALGORITHMS", None):
            case [HashFunction() as algorithm]:
                check_algorithm(algorithm)
                return algorithm
        raise ValueError("end the file with `ALGORITHMS = [YourAlgorithm()]`, a list of one")


def check_algorithm(algorithm: HashFunction) -> None:
    """Raises a `ValueError` for an algorithm from outside that the platform cannot carry."""
    if not isinstance(algorithm, OwnAlgorithm | Algorithm):
        raise ValueError("an algorithm must be an OwnAlgorithm or an Algorithm")
    if not re.fullmatch(r"[a-z0-9][a-z0-9._+-]{0,47}", getattr(algorithm, "name", "")):
        raise ValueError("set `name` to at most 48 small letters, digits and ._+-")
    sizes = [("block_bits", WORD_BITS, MAX_BLOCK_BITS), ("digest_bits", 8, MAX_DIGEST_BITS)]
    if algorithm.output_block_bits is not None:
        sizes.append(("output_block_bits", WORD_BITS, MAX_BLOCK_BITS))
    for key, unit, limit in sizes:
        if getattr(algorithm, key, None) not in range(unit, limit + 1, unit):
            raise ValueError(f"set `{key}` to a multiple of {unit}, at most {limit}")
    for key, state, least in (
        ("sponge_state", algorithm.sponge_state(), algorithm.block_bits),
        ("initial_chain", algorithm.initial_chain(), algorithm.offered_bits),
    ):
        if state is not None and not (isinstance(state, bytes) and least <= 8 * len(state)):
            raise ValueError(f"`{key}` must return bytes, at least {least // 8}")
    extends = algorithm.output_block_bits is not None
    if isinstance(algorithm, Algorithm) and bool(algorithm.squeeze_phases()) != extends:
        raise ValueError("an extendable output needs both `output_block_bits` and `squeeze_phases`")


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    """Turn an exception in a user's code into an error that gives its line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == file]
        place = f"{file}, line {lines[-1]}" if lines else file
        kind = f"{type(error).__name__}: " if lines else ""
        raise InputError(f"{place}: {kind}{error}.") from error
