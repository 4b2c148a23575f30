"""A comparison as people ask for it."""

from collections.abc import Sequence
from typing import Annotated, Self

from boards.tools.synthesis.targets import TARGETS
from host.comparing.figures import Figures
from host.comparing.question import Question
from host.comparing.running import compare
from host.results.context import RunContext
from host.results.entry import Entry
from host.results.form import Ask, Form, OutputBits
from host.studies.workloads import STANDARDS
from protocol.errors import InputError
from protocol.link import Link

_BITS = Ask("Bits", empty="512", only_if=("workload", ""), wanted="a number of bits")
_WORKLOAD = Ask(
    "Workload", empty="One message", choices=list(STANDARDS), file="Choose a list of calls"
)


class CompareForm(Form):
    command, title, first_part = "compare", "Compare", "comparison"
    tab = "Compare"

    workload: Annotated[str, _WORKLOAD] = ""
    bits: Annotated[int | None, _BITS] = None
    output_bits: OutputBits = None
    target: Annotated[str, Ask("Target", choices=list(TARGETS))] = "asic180"
    link: Annotated[Link, Ask("Link", choices=list(Link))] = Link.PORTS

    def measure(self, cores: Sequence[str], context: RunContext) -> None:
        workload = self.workload or None
        question = Question(
            self.bits, self.output_bits, workload, target=self.target, link=self.link
        )
        if complaints := compare(cores, question, context).complaints():
            raise InputError("\n".join(complaints))

    @classmethod
    def of(cls, entries: Sequence[Entry[Figures]]) -> Self:
        asked = entries[0].request
        workload = asked["file"] or asked["workload"] or ""
        return cls(
            workload, asked["bits"], asked["output_bits"], asked["target"], Link(asked["link"])
        )
