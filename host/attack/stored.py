"""Attacks as a kind of measurement."""

from collections.abc import Hashable, Sequence

from host.attack import parts
from host.attack.form import AttackForm
from host.attack.request import AttackRequest
from host.attack.result import Recovery
from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from host.results.kind import Kind, Options, if_not
from host.results.names import DesignId
from host.results.store import Json


class AttackKind(Kind[Recovery]):
    name = "attack"
    result = Recovery
    form = AttackForm
    compared = ("design_hash", "recovered", "traces", "traces_to_disclosure", "samples")
    worse = {"recovered": if_not(False)}
    unsaved = ("notes",)

    def design(self, reference: str, result: Recovery) -> DesignId:
        return DesignId.of_traces(reference, result, self.name)

    def place(self, entry: Entry[Recovery]) -> Hashable:
        return entry.design.view

    def replaces(self, later: Recovery, earlier: Recovery) -> bool:
        """A failure does not undo a recovery, nor a failure with more traces.

        A file may have been written anew, so the same attack on it stands for the earlier one.
        """
        is_same = (later.algorithm, later.request) == (earlier.algorithm, earlier.request)
        if later.recovered or (is_same and later.source == "file"):
            return True
        return not earlier.recovered and later.traces >= earlier.traces

    def title(self, entry: Entry[Recovery]) -> str:
        return ", ".join(["key recovery", *entry.result.options])

    def can_be_repeated(self, result: Recovery) -> bool:
        """A capture needs its scope, and would give other noise. A user's key is not stored."""
        return result.source in ("simulated", "file") and not result.has_users_key

    def repeat(self, entries: Sequence[Entry[Recovery]], context: RunContext) -> list[Json]:
        # Imported here, since they bring NumPy.
        from host.attack.recovering import attack, attack_file

        def again(reference: str, earlier: Recovery) -> Recovery:
            asked = earlier.request
            if earlier.source == "simulated":
                return attack(reference, asked, on_progress=context.progress)
            return attack_file(
                earlier.algorithm, reference, AttackRequest(asked.hmac, asked.traces)
            )

        return [again(each.request["core"], each.result).stored() for each in entries]

    def saved(self, stored: Json) -> Json:
        states = [{"name": each["name"]} for each in stored["states"]]
        return super().saved(stored) | {"states": states, "reference": ""}

    def parts(self, selection: Selection, options: Options) -> list[Part]:
        attacks = [parts.renamed(each.result, each.name.label) for each in selection.of(Recovery)]
        return [parts.table(attacks), parts.chart(attacks)]


ATTACK = AttackKind()
