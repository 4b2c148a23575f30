"""`checker list` and `checker hash`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from boards.cores import matches
from crypto_fpga.architecture import Architecture
from crypto_fpga.catalog import algorithms, architectures, find_algorithm
from crypto_fpga.hash_function import HashFunction
from host import Checker, InputError, Link, Measurement, Message, Simulation
from host.cli.options import (
    BitsOption,
    BytesOption,
    CoreArgument,
    ForceOption,
    JsonOption,
    LinkOption,
    OutputBitsOption,
    PortOption,
    SeedOption,
    StallsOption,
    TraceOption,
    length_bits,
    waveform_file,
)
from host.cli.output import print_json, print_table, progress_bar
from host.verify.repeat import parse_message_word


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
    entries = [_entry(each) for each in chosen]
    for entry in entries if colon else ():
        entry["details"] = [each for each in entry["details"] if matches(built, each["name"])]
        entry["architectures"] = [each["name"] for each in entry["details"]]
    entries = [each for each in entries if each["details"] or not colon]
    if not entries:
        raise InputError(f"No core matches {algorithm!r}. `checker list` shows them all.")
    note = "Cycles are as declared, without input and output; `checker latency` measures them."
    if json:
        print_json(entries)
    elif colon or "*" not in names:
        headings = ["Architecture", "Cycles a block", "Back to back", "Final", "Messages", "Design"]
        keys = ["name", "cycles_per_block", "back_to_back", "final_cycles", "streams", "summary"]
        for entry in entries:
            rows = [[detail[key] for key in keys] for detail in entry["details"]]
            title = f"{entry['algorithm']}: {entry['version']}"
            print_table(headings, rows, title, note if entry is entries[-1] else " ")
    else:
        headings = ["Algorithm", "Block", "Digest", "Cycles a block", "Final", "Version"]
        keys = ["algorithm", "block_bits", "digest_bits", "cycles_per_block", "final_cycles"]
        rows = [[entry[key] for key in (*keys, "version")] for entry in entries]
        for row, entry in zip(rows, entries):
            if entry["output_block_bits"]:
                row[2] = f"{entry['digest_bits']}+"
        note += "\nA + marks an output that extends to any length: see `--output-bits`."
        print_table(headings, rows, note=f"{note}\n`checker list NAME` shows the architectures.")


def hash_message(
    core: CoreArgument,
    file: Annotated[Path | None, Argument(help="The message; - for standard input.")] = None,
    text: Annotated[str | None, Option(help="The message as text.")] = None,
    hex_digits: Annotated[str | None, Option("--hex", help="The message in hex.")] = None,
    bits: BitsOption = None,
    size: BytesOption = None,
    output_bits: OutputBitsOption = None,
    expect: Annotated[
        str | None, Option(metavar="HEX", help="Check against this digest, not the model's.")
    ] = None,
    after: Annotated[
        list[str] | None,
        Option(
            metavar="HEX[:BITS[:OUTPUT_BITS]]", help="Hash this message first. May be repeated."
        ),
    ] = None,
    trace: TraceOption = None,
    force: ForceOption = False,
    stalls: StallsOption = 0,
    seed: SeedOption = 0,
    port: PortOption = "sim",
    link: LinkOption = None,
    json: JsonOption = False,
) -> None:
    """Hash one message, check the digest and show the cycles."""
    message = _message(file, text, hex_digits, length_bits(bits, size))
    earlier = [parse_message_word(word) for word in after or []]
    expected = None if expect is None else Message.from_hex(expect).to_bytes()
    with (
        waveform_file(trace, force, [file] if file else []) as traced,
        progress_bar(core, max(message.bits // 8, 1)) as show,
        Checker(core, port, link, Simulation(traced, stall_chance=stalls, seed=seed)) as checker,
    ):
        sent = 0

        def on_sent(size: int) -> None:
            nonlocal sent
            sent += size
            show(sent)

        measurement = checker.hash(
            message, on_sent=on_sent, output_bits=output_bits, after=earlier, expected=expected
        )
    if json:
        print_json(measurement.to_json())
    else:
        print(_describe(measurement, "the model" if expect is None else "--expect"))


def _entry(algorithm: HashFunction) -> dict[str, Any]:
    details = [_details(each) for each in architectures(algorithm)]
    basic = details[0] if details else {}
    return {
        "algorithm": algorithm.name,
        "family": algorithm.family,
        "version": algorithm.version,
        "block_bits": algorithm.block_bits,
        "digest_bits": algorithm.digest_bits,
        "output_block_bits": algorithm.output_block_bits,
        "takes": list(algorithm.takes),
        "cycles_per_block": basic.get("cycles_per_block"),
        "final_cycles": basic.get("final_cycles"),
        "architectures": [each["name"] for each in details],
        "details": details,
    }


def _details(architecture: Architecture) -> dict[str, Any]:
    cycles = architecture.cycles
    return {
        "name": architecture.name,
        "summary": architecture.summary,
        "cycles_per_block": cycles and cycles.per_block,
        "back_to_back": cycles and cycles.per_block - cycles.overlap,
        "final_cycles": cycles and cycles.final,
        "streams": architecture.streams,
    }


def _message(
    file: Path | None, text: str | None, hex_digits: str | None, bits: int | None
) -> Message:
    if [file, text, hex_digits].count(None) != 2:
        raise InputError("Give the message in one way: as a FILE, with --text or with --hex.")
    if text is not None:
        return Message.of(os.fsencode(text), bits)
    if hex_digits is not None:
        return Message.from_hex(hex_digits, bits)
    assert file is not None
    if str(file) == "-":
        return Message.from_stream(sys.stdin.buffer.read, bits)
    return Message.from_file(file, bits)


def _describe(measurement: Measurement, reference: str) -> str:
    setup, cycles = measurement.setup, measurement.cycles
    core = f"{cycles.core} core"
    if cycles.core is None:
        core = f"core unknown ({cycles.not_moving_words} are not transfers)"
    way = "at its own ports" if setup.link is Link.PORTS else f"{setup.link} link"
    return "\n".join(
        [
            f"Digest   {measurement.digest.hex()} (agrees with {reference})",
            f"Message  {measurement.message_bits} bits, {measurement.padded_bits} padded",
            f"Cycles   {cycles.total} total: {cycles.input} input, {core}, {cycles.output} output",
            f"Core     {setup.core}, design {setup.design_hash}, {way}",
            f"Source   {'simulated' if setup.source == 'simulated' else f'board {setup.board}'}",
        ]
    )
