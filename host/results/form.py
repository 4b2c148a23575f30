"""A measurement's request as people type it. The window builds its form from the fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Self, get_type_hints

import msgspec

from host.results.context import RunContext
from host.results.entry import Entry, Part, Selection
from protocol.errors import InputError

# By field: the text of a box, or whether it is ticked.
Typed = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Ask:
    """How a field is asked for: `Annotated[int, Ask("Traces")]`. A `bool` is a tick.

    empty   : What the box shows while nothing is typed.
    choices : A list to choose from. With `empty` or `file`, other text may be typed too.
    remarks : What to say under the box, for each choice.
    file    : The title of a dialog that chooses a file for it.
    only_if : Another field, and the value without which this one has no meaning.
    wanted  : What a wrong value is said not to be.
    """

    caption: str
    tip: str = ""
    empty: str = ""
    choices: Sequence[str] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    file: str = ""
    only_if: tuple[str, str] | None = None
    wanted: str = "a number"


Lengths = Annotated[str, Ask("Bits", "A list, or a range like 0-4096:64")]
OutputBits = Annotated[
    int | None,
    Ask(
        "Output bits",
        "Bits to ask of an extendable output, such as SHAKE's",
        "default",
        wanted="a number of bits",
    ),
]
OWN_LINK = "As chosen at the top"


class Form(msgspec.Struct):
    """Each field has a default and an `Ask`, and the name of the option of `command` that it gives.

    first_part : How the name of the table or figure to show first begins.
    argument   : A field that the command takes before the cores, which are then optional.
    one_core   : The command takes one core, and so is repeated.
    on_a_board : It runs on the chosen board. Otherwise it needs only the cores' sources.
    tab        : Each tab runs one job at a time, so long work has a tab of its own.
    """

    command: ClassVar[str]
    title: ClassVar[str]
    first_part: ClassVar[str]
    hint: ClassVar[str] = ""
    argument: ClassVar[str] = ""
    one_core: ClassVar[bool] = False
    on_a_board: ClassVar[bool] = False
    tab: ClassVar[str] = "Measure"

    def measure(self, cores: Sequence[str], context: RunContext) -> str | None:
        """Store each result in the context's run. A sentence that is returned is shown."""
        raise NotImplementedError

    @classmethod
    def of(cls, entries: Sequence[Entry[Any]]) -> Self:
        """The request that gave these results of one run."""
        raise NotImplementedError

    def usable(self, cores: Sequence[str]) -> Sequence[str]:
        """The ticks are shared with other forms, so a core that is of no use is no mistake."""
        return cores

    @classmethod
    def details(cls, selection: Selection) -> Iterable[Part]:
        """What the window shows of one run beyond its report."""
        return ()

    @property
    def report_clock(self) -> str | None:
        return None

    @classmethod
    def asks(cls) -> dict[str, Ask]:
        hints = get_type_hints(cls, include_extras=True)
        return {name: hints[name].__metadata__[-1] for name in cls.__struct_fields__}

    @classmethod
    def read(cls, typed: Typed) -> Self:
        """A number that is left empty has its default."""
        values, hints = {}, get_type_hints(cls)
        for name, ask in cls.asks().items():
            value = typed.get(name, "")
            if value != "" or hints[name] is str:
                try:
                    values[name] = msgspec.convert(value, hints[name], strict=False)
                except msgspec.ValidationError:
                    raise InputError(f"{value[:40]!r} is not {ask.wanted}.") from None
        return cls(**values)

    def typed(self) -> dict[str, Any]:
        def as_typed(value: object) -> bool | str:
            if isinstance(value, bool):
                return value
            return "" if value is None else str(value)

        return {name: as_typed(value) for name, value in msgspec.structs.asdict(self).items()}
