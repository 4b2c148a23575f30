"""The table and the figure of attacks."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from host.attack.result import RankPoint, Recovery
from host.results.chart import Chart, Panel, Series
from host.results.table import Column, Table, text

# A figure has two rows for each attack.
MOST_DRAWN = 4


def renamed(attack: Recovery, label: str) -> Recovery:
    """Under the name that a report gives its design."""
    return msgspec.structs.replace(attack, core=label)


def table(attacks: Sequence[Recovery]) -> Table:
    columns = [
        text("core"),
        text("options"),
        Column("recovered", "Recovered"),
        Column("traces_to_disclosure", "Traces to disclosure"),
        Column("traces", "Traces at hand"),
        Column("samples", "Samples"),
        Column("max_snr", "Largest SNR"),
        Column("chance_snr", "SNR by chance"),
        text("source"),
        text("design_hash", printed=False),
    ]
    rows = [
        msgspec.structs.asdict(each)
        | {"options": ", ".join(each.options), "chance_snr": each.states[0].chance_snr}
        for each in attacks
    ]
    headlines = [f"{each.title}: {_outcome(each)}." for each in attacks]
    note = " ".join(dict.fromkeys(note for each in attacks for note in each.notes))
    return Table("attacks", "Key recovery", columns, rows, note, headlines, leads=True)


def _outcome(attack: Recovery) -> str:
    if attack.recovered:
        return f"disclosed by {attack.traces_to_disclosure} traces"
    return f"not disclosed by {attack.traces} traces"


def chart(attacks: Sequence[Recovery]) -> Chart:
    note = (
        "SNR is the variance that the message explains in the first round, over the rest. Each "
        "piece of a state is ranked as if the pieces before it were right, and disclosure takes "
        "all of them at once. Dashed: chance, success and the disclosure."
    )
    if any(len(each.states) > 1 for each in attacks):
        note += " HMAC's inner state is blue, and its outer orange."
    if unranked := [each.title for each in attacks if not each.states[0].ranks]:
        note += f" No ranks, as the key is unknown: {'; '.join(unranked)}."
    if left_out := [each.title for each in attacks[:-MOST_DRAWN]]:
        note += f" Left out, as older: {'; '.join(left_out)}."
    panels = [panel for each in attacks[-MOST_DRAWN:] for panel in _panels(each)]
    return Chart("attacks", "Correlation power analysis", "curves", panels, note)


def _panels(attack: Recovery) -> Iterator[Panel]:
    curves = [
        Series(each.name, str(n), range(0, attack.samples, attack.pooled), each.snr)
        for n, each in enumerate(attack.states)
        if each.snr
    ]
    chance = Series("chance", "chance", [0, attack.samples], [attack.states[0].chance_snr] * 2)
    unit = "Cycle" if attack.source == "simulated" else "Sample"
    yield Panel(attack.title, unit, "Signal-to-noise ratio", curves, outlines=[chance])
    if not attack.states[0].ranks:
        return
    pieces, guesses = f"{attack.piece}s", attack.guesses
    title = f"The right guess among {guesses}"
    yield _by_traces(
        attack, _outcome(attack), f"Right {pieces} (%)", lambda at: 100 * at.share_first, [100]
    )
    yield _by_traces(
        attack, title, f"Mean rank of the {pieces}", lambda at: at.mean, [1, (guesses + 1) / 2]
    )
    yield _by_traces(attack, title, f"Worst rank of the {pieces}", lambda at: at.worst, [1])


def _by_traces(
    attack: Recovery,
    title: str,
    label: str,
    value: Callable[[RankPoint], float],
    levels: Sequence[float],
) -> Panel:
    """The `levels` also keep a flat curve from filling its panel."""
    curves = [
        Series(each.name, str(n), [at.traces for at in each.ranks], [*map(value, each.ranks)])
        for n, each in enumerate(attack.states)
        if each.ranks
    ]
    ends = [curves[0].x[0], curves[0].x[-1]]
    lines = [Series("level", "level", ends, [level] * 2) for level in levels]
    if traces := attack.traces_to_disclosure:
        top = max(*levels, *(max(each.y) for each in curves))
        lines.append(Series("disclosure", "disclosure", [traces] * 2, [0, top]))
    return Panel(title, "Traces", label, curves, outlines=lines, has_log_x=True)
