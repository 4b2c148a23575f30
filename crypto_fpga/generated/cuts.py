"""Cutting a graph of `Word`s into pipeline stages of about equal delay."""

from collections.abc import Callable, Sequence
from functools import cache

from crypto_fpga.word import Word, in_order


def estimated_delay(word: Word) -> float:
    """Roughly, in four-input LUTs with their routing. Three two-input gates share a LUT."""
    has_constant = any(operand.value is not None for operand in word.operands)
    match word.op:
        case "xor" | "and" | "or":
            return 0 if has_constant else 0.45
        case "mux":
            return 0.7
        case "add" | "sub":
            return 1.2 + word.width / 32
        case "eq" | "lt":
            return 1 + word.operands[0].width / 32
        case "mul":
            return 2 + word.width / 4
        case "lookup":
            return max(word.operands[0].width - 3, 1)
    return 0


def cut(roots: Sequence[Word], stages: int, delay: Callable[[Word], Word]) -> list[Word]:
    """The same functions as `roots`, with `stages - 1` registers on every path from an input.

    `delay` makes a register.
    """
    nodes = list(in_order(roots))
    stage_of = _balance(nodes, stages)
    rebuilt: dict[Word, Word] = {}

    @cache
    def at_stage(word: Word, stage: int) -> Word:
        """`word` as `stage` sees it: behind a register for each stage since its own."""
        if word.value is not None or stage == stage_of[word]:
            return rebuilt[word]
        return delay(at_stage(word, stage - 1))

    for word in nodes:
        rebuilt[word] = word.with_operands([at_stage(w, stage_of[word]) for w in word.operands])
    return [at_stage(root, stages - 1) for root in roots]


def settle(roots: Sequence[Word], stages: int, delay: Callable[[Word], Word]) -> list[Word]:
    """The same functions as `roots`, once the inputs have stood still for `stages` cycles.

    So a word needs one register however many stages on it is used, and an input needs none.
    """
    nodes = list(in_order(roots))
    stage_of = _balance(nodes, stages)
    rebuilt: dict[Word, Word] = {}
    is_wiring: dict[Word, bool] = {}
    held = cache(lambda word: delay(rebuilt[word]))
    for word in nodes:
        is_wiring[word] = not estimated_delay(word) and all(map(is_wiring.get, word.operands))
        rebuilt[word] = word.with_operands(
            [
                rebuilt[each] if is_wiring[each] or stage_of[each] == stage_of[word] else held(each)
                for each in word.operands
            ]
        )
    return [rebuilt[root] for root in roots]


def _balance(nodes: Sequence[Word], stages: int) -> dict[Word, int]:
    """Each node's stage at the shortest period that fits into `stages`, found by halves."""
    too_short, enough = 0.0, sum(map(estimated_delay, nodes))
    while enough - too_short > 0.05:
        period = (too_short + enough) / 2
        if max(_place(nodes, period).values()) < stages:
            enough = period
        else:
            too_short = period
    return _place(nodes, enough)


def _place(nodes: Sequence[Word], period: float) -> dict[Word, int]:
    """The earliest stage of each node, if no stage may take longer than `period`."""
    ready: dict[Word, tuple[int, float]] = {}
    for word in nodes:
        stage, time = max((ready[operand] for operand in word.operands), default=(0, 0.0))
        own = estimated_delay(word)
        overruns = own > 0 and time > 0 and time + own > period
        ready[word] = (stage + 1, own) if overruns else (stage, time + own)
    return {word: stage for word, (stage, _) in ready.items()}
