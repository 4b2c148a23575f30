"""The signals inside a user's core while it hashes a message."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations
from operator import xor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from boards.hdl.flip_flops import find_registers
from boards.simulation.board import Simulation
from boards.tools.verilator.waveform import Wave, read_waves, side_by_side, with_arrays_joined
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from crypto_fpga.message import Message
from host.driver.runners import simulated
from host.verify.difference.sightings import PIECE_BITS, CoreSignal
from host.verify.repeat import Circumstances
from protocol.errors import InputError
from protocol.link import Link

# The shares of a masked state are looked for among so many registers of one width.
_MOST_SHARE_REGISTERS = 6
_LANE_BITS = 64
# Once read, a waveform may take twenty times its size.
_MOST_WAVEFORM_BYTES = 64 << 20
# What the conversion of VHDL adds to a signal's name, to name the register behind it.
_CONVERTED_SUFFIX = re.compile(r"(_\d+)?_reg_*$")


def record(
    spec: CoreSpec, link: Link, message: Message, seen: Circumstances
) -> tuple[bytes, list[CoreSignal]]:
    """The core's digest, and its signals that are wide enough to hold a piece of the state."""
    user = spec.user
    assert user is not None
    digest, waves = _run(spec, link, [*seen.earlier, message], seen.simulation)
    if seen.earlier:
        # An earlier message may have the very same states, and have them right.
        _, before = _run(spec, link, seen.earlier, seen.simulation)
        start = max(max(wave.values) for wave in before)
        waves = [_since(wave, start) for wave in waves]
    hdl = user.hdl
    registers = _register_names(hdl.top, hdl.text, tuple(hdl.parameters.items()))
    signals = []
    for names, width, values in with_arrays_joined(waves, PIECE_BITS):
        held = [name for name in names if registers & set(re.split(r"[.\[(]", name))]
        name = (held or names)[0]
        name = _CONVERTED_SUFFIX.sub("", name) if spec.is_converted else name
        signals.append(CoreSignal(name, width, values, is_register=bool(held)))
    if user.manifest.masking.is_masked:
        signals += _unmasked([signal for signal in signals if signal.is_register])
    return digest, [signal for signal in signals if signal.width >= PIECE_BITS]


def _run(
    spec: CoreSpec, link: Link, messages: Sequence[Message], simulation: Simulation
) -> tuple[bytes, list[Wave]]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "core.vcd")
        with closing(simulated(spec, link, replace(simulation, trace=path))) as runner:
            *_, (_, digest, _) = runner.run(messages, back_to_back=True)
        if path.stat().st_size > _MOST_WAVEFORM_BYTES:
            raise InputError(f"It takes over {_MOST_WAVEFORM_BYTES >> 20} MiB.")
        return digest, read_waves(path, "user")


def _since(wave: Wave, start: int) -> Wave:
    held = max((time for time in wave.values if time <= start), default=start)
    return wave._replace(values={at: value for at, value in wave.values.items() if at >= held})


@lru_cache(1)
def _register_names(top: str, text: str, parameters: tuple[tuple[str, str], ...]) -> set[str]:
    return {name for _, name in find_registers(Design(top, {"core": text}), dict(parameters))}


def _unmasked(registers: list[CoreSignal]) -> Iterator[CoreSignal]:
    """What may be the plain state: the XOR of some registers of one width, or of one's parts."""
    by_width: dict[int, list[CoreSignal]] = defaultdict(list)
    for register in registers:
        by_width[register.width].append(register)
        for count in (2, 3, 4):
            if register.width % count == 0:
                width = register.width // count
                values = {at: _folded(value, width) for at, value in register.values.items()}
                yield replace(register, width=width, values=values)
    for width, alike in by_width.items():
        for count in range(2, len(alike) + 1) if len(alike) <= _MOST_SHARE_REGISTERS else ():
            for shares in combinations(alike, count):
                waves = [Wave([], width, share.values) for share in shares]
                values = {time: reduce(xor, parts) for time, parts in side_by_side(waves)}
                yield CoreSignal(" ^ ".join(each.name for each in shares), width, values, True)


def _folded(value: int, width: int) -> int:
    """The XOR of its parts of so many bits."""
    parts = (value >> low for low in range(0, value.bit_length(), width))
    return reduce(xor, parts, 0) & ((1 << width) - 1)


def deinterleaved(signals: list[CoreSignal]) -> Iterator[CoreSignal]:
    """The registers as 64-bit lanes, if one half of each has the even bits and the other the odd.

    Either half may come first.
    """
    for signal in signals:
        if signal.is_register and signal.width % _LANE_BITS == 0:
            for is_even_low in (True, False):
                values = {
                    at: _woven(value, signal.width, is_even_low)
                    for at, value in signal.values.items()
                }
                yield replace(signal, values=values)


def _woven(value: int, width: int, is_even_low: bool) -> int:
    data = np.frombuffer(value.to_bytes(width // 8, "little"), np.uint8)
    halves = np.unpackbits(data, bitorder="little").reshape(-1, 2, _LANE_BITS // 2)
    even_first = halves if is_even_low else halves[:, ::-1]
    woven = np.packbits(even_first.transpose(0, 2, 1), bitorder="little")
    return int.from_bytes(woven.tobytes(), "little")
