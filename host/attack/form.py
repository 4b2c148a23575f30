"""An attack as people ask for it."""

from collections.abc import Sequence
from typing import Annotated, Self

from host.attack.request import DEFAULT_NOISE, AttackRequest
from host.attack.result import Recovery
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.form import Ask, Form
from protocol.errors import InputError

_TRACES = Ask("Traces", "At most: it stops at disclosure", "default", wanted="a number of traces")
_NOISE = Ask("Noise", "Its deviation, in bits", wanted="a deviation in bits, like 4")


class AttackForm(Form):
    command, title, first_part = "attack", "Key recovery", "attacks"
    hint = "Correlation power analysis of simulated traces: how many of them disclose the key?"
    one_core = True

    traces: Annotated[int | None, _TRACES] = None
    noise: Annotated[float, _NOISE] = DEFAULT_NOISE
    hmac: Annotated[bool, Ask("HMAC, as for all but a keyed function")] = True
    no_masks: Annotated[bool, Ask("Turn the masks off")] = False

    def measure(self, cores: Sequence[str], context: RunContext) -> str | None:
        # Imported here, since it brings NumPy.
        from host.attack.recovering import attack

        request = AttackRequest(self.hmac, self.traces, noise=self.noise, masks=not self.no_masks)
        for core in cores:
            context.progress(None, f"Attacking {core}")
            found = attack(core, request, on_progress=context.progress)
            found.keep(context.run)
        return found.verdict if len(cores) == 1 else None

    @classmethod
    def of(cls, entries: Sequence[Entry[Recovery]]) -> Self:
        if entries[0].result.source != "simulated":
            raise InputError("That run attacked captured traces, for which no tab has a form.")
        asked = entries[0].result.request
        return cls(asked.traces, noise=asked.noise, hmac=asked.hmac, no_masks=not asked.masks)
