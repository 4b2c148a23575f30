"""Traces a processor second: `checker attack` beside public analysers, on the same file.

    OPENBLAS_NUM_THREADS=1 python -m benchmarks.attack

It times those of SCALib, scared and ChipWhisperer that can be imported. None of them knows a hash,
so the common job is the pass through the file that correlates the first round's bits with every
sample. They are handed those bits ready made, and SCALib's sums are not even turned into
correlations. `whole attack` is all that `--from` does, with every attempt, on traces that are
paired with the wrong messages so that it cannot stop early.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from boards.cores import find_core
from host.attack import AttackRequest, attack, attack_file
from host.attack.construction import Construction
from host.attack.correlation import MOST_ROWS, Correlator

# The core, whether it is an HMAC, and the traces.
CASES = [("sha256", True, 100_000), ("kmac128", False, 50_000)]
# ChipWhisperer's analyser is timed on so few.
FEW = 500


def parts(*arrays: Any) -> Any:
    for start in range(0, len(arrays[0]), MOST_ROWS):
        yield [each[start : start + MOST_ROWS] for each in arrays]


def ours(traces: Any, values: Any) -> int:
    correlator = Correlator(values.shape[1], traces.shape[1])
    for some in parts(values, traces):
        correlator.add(*some)
    correlator.correlations()
    return len(traces)


def scalib(traces: Any, values: Any) -> int:
    from scalib.attacks import Cpa

    cpa = Cpa(256, Cpa.Xor)
    cpa.fit_u(traces, values.astype(np.uint16))
    return len(traces)


def scared(traces: Any, values: Any) -> int:
    from scared import CPADistinguisher

    cpa = CPADistinguisher()
    for samples, some in parts(traces, values):
        cpa.update(samples, np.unpackbits(some, axis=1))
    cpa.compute()
    return len(traces)


def chipwhisperer(traces: Any, values: Any) -> int:
    """Its unit is a subkey of 256 guesses, so each guess stands for one bit."""
    from chipwhisperer.analyzer.attacks.cpa_algorithms.progressive import CPAProgressiveOneSubkey

    bits = np.unpackbits(values[:FEW], axis=1)
    for start in range(0, bits.shape[1], 256):
        some = bits[:, start : start + 256]

        class Model:
            def getPermPerSubkey(self, count: int = some.shape[1]) -> int:
                return count

            def leakage(self, text: Any, _: Any, guess: int, *rest: Any) -> int:
                return int(text[guess])

        samples, model = traces[:FEW].astype(float), Model()
        CPAProgressiveOneSubkey(model).oneSubkey(0, None, samples, FEW, some, some, [], None, {}, 0)
    return FEW


def rate(work: Callable[[], int]) -> float:
    """The best of three, so that no import or compilation counts."""

    def once() -> float:
        started = time.process_time()
        return work() / (time.process_time() - started)

    return max(once() for _ in range(3))


def measure(core: str, hmac: bool, count: int, path: Path) -> None:
    attack(core, AttackRequest(hmac, count), save=path)
    arrays = dict(np.load(path))
    levels = (16 * (arrays["traces"] - arrays["traces"].mean(axis=0))).astype(np.int16)
    np.savez(path, **arrays | {"traces": levels[::-1]})
    construction = Construction(find_core(core).algorithm, hmac)
    guesser = construction.target.guesser(construction.algorithm, arrays["messages"].shape[1])
    values = guesser.exposed(construction.blocks(arrays["messages"]))
    print(f"{core}: {count} traces of {levels.shape[1]} samples, {8 * values.shape[1]} bits")

    own = rate(lambda: ours(np.load(path)["traces"], values))
    whole = rate(lambda: attack_file(core, path, AttackRequest(hmac)).traces)
    print(f"  ours           {own:12,.0f}\n  whole attack   {whole:12,.0f}")
    for analyser in (scalib, scared, chipwhisperer):
        try:
            theirs = rate(lambda each=analyser: each(np.load(path)["traces"], values))
        except ImportError as error:
            print(f"  {analyser.__name__:14} not timed: {error}")
        else:
            print(
                f"  {analyser.__name__:14} {theirs:12,.0f}  ours is {own / theirs:.1f} times that"
            )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for core, hmac, count in CASES:
            measure(core, hmac, count, Path(folder, f"{core}.npz"))
