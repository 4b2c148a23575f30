"""What a leakage test is asked to do."""

from dataclasses import dataclass

from protocol.errors import InputError

MIN_TRACES, MAX_TRACES = 50, 10**9
MAX_MESSAGE_BYTES = 4096
MAX_NOISE = 10**9
MAX_ORDER = 3


@dataclass(frozen=True)
class Request:
    """traces        : In each set, both classes together.
    order         : 1 compares the classes' means, 2 their variances, and 3 their skews.
    hmac          : The secret is the key of an HMAC. Otherwise it is the message.
    fixed         : The fixed class's secret, in hex. By default zeros.
    both_random   : Give the fixed class random secrets too. Then nothing may leak.
    noise         : The standard deviation of normal noise on each sample, in bits that change.
    nets          : Count every net, and not only the registers.
    masks         : If not, a masked core gets zeros for all its randomness.
    all_cycles    : Keep the cycles in which a plain word crosses a port.
    probing       : Probe a masked core's netlist. Without that, it gets no pass.
    timed         : Count the changes of all nets of the mapped netlist, with the cells' delays.
    """

    traces: int = 10_000
    order: int = 1
    hmac: bool = False
    message_bytes: int = 32
    fixed: str | None = None
    both_random: bool = False
    seed: int = 1
    noise: float = 0
    nets: bool = False
    masks: bool = True
    all_cycles: bool = False
    probing: bool = True
    timed: bool = False

    def __post_init__(self) -> None:
        require_within("number of traces", self.traces, MIN_TRACES, MAX_TRACES)
        require_within("order", self.order, 1, MAX_ORDER)
        require_traceable(self.message_bytes, self.seed, self.noise, 0 if self.hmac else 1)
        if self.nets and self.timed:
            raise InputError("--timed counts all nets already. Drop --nets.")
        if self.fixed is not None and self.both_random:
            raise InputError("With --both-random no secret is fixed. Drop --fixed.")


def require_traceable(message_bytes: int, seed: int, noise: float, least_bytes: int = 1) -> None:
    """The limits of all traces, for a test or for an attack."""
    require_within("message's size in bytes", message_bytes, least_bytes, MAX_MESSAGE_BYTES)
    require_within("seed", seed, 0, 2**63 - 1)
    require_within("noise", noise, 0, MAX_NOISE)


def require_within(what: str, value: float, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"The {what} is from {least} to {most}, not {value}.")
