"""What an attack is asked to do."""

from dataclasses import dataclass

from host.leakage.request import MAX_TRACES, require_traceable, require_within

MIN_TRACES = 250
DEFAULT_NOISE = 4.0


@dataclass(frozen=True)
class AttackRequest:
    """hmac   : Attack an HMAC. Otherwise the algorithm has a key of its own.
    traces : At most. By default what the family usually needs, with some to spare.
    key    : In hex. By default the core's own, or else one that the seed gives.
    noise  : The deviation of normal noise on each simulated sample, in bits that change.
    masks  : If not, a masked core gets zeros for all its randomness.
    """

    hmac: bool = False
    traces: int | None = None
    key: str | None = None
    message_bytes: int = 32
    seed: int = 1
    noise: float = DEFAULT_NOISE
    masks: bool = True

    def __post_init__(self) -> None:
        if self.traces is not None:
            require_within("number of traces", self.traces, MIN_TRACES, MAX_TRACES)
        require_traceable(self.message_bytes, self.seed, self.noise)
