"""Checking a recording against the rules of each handshake, and listing its words."""

from collections.abc import Iterator

from msgspec import Struct

from boards.benches.link import FIRST_CYCLE, LinkRecording
from crypto_fpga.catalog import CoreSpec
from protocol.link import Link


class Violation(Struct):
    """`cycle` counts from the first load, as in the control FPGA's fault reports."""

    cycle: int
    problem: str


class Transfer(Struct):
    """A word on the link.

    cycle  : That of its `ack`.
    waited : Cycles for which its request stood, that one included.
    busy   : Cycles with `busy` high since the word before.
    """

    cycle: int
    kind: str
    number: int
    word: int
    eom: bool
    waited: int
    busy: int


def violations(spec: CoreSpec, link: Link, recording: LinkRecording) -> list[Violation]:
    """In the order in which they happened. The later ones often follow from the first."""
    found = list(_on_link(link, recording))
    if spec.user:
        # Until the reset has taken hold, a core's outputs mean nothing.
        ports = recording.ports[-FIRST_CYCLE - 1 :]
        found += [Violation(*each) for each in spec.user.broken_rules(recording.message, ports)]
    if recording.fault:
        found.append(Violation(FIRST_CYCLE + len(recording.link), recording.fault))
    return sorted(found, key=lambda violation: violation.cycle)


def transfers(recording: LinkRecording) -> Iterator[Transfer]:
    counts = {"load": 0, "fetch": 0}
    waited = busy = 0
    for cycle, wires in enumerate(recording.link[-FIRST_CYCLE:]):
        requested = wires["load"] | wires["fetch"]
        waited, busy = waited + requested, busy + wires["busy"]
        if requested and wires["ack"]:
            kind, data = ("load", "idata") if wires["load"] else ("fetch", "odata")
            counts[kind] += 1
            yield Transfer(cycle, kind, counts[kind], wires[data], bool(wires["eom"]), waited, busy)
            waited = busy = 0


def _on_link(link: Link, recording: LinkRecording) -> Iterator[Violation]:
    latest_ack = None
    for cycle, wires in enumerate(recording.link, FIRST_CYCLE):
        if cycle < -1 or not wires["ack"]:
            continue
        if latest_ack is not None and cycle - latest_ack < link.cycles_per_word:
            yield Violation(
                cycle,
                f"The core acknowledged twice: ack was also high in cycle {latest_ack}, and a "
                f"word on the {link} link takes {link.cycles_per_word} cycles.",
            )
        elif not wires["load"] | wires["fetch"]:
            yield Violation(cycle, "The core acknowledged with neither load nor fetch high.")
        latest_ack = cycle
