"""Reading back a VCD file that a Verilator model wrote."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

PICOSECONDS_PER_NS = 1000

_ELEMENT = re.compile(r"(.*?)((?:[\[(]-?\d+[\])])*)")


class Wave(NamedTuple):
    """One signal. It has each of its `values` from that time in ps on.

    names : Its paths. A net that passes through ports has several.
    """

    names: list[str]
    width: int
    values: dict[int, int]


def read_waves(path: Path, scope: str) -> list[Wave]:
    """The signals within every instance called `scope`, by their paths from there."""
    waves: dict[str, Wave] = {}
    scopes: list[str] = []
    with path.open(errors="replace") as lines:
        for line in lines:
            match line.split():
                case ["$scope", _, name, *_]:
                    scopes.append(name)
                case ["$upscope", *_]:
                    scopes.pop()
                case ["$var", kind, width, code, name, *_] if scope in scopes and kind != "real":
                    within = [*scopes[scopes.index(scope) + 1 :], name]
                    wave = waves.setdefault(code, Wave([], int(width), {}))
                    wave.names.append(".".join(within).replace("\\", ""))
                case ["$enddefinitions", *_]:
                    break
        time = 0
        for line in lines:
            if line[0] == "#":
                time = int(line[1:])
            elif line[0] in "b01":
                digits, code = line[1:].split() if line[0] == "b" else (line[0], line[1:].strip())
                if code in waves:
                    waves[code].values[time] = int(digits, 2)
    return [wave for wave in waves.values() if wave.values]


def array_name(name: str) -> str:
    """A name without the indices at its end."""
    parts = _ELEMENT.fullmatch(name)
    assert parts
    return parts[1]


def with_arrays_joined(waves: Sequence[Wave], below_bits: int) -> Iterator[Wave]:
    """An array of elements narrower than this becomes one signal, its first element lowest."""
    arrays: dict[str, dict[tuple[int, ...], Wave]] = defaultdict(dict)
    for wave in waves:
        if wave.width >= below_bits:
            yield wave
            continue
        for name in wave.names:
            array = array_name(name)
            if indices := re.findall(r"-?\d+", name.removeprefix(array)):
                arrays[array][tuple(map(int, indices))] = wave
    for name, by_index in arrays.items():
        elements = [by_index[index] for index in sorted(by_index)]
        values = {
            time: sum(part << index * elements[0].width for index, part in enumerate(parts))
            for time, parts in side_by_side(elements)
        }
        yield Wave([name], sum(each.width for each in elements), values)


def side_by_side(waves: Sequence[Wave]) -> Iterator[tuple[int, list[int]]]:
    """Each time at which any of the signals changes, with the values of all."""
    current = [0] * len(waves)
    for time in sorted({time for wave in waves for time in wave.values}):
        current = [wave.values.get(time, old) for wave, old in zip(waves, current)]
        yield time, current
