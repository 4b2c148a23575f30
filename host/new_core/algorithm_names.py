"""Which algorithms a core is likely to compute, by the names in and of its files."""

import re
from collections.abc import Collection
from typing import NamedTuple

from crypto_fpga.catalog import algorithms
from crypto_fpga.external.keys import plain
from crypto_fpga.hash_function import HashFunction


class _Match(NamedTuple):
    """How much of a name starts a word, if at least all before its digits does, and how often."""

    letters: int
    times: int


def likely_algorithms(
    top: str, file_names: list[str], source: str, input_widths: Collection[int]
) -> list[HashFunction]:
    """One family, the likeliest member first.

    If no name points to a family, it is all algorithms: first those whose block is as wide as an
    input, and of them the standard ones.
    """
    every = list(algorithms().values())
    for text in (top, " ".join(file_names), source):
        words = " " + " ".join(plain(word) for word in re.split(r"[^\w-]+", text))
        words += " " + " ".join(re.split(r"[\W_]+", text.lower()))
        scores = {each.name: _score(plain(each.name), words) for each in every}
        best = max(every, key=lambda each: scores[each.name])
        if matched := scores[best.name].letters:
            family = [each for each in every if each.family == best.family]
            if not any(map(str.isdigit, plain(best.name)[:matched])):
                # A family's name alone mostly means its standard members, as Keccak does SHA-3.
                said = plain(source)
                return sorted(
                    family,
                    key=lambda each: (
                        plain(each.name) not in said,
                        not each.hashlib_name,
                        each.digest_bits != 256,
                    ),
                )
            return sorted(
                family, key=lambda each: (-scores[each.name].letters, each.digest_bits != 256)
            )
    return sorted(
        every,
        key=lambda each: (
            each.block_bits not in input_widths,
            each.digest_bits != 256,
            not each.name.startswith(("sha2", "sha3", "sha5", "shake", "ascon")),
        ),
    )


def with_siblings(algorithm: HashFunction) -> list[HashFunction]:
    others = (each for each in algorithms().values() if each.name != algorithm.name)
    return [algorithm, *(each for each in others if each.family == algorithm.family)]


def _score(name: str, words: str) -> _Match:
    letters = re.match(r"[a-z]{1,5}", name)
    # `sha` alone would also start `shadow`.
    least = len(letters[0]) + (letters[0] in ("sha", "sm")) if letters else len(name)
    for size in range(len(name), least - 1, -1):
        if count := words.count(f" {name[:size]}"):
            return _Match(size, count)
    return _Match(0, 0)
