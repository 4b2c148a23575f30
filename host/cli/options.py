"""Arguments and options that several subcommands share."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from protocol.errors import InputError
from protocol.link import Link

Command = Callable[..., None]

CORE_HELP = "ALGORITHM, ALGORITHM:ARCHITECTURE or the path of a core.toml. * stands for any text."

CoreArgument = Annotated[str, Argument(metavar="CORE", help=CORE_HELP)]
CoresArgument = Annotated[list[str], Argument(metavar="CORE...", help=CORE_HELP)]
SomeCoresArgument = Annotated[list[str] | None, Argument(metavar="[CORE...]", help=CORE_HELP)]
PortOption = Annotated[str, Option(help="sim, a serial device, usb:NAME/N or an ftdi:// URL.")]
LinkOption = Annotated[
    Link | None,
    Option(
        case_sensitive=False,
        help="By default classic, or on a board the one that is loaded. ports: the core alone.",
    ),
]
OutputBitsOption = Annotated[
    int | None, Option(min=1, help="Bits to ask of an extendable output, such as SHAKE's.")
]
TextOption = Annotated[str | None, Option(help="The message as text.")]
HexOption = Annotated[str | None, Option("--hex", help="The message in hex.")]
BitsOption = Annotated[int | None, Option(help="Use only this many bits of the message.")]
BytesOption = Annotated[int | None, Option("--bytes", help="The same as --bits, in bytes.")]
LengthsInBytesOption = Annotated[
    str | None, Option("--bytes", metavar="LENGTHS", help="The same as --bits, in bytes.")
]
JsonOption = Annotated[bool, Option("--json", help="Print only JSON.")]
TraceOption = Annotated[
    Path | None, Option(metavar="FILE", help="Write the core's signals as a VCD waveform.")
]
ForceOption = Annotated[
    bool, Option("--force", help="Replace a file that `checker` did not write.")
]
StallsOption = Annotated[
    float,
    Option(min=0, max=1, help="In simulation, pause USB, or the ports, at this share of words."),
]
SeedOption = Annotated[
    int,
    Option(min=0, max=2**31 - 1, help="In simulation, seeds pauses and initial register values."),
]
JobsOption = Annotated[
    int | None, Option(min=1, max=1024, help="Workers at once; by default one a processor.")
]
SchedulerOption = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask cluster.")]
TimeLimitOption = Annotated[
    float, Option(metavar="SECONDS", help="Processor time for each run of a tool.")
]


def with_parameters(command: Command, parameters: Sequence[Parameter]) -> Command:
    """Have Typer see these in place of a wrapper's own. It reads them in both places."""
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def require_apart(output: Path, inputs: Sequence[Path]) -> None:
    """Not even `--force` lets a command write over what it reads."""
    if output.is_file() and any(each.exists() and output.samefile(each) for each in inputs):
        raise InputError(f"{output} is an input of this command. Choose another name.")


def waveform_file(
    trace: Path | None, force: bool, inputs: Sequence[Path]
) -> AbstractContextManager[Path | None]:
    """Around the run that writes `--trace`: gives the path to write to meanwhile."""
    if trace is None:
        return nullcontext()
    from boards.tools.own_files import whole_waveform

    require_apart(trace, inputs)
    return whole_waveform(trace, replace=force)


def length_bits(bits: int | None, size: int | None) -> int | None:
    """What `--bits` or `--bytes` says."""
    _refuse_both(bits, size)
    return bits if size is None else 8 * size


def lengths_bits(bits: str | None, sizes: str | None, default_bits: str) -> list[int]:
    """The same for lists of lengths."""
    from host.results.lengths import parse_lengths

    _refuse_both(bits, sizes)
    if sizes is not None:
        return parse_lengths(sizes, unit_bits=8)
    return parse_lengths(default_bits if bits is None else bits)


def _refuse_both(bits: object, size: object) -> None:
    if bits is not None and size is not None:
        raise InputError("Give the length in one way: with --bits or with --bytes.")
