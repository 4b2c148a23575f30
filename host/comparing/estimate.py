"""How long a comparison will take."""

import re
from collections.abc import Mapping, Sequence

from boards.tools.synthesis.targets import find_target
from host.comparing.entrants import Entrant
from host.comparing.question import Question
from host.results.context import OnProgress
from host.synthesis.scopes import scope_design

# Roughly, from an empty cache: to verify any core, and to synthesise each bit of its signals.
_VERIFYING_S, _BIT_S = 4, 0.004
# For each bit too: the energy of one shape of call.
_SHAPE_S = 0.0001
# A user's core declares its signals once however often it uses them, so its block stands in.
_BITS_A_BLOCK_BIT = 8
# Placing and routing take this many times as long as mapping.
_SLOWER = {"routed": 4, "layout": 8, "vendor": 8}


def work_s(entrant: Entrant, question: Question, is_built: bool) -> float:
    """A first guess, from the signals in the core's Verilog."""
    spec = entrant.spec
    netlist = question.netlist(spec)
    design = scope_design(spec, netlist.scope, netlist.link or spec.default_link)
    tops = re.findall(r"(?:reg|wire) \[(\d+):0\]", "".join(design.files.values()))
    bits = sum(int(top) + 1 for top in tops)
    if spec.user:
        bits = max(bits, _BITS_A_BLOCK_BIT * spec.algorithm.block_bits)
    synthesis_s = 0 if is_built else _SLOWER.get(find_target(question.target).method, 1) * _BIT_S
    shapes = set().union(*entrant.tasks(question).values()) if question.has_energy else ()
    return _VERIFYING_S + bits * (synthesis_s + len(shapes) * _SHAPE_S)


def in_order(guesses_s: Mapping[str, float], workers: int) -> list[str]:
    """The longest start at once, or processors would idle at the end. But one worker starts with
    the shortest, and the others follow, so that most of the answer is known early.
    """
    longest = sorted(guesses_s, key=lambda each: -guesses_s[each])
    return [*longest[: workers - 1], *reversed(longest[workers - 1 :])]


class Estimate:
    """Tells the progress. The guesses are scaled by what the finished jobs took."""

    def __init__(self, guesses_s: Sequence[float], workers: int, progress: OnProgress):
        self.guesses_s, self.workers, self.progress = guesses_s, workers, progress
        self.spent_s: dict[int, float] = {}
        self._tell()

    def finish(self, index: int, spent_s: float, fastest: str | None) -> None:
        self.spent_s[index] = spent_s
        self._tell(f". Fastest so far: {fastest}" if fastest else "")

    def _tell(self, news: str = "") -> None:
        left = [guess for index, guess in enumerate(self.guesses_s) if index not in self.spent_s]
        if not left:
            return
        done = sum(self.guesses_s) - sum(left)
        # What the cache had takes no time, and says nothing of the rest.
        pace = max(sum(self.spent_s.values()) / done, 0.5) if self.spent_s else 1
        minutes = round(pace * max(sum(left) / self.workers, *left) / 60)
        wait = f"about {minutes} minutes" if minutes > 1 else "a minute or less"
        designs = f"{len(left)} designs" if len(left) > 1 else "1 design"
        self.progress(done / sum(self.guesses_s), f"{designs} to measure: {wait}{news}")
