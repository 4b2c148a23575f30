"""`checker list`."""

from typing import Annotated

from msgspec import Struct
from typer import Argument

from boards.cores import matches
from crypto_fpga.architecture import Architecture
from crypto_fpga.catalog import algorithms, architectures, find_algorithm
from crypto_fpga.hash_function import HashFunction
from host.cli.options import JsonOption
from host.cli.output import print_json, print_table
from protocol.errors import InputError

_DECLARED = "Cycles are as declared, without input and output; `checker latency` measures them."


class ListedArchitecture(Struct):
    name: str
    summary: str
    cycles_per_block: int | None
    back_to_back: int | None
    final_cycles: int | None
    streams: int


class ListedAlgorithm(Struct):
    """Its cycles are those of its first architecture, the basic one."""

    algorithm: str
    family: str
    version: str
    block_bits: int
    digest_bits: int
    output_block_bits: int | None
    takes: list[str]
    cycles_per_block: int | None
    final_cycles: int | None
    architectures: list[str]
    details: list[ListedArchitecture]


def list_cores(
    algorithm: Annotated[
        str | None, Argument(help="Describe this one's architectures; or a pattern like *:best.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """List the algorithms and their architectures."""
    names, colon, built = (algorithm or "*").partition(":")
    if "*" in names:
        chosen = [each for name, each in algorithms().items() if matches(names, name)]
    else:
        chosen = [find_algorithm(names)]
    entries = [_listed(each, built if colon else "*") for each in chosen]
    if colon:
        entries = [each for each in entries if each.details]
    if not entries:
        raise InputError(f"No core matches {algorithm!r}. `checker list` shows them all.")
    if json:
        print_json(entries)
    elif colon or "*" not in names:
        for entry in entries:
            _print_architectures(entry, _DECLARED if entry is entries[-1] else " ")
    else:
        _print_algorithms(entries)


def _listed(algorithm: HashFunction, pattern: str) -> ListedAlgorithm:
    """With the architectures whose names match."""
    every = [_details(each) for each in architectures(algorithm)]
    details = [each for each in every if matches(pattern, each.name)]
    return ListedAlgorithm(
        algorithm=algorithm.name,
        family=algorithm.family,
        version=algorithm.version,
        block_bits=algorithm.block_bits,
        digest_bits=algorithm.digest_bits,
        output_block_bits=algorithm.output_block_bits,
        takes=list(algorithm.takes),
        cycles_per_block=every[0].cycles_per_block if every else None,
        final_cycles=every[0].final_cycles if every else None,
        architectures=[each.name for each in details],
        details=details,
    )


def _details(architecture: Architecture) -> ListedArchitecture:
    cycles = architecture.cycles
    return ListedArchitecture(
        name=architecture.name,
        summary=architecture.summary,
        cycles_per_block=cycles.per_block if cycles else None,
        back_to_back=cycles.per_block - cycles.overlap if cycles else None,
        final_cycles=cycles.final if cycles else None,
        streams=architecture.streams,
    )


def _print_architectures(entry: ListedAlgorithm, note: str) -> None:
    headings = ["Architecture", "Cycles a block", "Back to back", "Final", "Messages", "Design"]
    rows = [
        [it.name, it.cycles_per_block, it.back_to_back, it.final_cycles, it.streams, it.summary]
        for it in entry.details
    ]
    print_table(headings, rows, f"{entry.algorithm}: {entry.version}", note)


def _print_algorithms(entries: list[ListedAlgorithm]) -> None:
    def digest(entry: ListedAlgorithm) -> str:
        return f"{entry.digest_bits}+" if entry.output_block_bits else str(entry.digest_bits)

    headings = ["Algorithm", "Block", "Digest", "Cycles a block", "Final", "Version"]
    rows = [
        [it.algorithm, it.block_bits, digest(it), it.cycles_per_block, it.final_cycles, it.version]
        for it in entries
    ]
    note = (
        f"{_DECLARED}\nA + marks an output that extends to any length: see `--output-bits`.\n"
        "`checker list NAME` shows the architectures."
    )
    print_table(headings, rows, note=note)
