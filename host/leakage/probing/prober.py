"""All the tests of one moment, with what leaks put into words."""

from collections.abc import Iterable, Iterator, Set

import numpy as np

from boards.tools.synthesis.gates.circuit import Net
from boards.tools.synthesis.gates.simulator import RUNS_IN_A_WORD, Words
from host.leakage.probing import counts
from host.leakage.probing.biases import biased_sums
from host.leakage.probing.cones import MAX_BITS, PLAIN, TOO_LARGE, Cones, Numbers, Sets
from host.leakage.probing.netlist import ProbedNetlist
from host.leakage.probing.relations import (
    MOST_WITH_PRODUCTS,
    Terms,
    exact_relation,
    exact_relations,
)


class Prober:
    """Call `remember` in every moment, and after it `leaks` in those that are to be tested.

    sets      : How many have been tested.
    too_large : The nets that saw more than `MAX_BITS` bits. Only their own level was tested.
    """

    def __init__(self, netlist: ProbedNetlist, levels: Words, plain: Set[Net]):
        self._netlist, self._levels = netlist, levels
        self._cones = Cones(netlist, levels, plain)
        self._probes = np.array(netlist.probes, np.intp)
        self._old = np.zeros((len(self._probes), levels.shape[1]), np.uint64)
        self._ones = self._changes = np.zeros((len(self._probes), counts.CLASSES), int)
        self._last_keys: dict[int, Numbers] = {}
        self.counted_bits = counts.most_counted_bits(levels.shape[1] * RUNS_IN_A_WORD)
        self.sets = 0
        self.too_large: set[Net] = set()

    def remember(self) -> None:
        self._cones.remember()
        self._ones, self._changes = counts.count_levels(self._levels, self._probes, self._old)

    def leaks(self) -> Iterator[tuple[str, str]]:
        """A net for each relation that leaks, with that relation. Small sets come first."""
        told = set()
        for net, relation in self._leaking_sets():
            if relation not in told:
                told.add(relation)
                yield net, relation
        if not told:
            yield from self._biased_nets()

    def _leaking_sets(self) -> Iterator[tuple[str, str]]:
        cones, values = self._cones, self._cones.values
        cones.extend()
        small = self._new_sets(1, self.counted_bits)
        medium = self._new_sets(self.counted_bits + 1, MOST_WITH_PRODUCTS)
        large = self._new_sets(MOST_WITH_PRODUCTS + 1, MAX_BITS)
        for number in counts.uneven_sets(values, small):
            bits = small.bits(number).tolist()
            if relation := exact_relation(values, bits, with_products=True):
                text = self._text(relation)
            else:
                text = self._biased(bits[each] for each in counts.most_biased_sum(values[bits]))
            yield self._netlist.name(int(small.nets[number])), text
        for sets, with_products in ((medium, True), (large, False)):
            is_exact = np.zeros(len(sets.nets), bool)
            for number, relation in exact_relations(values, sets, with_products):
                is_exact[number] = True
                yield self._netlist.name(int(sets.nets[number])), self._text(relation)
            rest = sets.only(np.flatnonzero(~is_exact))
            for number, bits in biased_sums(values, rest):
                yield self._netlist.name(int(rest.nets[number])), self._biased(bits)

    def _biased(self, bits: Iterable[int]) -> str:
        return f"{self._text([(bit,) for bit in bits])} is biased"

    def _new_sets(self, least: int, most: int) -> Sets:
        """Without those whose values were tested a moment ago."""
        sets = self._cones.largest(least, most)
        is_new = ~np.isin(sets.keys, self._last_keys.get(most, ()), assume_unique=True)
        self._last_keys[most] = sets.keys
        self.sets += int(is_new.sum())
        return sets.only(np.flatnonzero(is_new))

    def _biased_nets(self) -> Iterator[tuple[str, str]]:
        """A large set may leak through a relation of a high degree, which its own net computes."""
        sizes = self._cones.sizes[self._probes]
        self.too_large.update(self._probes[sizes == TOO_LARGE].tolist())
        chosen = np.flatnonzero((sizes > self.counted_bits) & (sizes < PLAIN))
        runs = self._levels.shape[1] * RUNS_IN_A_WORD // counts.CLASSES
        for ones, what in ((self._ones, "its level"), (self._changes, "its change")):
            for net in self._probes[chosen[counts.uneven_rows(ones[chosen], runs)]]:
                yield self._netlist.name(int(net)), f"{what} is biased"

    def _text(self, terms: Terms) -> str:
        factors = (sorted(map(self._cones.bit_name, term)) for term in terms)
        return " ^ ".join(map(" & ".join, sorted(factors, key=lambda each: (len(each), each))))
