"""The result of an attack, and its form in the store."""

from typing import Annotated, Literal

import msgspec

from host.attack.request import AttackRequest
from host.results.rows import as_json
from host.results.store import Json, Run

_Count = Annotated[int, msgspec.Meta(gt=0)]
_Number = Annotated[float, msgspec.Meta(ge=0, lt=1e30)]


class RankPoint(msgspec.Struct):
    """After so many `traces`: the right guess's rank, from 1, over all pieces of a state."""

    traces: _Count
    mean: _Number
    worst: _Count
    share_first: _Number


class AttackedState(msgspec.Struct):
    """value      : In hex, if it was recovered.
    snr        : For each sample. Unknown for a state whose inputs were never found.
    chance_snr : What chance alone can give with so few traces.
    ranks      : Unknown if the state was not recovered and no key was given.
    """

    name: str
    value: str | None = None
    snr: list[_Number] = []
    chance_snr: _Number = 0
    ranks: list[RankPoint] = []


class Recovery(msgspec.Struct, kw_only=True):
    """reference            : What finds the core or the file again.
    request              : Without its key. `has_users_key` says that the seed did not give it.
    recovered            : The states that were found reproduce the tags.
    traces               : Those at hand. The attack stops at `traces_to_disclosure`.
    forged               : The tag of `forged_message`, from those states. Both are in hex.
    pooled               : So many `samples` were averaged into each one of an `snr`.
    piece, guesses       : What is ranked, and among how many.
    """

    core: str
    reference: str
    algorithm: str
    source: Literal["simulated", "board", "simulated board", "file"]
    design_hash: str | None = None
    revision: str | None = None
    request: AttackRequest
    has_users_key: bool = False
    recovered: bool
    traces: _Count
    traces_to_disclosure: _Count | None
    forged_message: str | None = None
    forged: str | None = None
    samples: _Count
    pooled: _Count = 1
    max_snr: _Number
    piece: str
    guesses: _Count
    notes: list[str] = []
    states: Annotated[list[AttackedState], msgspec.Meta(min_length=1)]

    @property
    def title(self) -> str:
        return ", ".join([self.core, *self.options])

    @property
    def options(self) -> list[str]:
        """All that tells this attack from the core's others."""
        asked = self.request
        options = {
            "HMAC": asked.hmac,
            f"{asked.message_bytes} bytes": asked.message_bytes != AttackRequest.message_bytes,
            "no masks": not asked.masks,
            f"noise {asked.noise:g}": self.source == "simulated",
        }
        return [name for name, is_set in options.items() if is_set]

    @property
    def verdict(self) -> str:
        if not self.recovered:
            return f"Nothing was recovered from {self.traces} traces."
        states = " and ".join(each.name for each in self.states)
        return (
            f"Recovered from {self.traces_to_disclosure} traces: the {states} "
            f"state{'s' if len(self.states) > 1 else ''}, with which the tags are reproduced."
        )

    def findings(self) -> list[str]:
        """The verdict and what it rests on, a line each."""
        first = self.states[0]
        lines = [
            self.verdict,
            *(f"  {each.name}  {each.value}" for each in self.states if each.value),
        ]
        if self.forged:
            lines += [f"Forged tag: {self.forged}"]
        lines += [f"The largest SNR is {self.max_snr:g}. Chance gives up to {first.chance_snr:g}."]
        if first.ranks and not self.recovered:
            last = first.ranks[-1]
            lines += [f"A right {self.piece} has the mean rank {last.mean:g} of {self.guesses}."]
        return lines

    def to_json(self) -> Json:
        return as_json(self)

    def stored(self) -> Json:
        """Without what stands for the key of real traces, since stores and reports are shared."""
        states = [msgspec.structs.replace(each, value=None) for each in self.states]
        kept = msgspec.structs.replace(self, states=states, forged=None, forged_message=None)
        return kept.to_json()

    def keep(self, run: Run | None) -> None:
        if run:
            run.add("attack", {"core": self.reference}, [self.stored()])
