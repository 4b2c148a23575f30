"""Which built-in cores the tests build, and in which places, such as links or scopes.

Every listed core in every place would be thousands of builds, and most would repeat a circuit with
other constants. So a family's algorithms take turns.
"""

from collections import defaultdict
from functools import cache
from itertools import cycle, islice

import pytest

from crypto_fpga.catalog import algorithms, architectures, own_architectures
from protocol.link import Link


def case(is_quick, *values):
    return pytest.param(*values, marks=() if is_quick else pytest.mark.full)


def cases(quick, every):
    """Parameters for all the tuples of both. Only `make test-all` runs those beyond `quick`."""
    return [case(each in quick, *each) for each in dict.fromkeys([*quick, *every])]


def written_cores(places):
    """Each design that was written for a family in every place, and each of its cores in one."""
    on_link = isinstance(places[0], Link)
    for turn, cores in enumerate(_designs(is_written=True, on_link=on_link)):
        count = max(len(cores), len(places))
        yield from zip(islice(cycle(cores), count), islice(cycle(places), turn, None))


def generated_cores(places, turn=0):
    """Each generated design of each family, in one size and one place, which `turn` chooses.

    One generator makes a design for all families, so between them it meets every place.
    """
    met = defaultdict(int)
    for cores in _designs(is_written=False):
        architecture = cores[0].partition(":")[2]
        met[architecture] += 1
        choice = turn + list(met).index(architecture) + met[architecture]
        yield cores[choice % len(cores)], places[choice % len(places)]


@cache
def _designs(is_written, on_link=False):
    """For each design, the names of its cores: of a generated one, only a core of each size."""
    designs = defaultdict(dict)
    for name, algorithm in algorithms().items():
        family = type(algorithm).__module__.rpartition(".")[0]
        own = own_architectures(algorithm)
        for each in _distinct(own, on_link) if is_written else _others(algorithm, own):
            sizes = (algorithm.block_bits, algorithm.digest_bits, algorithm.output_block_bits)
            # Two versions of one size may be wired differently, as Grøstl's are.
            circuit = name if is_written else (type(algorithm), sizes, each.cycles)
            designs[family, each.name].setdefault(circuit, f"{name}:{each.name}")
    return [list(cores.values()) for cores in designs.values()]


def _distinct(own, on_link):
    """Without those that are an earlier one under another name."""
    found = {}
    for each in own:
        found.setdefault((each.build, on_link and each.overlaps_link), each)
    return found.values()


def _others(algorithm, own):
    return [each for each in architectures(algorithm) if each.name not in {a.name for a in own}]
