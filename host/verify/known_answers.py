"""Proving a core against known answers, or against the model."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from random import Random

from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.verify.hasher import Hasher
from host.verify.stress import in_a_row
from host.verify.vector_run import VectorRun
from host.verify.vectors import Vector, VectorFile
from host.verify.verdict import OnVerdict, Verdict
from protocol.errors import InputError, WrongDigestError
from protocol.link import Link

# A random output ends anywhere in so many output blocks.
RANDOM_OUTPUT_BLOCKS = 3


def shipped_vectors(algorithm: HashFunction, long: bool = False) -> list[VectorFile]:
    paths = algorithm.vector_files[: 2 if long else 1]
    if not paths[0].exists():
        if algorithm.has_trusted_model:
            return [sweep_vectors(algorithm)]
        raise InputError(f"{algorithm.name} ships no vectors. Name a file, or use `--sweep`.")
    return _read([path for path in paths if path.exists()])


def sample_message(bits: int, label: object = "") -> Message:
    """A message that looks random, and is the same in every run."""
    return Message.of(hashlib.shake_128(f"{label}/{bits}".encode()).digest((bits + 7) // 8), bits)


def with_random_output(algorithm: HashFunction, message: Message, random: Random) -> Message:
    """If the output extends, ask for a length that ends within, at or just after a block."""
    if not (block_bits := algorithm.output_block_bits):
        return message
    longest = max(RANDOM_OUTPUT_BLOCKS * block_bits, algorithm.digest_bits)
    edge = block_bits * random.randint(1, RANDOM_OUTPUT_BLOCKS)
    lengths = [edge, edge + 8, random.randint(1, longest), 8 * random.randint(1, longest // 8)]
    return message.with_output(random.choice(lengths))


def sweep_vectors(algorithm: HashFunction) -> VectorFile:
    """Every length up to two blocks, with the model's digests."""
    lengths = range(0, 2 * algorithm.block_bits + 1, 1 if algorithm.partial_byte else 8)
    random = Random(0)
    messages = (with_random_output(algorithm, sample_message(bits), random) for bits in lengths)
    vectors = [Vector(each, model_digest(algorithm, each), each.bits) for each in messages]
    return VectorFile(None, vectors, unit="length")


def verify(
    checker: Hasher,
    files: Sequence[str | Path | VectorFile] = (),
    on_progress: OnVerdict | None = None,
    *,
    large: bool = False,
    stress: bool = True,
) -> Verdict:
    """Run known-answer files, by default the shipped one. `on_progress` may raise to cancel.

    large  : Run ACVP's large data tests too.
    stress : In simulation, run a sample again at the ports; see `host.verify.stress`. The cores
             that come with this package get that only with the link `ports`.
    """
    parsed = _read([Path(each) for each in files if not isinstance(each, VectorFile)])
    parsed += [each for each in files if isinstance(each, VectorFile)]
    run = VectorRun(checker, parsed or shipped_vectors(checker.algorithm), large, on_progress)
    run.run_vectors()
    run.run_chains()
    setup = checker.setup
    is_wanted = checker.spec.architecture.is_external or setup.link is Link.PORTS
    if stress and is_wanted and setup.source == "simulated" and not run.verdict.failed:
        run.run_stress()
        if checker.spec.architecture.is_external and run.is_default and not run.verdict.failed:
            run.run_long()
    user = checker.spec.user
    if stress and user and user.hdl.rewritten and not run.verdict.failed:
        from host.verify.conversion import check_rewritten

        two_blocks = sample_message(checker.algorithm.block_bits + 24)
        run.verdict.remarks.append(check_rewritten(checker.spec, two_blocks))
    return run.verdict


def require_known_answers(checker: Hasher) -> None:
    """Raise unless the core passes its shipped vectors as it is connected. For any figure.

    Our models share code with our cores, so agreeing with one is not proof enough.
    """
    if _has_vectors(checker.algorithm) and (failure := verify(checker, stress=False).shortest):
        raise WrongDigestError(f"No figures until the vectors pass. {failure.explain()}")


def require_consecutive_messages(checker: Hasher) -> None:
    """Raise if a user's core fails when messages follow each other. For a figure of many.

    A link resets the core before each, so only its own ports show that.
    """
    spec, algorithm = checker.spec, checker.algorithm
    if not spec.user or spec.user.manifest.has_own_link or checker.setup.source != "simulated":
        return
    if not _has_vectors(algorithm):
        return
    run = VectorRun(checker, shipped_vectors(algorithm), False, None)
    run.note_failures(in_a_row(spec, [vector for _, vector, _ in run.vectors]))
    if failure := run.verdict.shortest:
        raise WrongDigestError(f"No figures until consecutive messages pass. {failure.explain()}")


def _has_vectors(algorithm: HashFunction) -> bool:
    return algorithm.vector_files[0].exists() or algorithm.has_trusted_model


def _read(paths: Sequence[Path]) -> list[VectorFile]:
    # Imported here, since every command imports this module and few read a file.
    from host.verify.vector_file import read_vector_files

    return read_vector_files(paths)
