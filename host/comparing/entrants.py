"""Which designs take part in a comparison, and on which calls."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from boards.cores import all_modes
from crypto_fpga.catalog import CoreSpec
from host.comparing.question import Question
from host.studies.workloads.calls import CallShape
from host.synthesis.designs import design_hash
from host.synthesis.energy_result import CallBits

# The algorithms whose calls count, and the operation.
Task = tuple[tuple[str, ...], str | None]
# An algorithm, and the lengths of its input and output.
Call = tuple[str, CallBits]


@dataclass(frozen=True)
class Entrant:
    """One netlist. `modes` has a core for each algorithm that it is to compute.

    In a workload, `shares` are the sets of algorithms on whose calls it is compared.
    """

    modes: Sequence[CoreSpec]
    shares: Sequence[tuple[str, ...]] = ((),)

    @property
    def spec(self) -> CoreSpec:
        return self.modes[0]

    @property
    def algorithms(self) -> set[str]:
        return {each.algorithm.name for each in self.modes}

    @property
    def stimulus(self) -> Hashable:
        """Equal circuits use equal energy if they have this in common too."""
        spec = self.spec
        modes = tuple((each.algorithm.name, each.algorithm.keying) for each in self.modes)
        own = spec.reference if spec.user else None
        return modes, tuple(self.shares), own, spec.architecture.asic_clock_mhz

    def tasks(self, question: Question) -> dict[Task, Counter[Call]]:
        """For each row, how often each mode is called with which lengths."""
        if question.calls is None:
            algorithm = self.spec.algorithm
            output_bits = question.output_bits if algorithm.output_block_bits else None
            return {((), None): Counter([(algorithm.name, (question.message_bits, output_bits))])}

        def served(counts: Counter[CallShape], share: tuple[str, ...]) -> Counter[Call]:
            return Counter(
                {(s.algorithm, s.lengths): n for s, n in counts.items() if s.algorithm in share}
            )

        calls = question.calls.on_cores(self.modes).calls
        return {
            (share, operation): counts
            for share in self.shares
            for operation in question.operations
            if (counts := served(calls[operation], share))
        }


def entrant_of(spec: CoreSpec, question: Question) -> Entrant | None:
    """`None` if the core computes none of the workload's algorithms."""
    if question.calls is None:
        return Entrant([spec])
    modes = [each for each in all_modes(spec) if each.algorithm.name in question.algorithms]
    if spec.user and len(modes) > 1:
        # Behind a link, each mode of a user's core has gateware of its own.
        modes = [each for each in modes if hash_of(each, question) == hash_of(modes[0], question)]
    return Entrant(modes) if modes else None


def with_shares(entrants: Sequence[Entrant], question: Question) -> list[Entrant]:
    """Cores are compared on the same calls: a core of many modes, on those of the others."""
    if question.calls is None:
        return list(entrants)
    served = [each.algorithms for each in entrants]
    smallest = [each for each in served if not any(other < each for other in served)]
    least = sorted({tuple(sorted(each)) for each in smallest})
    return [
        replace(each, shares=[share for share in least if each.algorithms.issuperset(share)])
        for each in entrants
    ]


def hash_of(spec: CoreSpec, question: Question) -> str:
    netlist = question.netlist(spec)
    return design_hash(spec, netlist.scope, netlist.link or spec.default_link)
