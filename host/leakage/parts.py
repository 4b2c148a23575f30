"""The tables and figures of leakage tests."""

import math
from collections.abc import Sequence

import msgspec

from host.leakage.assessment import Assessment, spans
from host.results.chart import Chart, Panel, Series
from host.results.table import Column, Table, text

NAMED_REGISTERS = 3
# A figure has a row for each test.
MOST_DRAWN = 8


def renamed(test: Assessment, label: str) -> Assessment:
    """Under the name that a report gives its design, if that says more than its own."""
    if label == test.core.removesuffix(":basic"):
        return test
    return msgspec.structs.replace(test, core=label)


def table(tests: Sequence[Assessment]) -> Table:
    columns = [
        text("core"),
        Column("order", "Order"),
        Column("traces", "Traces"),
        Column("samples", "Samples"),
        Column("max_t", "Largest |t|", digits=1),
        Column("threshold", "Threshold", digits=2),
        Column("leaks", "Leaks"),
        text("method", "Tested"),
        Column("probing_sets", "Probed sets"),
        Column("timing_leaks", "Cycle count depends on the secret"),
        text("registers", "Registers that leak most"),
        text("source"),
        text("design_hash", printed=False),
    ]
    rows = [
        msgspec.structs.asdict(each)
        | {
            "core": each.title,
            "method": each.method,
            "timing_leaks": each.timing and each.timing.depends_on_secret,
            "registers": " ".join(each.registers[:NAMED_REGISTERS]),
        }
        for each in tests
    ]
    headlines = [
        f"{each.title}: {_outcome(each)} at order {each.order} in {each.traces} traces"
        + (f" ({each.method})." if each.source == "simulated" else ".")
        for each in tests
    ]
    title = "Fixed-against-random tests"
    return Table("leakage", title, columns, rows, _note(tests), headlines, leads=True)


def _outcome(test: Assessment) -> str:
    return {True: "leaks", False: "no leak found", None: "no verdict"}[test.leaks]


def findings(test: Assessment, most: int | None = None) -> list[Table]:
    """Where it leaks."""
    probed = [_probes(test, most)] if test.probes else []
    return probed + ([_registers(test, most)] if test.registers else [])


def _probes(test: Assessment, most: int | None) -> Table:
    columns = [
        Column("cycle", "Cycle"),
        text("net"),
        text("relation", "What depends on the secret"),
    ]
    rows = list(map(msgspec.structs.asdict, test.probes[:most]))
    note = _hidden_note(len(test.probes) - len(rows))
    return Table("leaking-probes", "Probes that leak", columns, rows, note)


def _registers(test: Assessment, most: int | None) -> Table:
    columns = [text("register"), Column("max_t", "Largest |t|", digits=1), text("cycles", "Cycles")]
    rows = [
        {"register": each.name, "max_t": each.max_t, "cycles": spans(each.cycles)}
        for each in test.register_leaks[:most]
    ]
    note = _hidden_note(len(test.register_leaks) - len(rows))
    return Table("leaking-registers", "What leaks most", columns, rows, note)


def _hidden_note(count: int) -> str:
    return f"--json names {count} more." if count else ""


def chart(tests: Sequence[Assessment]) -> Chart:
    """For each test, t against time, and the largest |t| against the number of traces."""
    panels = [panel for each in tests[-MOST_DRAWN:] for panel in _panels(each)]
    note = f"Dashed: the threshold. {_note(tests)}"
    if left_out := [each.title for each in tests[:-MOST_DRAWN]]:
        note += f" Left out, as older: {'; '.join(left_out)}."
    return Chart("leakage", "Fixed against random", "curves", panels, note)


def _panels(test: Assessment) -> list[Panel]:
    def level(x: Sequence[int], sign: int) -> Series:
        return Series("threshold", "threshold", [min(x), max(x)], [sign * test.threshold] * 2)

    times, t = zip(*sorted([*test.thinned(), *((cycle, math.nan) for cycle in test.left_out)]))
    traces, largest = zip(*test.curve)
    over_time, growth = Series("t", "t", times, t), Series("t", "t", traces, largest)
    verdict = f"order {test.order}: {_outcome(test)}"
    both_sides = [level(times, 1), level(times, -1)]
    return [
        Panel(test.title, test.unit.capitalize(), "t", [over_time], outlines=both_sides),
        Panel(verdict, "Traces", "Largest |t|", [growth], (), [level(traces, 1)], has_log_x=True),
    ]


def _note(tests: Sequence[Assessment]) -> str:
    if len(tests) == 1:
        return " ".join([*_reasons(tests), *tests[0].notes])
    method = (
        "A simulated sample is the number of bits that change in a cycle. Cycles in which an "
        "unmasked word crosses a port are left out. Passing that is no proof for silicon."
    )
    is_simulated = any(each.source == "simulated" for each in tests)
    return " ".join([*_reasons(tests), *([method] if is_simulated else [])])


def _reasons(tests: Sequence[Assessment]) -> list[str]:
    return [f"{each.title} has no verdict. {each.untested}" for each in tests if each.leaks is None]
