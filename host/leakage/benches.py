"""What any simulation of traces needs: a bench whose core is known to compute right."""

from collections.abc import Sequence

from boards.benches.traces import TraceBench
from crypto_fpga.catalog import CoreSpec
from host.checker import require_vectors
from host.leakage.schedule import Bytes
from protocol.descriptor import DESIGN_HASH_BYTES
from protocol.errors import InputError, WrongDigestError
from protocol.link import Link


def checked_bench(
    spec: CoreSpec, sizes: Sequence[int], masks: bool, nets: bool = False
) -> TraceBench:
    """Raises unless the core passes its known answers, and has the masks that are turned off."""
    bench = TraceBench.of(spec, sizes, nets)
    if not (masks or bench.has_masks):
        raise InputError(f"{spec.name} takes no masks, so there are none to turn off.")
    require_vectors(spec, Link.PORTS)
    return bench


def design_hash(bench: TraceBench) -> str:
    return bench.design.content_hash[: 2 * DESIGN_HASH_BYTES]


def algorithm_name(spec: CoreSpec) -> str:
    """Only an algorithm in a user's file makes a worker read the manifest."""
    is_in_file = spec.user and spec.user.manifest.algorithm.lower().endswith(".py")
    return spec.reference if is_in_file else spec.algorithm.keying.applied_to(spec.algorithm.name)


def require_right_digests(
    core: str, messages: Sequence[Bytes], expected: Sequence[Bytes], found: Sequence[Bytes]
) -> None:
    """Each has an array for each hash of a trace, with a row for each trace."""
    for sent, right, given in zip(messages, expected, found):
        is_wrong = (right != given).any(axis=1)
        if is_wrong.any():
            message, due, got = (each[is_wrong][0].tobytes().hex() for each in (sent, right, given))
            raise WrongDigestError(
                f"{core} gives a wrong digest, so there is no test of it.\n"
                f"  message   {message}\n  expected  {due}\n  got       {got}"
            )
