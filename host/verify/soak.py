"""Random messages against the model, for as long as one cares to wait."""

from collections import deque
from collections.abc import Iterator
from random import Random

from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.verify.diagnosis import Mismatch
from host.verify.hasher import Hasher
from host.verify.known_answers import sample_message, with_random_output
from host.verify.repeat import EARLIER_MESSAGES, Circumstances
from host.verify.verdict import OnVerdict, Verdict
from protocol.errors import InputError

DEFAULT_MAX_BYTES = 1024
MAX_BYTES = 1 << 20
_MOST_REFUSED = 100_000


def soak(
    checker: Hasher,
    count: int = 0,
    max_bytes: int = DEFAULT_MAX_BYTES,
    seed: int = 0,
    on_progress: OnVerdict | None = None,
) -> Verdict:
    """Run `count` messages, or with 0 go on until `on_progress` raises. `seed` repeats a run."""
    if count < 0 or not 0 <= max_bytes <= MAX_BYTES:
        raise InputError(f"Give a count from 0 up, and messages of at most {MAX_BYTES} bytes.")
    spec, algorithm, verdict = checker.spec, checker.algorithm, Verdict(checker.setup)
    earlier: deque[Message] = deque(maxlen=EARLIER_MESSAGES)

    def messages() -> Iterator[Message]:
        random, step = Random(seed), 1 if algorithm.partial_byte else 8
        for number in range(count or 1 << 62):
            message = sample_message(random.randrange(0, 8 * max_bytes + 1, step), (seed, number))
            message = with_random_output(algorithm, message, random)
            if reason := spec.refusal(message):
                verdict.skip_reasons[reason] += 1
                # An endless run must end too, if the core takes none of its messages.
                if not count and verdict.skipped == number + 1 == _MOST_REFUSED:
                    return
            else:
                yield message

    def command(so_far: int) -> list[str]:
        """Empty for a connection with a seed or stalls of its own, which `checker soak` lacks."""
        if checker.simulation.seed or checker.simulation.stall_chance:
            return []
        words = ["soak", spec.reference, "--count", str(so_far), "--max-bytes", str(max_bytes)]
        return [*words, "--seed", str(seed), *checker.options]

    for message, digest, _ in checker.run_unchecked(messages(), back_to_back=True):
        expected = model_digest(algorithm, message)
        done = verdict.passed + verdict.failed + verdict.skipped + 1
        if digest == expected:
            verdict.passed += 1
        else:
            # One more, since the next message's first words may be what spoils a digest.
            seen = Circumstances(checker.simulation, tuple(earlier), command(done + 1))
            link, on_board = checker.setup.link, checker.setup.source == "board"
            verdict.fail(
                Mismatch(spec, link, message, expected, digest, seen=seen, on_board=on_board)
            )
        earlier.append(message)
        verdict.progress = done / count if count else 0
        if on_progress:
            on_progress(verdict)
    if not verdict.passed + verdict.failed:
        raise InputError(f"No message can run on {spec.name}: {next(iter(verdict.skip_reasons))}")
    return verdict
