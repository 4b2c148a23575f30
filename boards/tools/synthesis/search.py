"""Spending more runs on one design, to find better settings than the defaults."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from boards.tools.synthesis.job import Outcome, Settings
from boards.tools.synthesis.target import SynthesisTarget

Run = Callable[[Sequence[Settings]], list[Outcome]]

# Tillich et al. count a run as a success if it misses its target by no more than 50 ps.
SLACK_NS = 0.05
# Their search starts at this multiple of the first run's delay, and moves by this share of it.
FIRST_TARGET, FIRST_STEP = 1.6, 0.2
# Clocks to ask of an FPGA's tools, as multiples of the best Fmax so far.
CLOCK_FACTORS = (1.0, 1.1)


def search(target: SynthesisTarget, settings: Settings, effort: int, run: Run) -> list[Outcome]:
    """Up to `effort` outcomes, the first of them with `settings` as they are."""
    (first,) = run([settings])
    if effort == 1 or first.fmax_mhz is None:
        return [first]
    if first.area_ge is not None:
        return _search_delays(target, first, effort, run)
    return _search_options(target, first, effort, run)


def best(outcomes: Sequence[Outcome]) -> Outcome:
    """The outcome with the highest Fmax for its area; the first if none has an Fmax."""
    return max(outcomes, key=lambda each: (each.fmax_mhz or 0) / (each.area or 1))


def meets_clock(outcome: Outcome) -> bool:
    asked_mhz, fmax_mhz = outcome.settings.clock_mhz, outcome.fmax_mhz
    return fmax_mhz is not None and (
        asked_mhz is None or 1000 / fmax_mhz <= 1000 / asked_mhz + SLACK_NS
    )


def _search_options(
    target: SynthesisTarget, first: Outcome, effort: int, run: Run
) -> list[Outcome]:
    """After ATHENa: tool options, then target clocks, then seeds, each from the best so far."""
    outcomes = [first]
    share = -(-(effort - 1) // 3)
    others = target.other_strategies(first.settings.strategy)
    outcomes += run([replace(first.settings, strategy=name) for name in others[:share]])

    leader = best(outcomes)
    assert leader.fmax_mhz is not None
    clocks = [round(leader.fmax_mhz * factor, 1) for factor in CLOCK_FACTORS]
    clocks = clocks[: min(share, effort - len(outcomes))]
    outcomes += run([replace(leader.settings, clock_mhz=clock) for clock in clocks])

    settings = best(outcomes).settings
    if settings.seed is not None:
        seeds = range(settings.seed + 1, settings.seed + 1 + effort - len(outcomes))
        outcomes += run([replace(settings, seed=seed) for seed in seeds])
    return outcomes


def _search_delays(target: SynthesisTarget, first: Outcome, effort: int, run: Run) -> list[Outcome]:
    """After Tillich et al.: tighten the delay target after a success, relax it after a failure.

    A run that is out of time is a failure too. Before the target is relaxed, each kind of adder
    gets one chance to meet it.
    """
    assert first.fmax_mhz is not None
    outcomes = [first]
    target_ns, step_ns = (share * 1000 / first.fmax_mhz for share in (FIRST_TARGET, FIRST_STEP))
    settings = first.settings
    untried = target.other_strategies(settings.strategy)
    bracketed = False
    while len(outcomes) < effort and step_ns > SLACK_NS / 10:
        settings = replace(settings, clock_mhz=round(1000 / target_ns, 2))
        outcomes += run([settings])
        if meets_clock(outcomes[-1]):
            step_ns = step_ns / 2 if bracketed else min(step_ns, target_ns / 2)
            target_ns -= step_ns
        elif untried:
            settings = replace(settings, strategy=untried.pop(0))
        else:
            fastest = max(outcomes, key=lambda each: each.fmax_mhz or 0)
            settings, bracketed = fastest.settings, True
            step_ns /= 2
            target_ns += step_ns
    return outcomes
