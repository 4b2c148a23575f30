"""`checker hash`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from host import Checker, InputError, Link, Measurement, Message, Simulation
from host.cli.options import (
    BitsOption,
    BytesOption,
    CoreArgument,
    ForceOption,
    HexOption,
    JsonOption,
    LinkOption,
    OutputBitsOption,
    PortOption,
    SeedOption,
    StallsOption,
    TextOption,
    TraceOption,
    length_bits,
    waveform_file,
)
from host.cli.output import print_json, progress_bar
from host.verify.repeat import parse_message_word


def hash_message(
    core: CoreArgument,
    file: Annotated[Path | None, Argument(help="The message; - for standard input.")] = None,
    text: TextOption = None,
    hex_digits: HexOption = None,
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
