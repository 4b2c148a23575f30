"""`checker monitor`."""

from contextlib import closing
from typing import Annotated, Any

from msgspec import Struct
from typer import Exit, Option

from boards.benches.link import DEFAULT_PATIENCE_CYCLES, MAX_CYCLES, LinkBench
from boards.cores import find_core
from boards.simulation.board import Simulation
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.model import model_digest
from host import BoardError, InputError, Link, Message, WrongDigestError
from host.cli.options import (
    BitsOption,
    BytesOption,
    CoreArgument,
    ForceOption,
    HexOption,
    JsonOption,
    LinkOption,
    OutputBitsOption,
    SeedOption,
    TextOption,
    TraceOption,
    length_bits,
    waveform_file,
)
from host.cli.output import print_json, print_table
from host.verify.diagnosis import Mismatch
from host.verify.known_answers import sample_message
from host.verify.monitor import Transfer, Violation, transfers, violations
from host.verify.repeat import Circumstances

SHOWN_VIOLATIONS = 5


class WatchedMessage(Struct, kw_only=True):
    """`status` is the exit status that it earns, and `words` are listed only with `--log`."""

    message_bits: int
    message: str
    status: int = 0
    violations: list[Violation]
    remark: str | None = None
    first_difference: dict[str, Any] | None = None
    words: list[Transfer] | None


def monitor(
    core: CoreArgument,
    text: TextOption = None,
    hex_digits: HexOption = None,
    bits: BitsOption = None,
    size: BytesOption = None,
    output_bits: OutputBitsOption = None,
    log: Annotated[bool, Option("--log", help="List every word on the link.")] = False,
    stalls: Annotated[
        float,
        Option(min=0, max=1, help="Pause, with the clock running, before this share of words."),
    ] = 0,
    seed: SeedOption = 0,
    patience: Annotated[
        int, Option(min=1, max=MAX_CYCLES // 2, help="Cycles without an ack that count as a hang.")
    ] = DEFAULT_PATIENCE_CYCLES,
    trace: TraceOption = None,
    force: ForceOption = False,
    link: LinkOption = None,
    json: JsonOption = False,
) -> None:
    """Watch a core's handshakes cycle by cycle, and name what breaks the rules.

    Without a message it tries a few lengths around the ends of blocks.
    """
    spec = find_core(core)
    messages = _messages(spec, text, hex_digits, length_bits(bits, size), output_bits)
    if trace and trace.suffix.lower() != ".vcd":
        raise InputError(f"Name a .vcd file for the waveform, not {trace}.")
    # It watches a user's own ports on every link, so `ports` is no further choice.
    link = spec.default_link if link in (None, Link.PORTS) else link
    reports = []
    with waveform_file(trace, force, []) as traced:
        bench = LinkBench(spec, link, seed, traced, stalls_core=True)
        with closing(bench.model):
            for message in messages:
                reports.append(_watch(bench, message, stalls, seed, patience, log))
                if reports[-1].status:
                    break

    if json:
        print_json({"core": spec.name, "link": bench.link, "seed": seed, "messages": reports})
    else:
        for report in reports:
            _print_report(report)
    raise Exit(reports[-1].status)


def _messages(
    spec: CoreSpec,
    text: str | None,
    hex_digits: str | None,
    bits: int | None,
    output_bits: int | None,
) -> list[Message]:
    if text is not None and hex_digits is not None:
        raise InputError("Give the message in one way: with --text or with --hex.")
    if text is not None:
        return [Message.of(text.encode(errors="surrogateescape"), bits).with_output(output_bits)]
    if hex_digits is not None:
        return [Message.from_hex(hex_digits, bits).with_output(output_bits)]
    if bits is not None:
        raise InputError("--bits needs a message: give --text or --hex.")
    block_bits, output_block_bits = spec.algorithm.block_bits, spec.algorithm.output_block_bits
    lengths = sorted({0, 24, block_bits - 8, block_bits, 3 * block_bits + 8})
    messages = [sample_message(length).with_output(output_bits) for length in lengths]
    if output_block_bits and not output_bits:
        messages.append(sample_message(block_bits).with_output(2 * output_block_bits + 8))
    # If the core can take none of them, the first says why.
    return [each for each in messages if not spec.refusal(each)] or messages


def _watch(
    bench: LinkBench, message: Message, stalls: float, seed: int, patience: int, log: bool
) -> WatchedMessage:
    spec = bench.spec
    recording = bench.run(message, stalls, patience)
    report = WatchedMessage(
        message_bits=message.bits,
        message=message.to_bytes().hex(),
        violations=violations(spec, bench.link, recording),
        words=list(transfers(recording)) if log else None,
    )
    if report.violations:
        report.status = BoardError.exit_status
        if spec.is_converted:
            from host.verify.conversion import whose_fault

            report.remark = whose_fault(spec, bench.link, message)
        return report
    expected = model_digest(spec.algorithm, message)
    digest = spec.framing.for_message(message).digest(recording.reply)
    if digest != expected:
        seen = Circumstances(Simulation(stall_chance=stalls, seed=seed))
        mismatch = Mismatch(spec, bench.link, message, expected, digest, seen=seen)
        report.status = WrongDigestError.exit_status
        if mismatch.first_difference:
            report.first_difference = mismatch.first_difference.to_json()
        lines = [f"  The digest is {digest.hex()},", f"  and should be {expected.hex()}."]
        report.remark = "\n".join([*lines, *mismatch.hints()])
    return report


def _print_report(report: WatchedMessage) -> None:
    verdict = "failed" if report.status else "no violation, and the digest is right"
    print(f"{report.message_bits}-bit message: {verdict}.")
    if report.words:
        rows = [
            [it.cycle, it.kind, it.number, _data(it), it.waited, it.busy] for it in report.words
        ]
        print_table(["Cycle", "Request", "Word", "Data", "Waited", "Busy"], rows)
    for violation in report.violations[:SHOWN_VIOLATIONS]:
        print(f"  Cycle {violation.cycle}: {violation.problem}")
    if len(report.violations) > SHOWN_VIOLATIONS:
        print(f"  {len(report.violations) - SHOWN_VIOLATIONS} more follow; --json lists all.")
    if report.remark:
        print(report.remark)


def _data(transfer: Transfer) -> str:
    return f"{transfer.word:04x} eom" if transfer.eom else f"{transfer.word:04x}"
