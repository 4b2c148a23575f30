"""An attack from its traces' source to its result."""

from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from boards.cores import core_of
from boards.design_hash import revision
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.keying import Keying
from host.attack.analysis import Analysis, Chunk, Stage
from host.attack.construction import Construction
from host.attack.request import DEFAULT_NOISE, MIN_TRACES, AttackRequest
from host.attack.result import AttackedState, RankPoint, Recovery
from host.attack.sources import KeyedSimulator, Victim, captured, equally_long, key_of
from host.leakage.benches import algorithm_name, checked_bench, design_hash
from host.leakage.oscilloscope import Capture, Oscilloscope, with_oscilloscope
from host.leakage.schedule import batches
from host.leakage.trace_files import Write, reading, saving
from host.leakage.trace_files.names import DIGESTS, MESSAGES, TRACES
from host.leakage.worker import Workers
from host.on_board import Place
from host.results.context import OnProgress, silent
from protocol.errors import InputError
from protocol.link import Link

Core = str | Path | CoreSpec

# In a file, for the fields of a `Chunk`.
_ARRAYS = TRACES, MESSAGES, DIGESTS
# Workers run ahead of the attack by at most so many batches, which bounds the memory.
_BATCHES_AT_A_TIME = 64


def attack(
    core: Core,
    request: AttackRequest = AttackRequest(),  # noqa: B008
    *,
    forge: bytes | None = None,
    save: Path | None = None,
    force: bool = False,
    workers: int | None = 1,
    on_progress: OnProgress = silent,
) -> Recovery:
    """Simulate a core under a fixed key, and attack its traces.

    forge : A message to tag with what is recovered.
    save  : A file for all the traces, their messages and their tags. It holds no key.

    With several `workers`, a script needs an `if __name__ == "__main__"` guard.
    """
    spec, victim, traces = _prepared(core, request)
    attacked = _of_core(spec, core, request)
    with saving(Path(save), force) if save else nullcontext() as write:
        bench = checked_bench(spec, victim.sizes, request.masks)
        simulator = KeyedSimulator(bench, algorithm_name(spec), request)

        def simulated() -> Iterator[Chunk]:
            every = batches(0, traces)
            while some := list(islice(every, _BATCHES_AT_A_TIME)):
                yield from Workers(workers).run(simulator.chunks, some)

        chunks = equally_long(simulated())
        analysis = _analysed(victim.construction, chunks, traces, write, on_progress)
    return _result(
        analysis,
        victim.states,
        forge,
        f"A sample is the number of register bits that change in a cycle, plus noise of "
        f"{request.noise:g}.",
        **attacked,
        source="simulated",
        design_hash=design_hash(bench),
        traces=traces,
    )


def attack_board(
    core: Core,
    capture: Capture,
    place: Place,
    request: AttackRequest = AttackRequest(),  # noqa: B008
    link: Link | None = None,
    *,
    forge: bytes | None = None,
    save: Path | None = None,
    force: bool = False,
    on_progress: OnProgress = silent,
) -> Recovery:
    """Send a board the messages that `attack` simulates, with a call of `capture` around each."""
    if request.noise != DEFAULT_NOISE or not request.masks:
        raise InputError("--noise and --no-masks are for simulated traces.")
    spec, victim, traces = _prepared(core, request)
    attacked = _of_core(spec, core, request)

    def run(scope: Oscilloscope, write: Write | None) -> Recovery:
        chunks = captured(scope, victim, traces)
        return _result(
            _analysed(victim.construction, chunks, traces, write, on_progress),
            victim.states,
            forge,
            scope.note,
            **attacked,
            source=scope.source,
            design_hash=scope.checker.setup.design_hash,
            traces=traces,
        )

    return with_oscilloscope(run, spec, capture, place, link, save, force)


def attack_file(
    core: Core,
    path: str | Path,
    request: AttackRequest = AttackRequest(),  # noqa: B008
    *,
    forge: bytes | None = None,
    on_progress: OnProgress = silent,
) -> Recovery:
    """Attack the first `request.traces` of a file, or all. `core` only names the algorithm.

    A key in the request is not used but to rank the right guesses of an attack that fails.
    """
    if request != AttackRequest(request.hmac, request.traces, request.key):
        raise InputError("--bytes, --seed, --noise and --no-masks are not for a file of traces.")
    spec, path = core_of(core), Path(path)
    # An algorithm without an attack is refused before the file is opened.
    Construction(spec.algorithm, request.hmac)
    with reading(path, [MESSAGES, DIGESTS]) as file:
        traces = min(file.traces, request.traces or file.traces)
        if traces < MIN_TRACES:
            raise InputError(f"An attack needs {MIN_TRACES} traces, and {path} has {traces}.")
        chunks = (Chunk(each[TRACES], each[MESSAGES], each[DIGESTS]) for each in file.chunks)
        first = next(chunks)
        construction = Construction(spec.algorithm, request.hmac, first.tags.shape[1])
        _require_varied(construction, first.messages, path)
        analysis = _analysed(construction, chain([first], chunks), traces, None, on_progress)
    states = []
    if request.key is not None:
        prefixes = construction.prefixes(key_of(spec.algorithm, request))
        states = list(map(construction.target.state_after, prefixes))
    return _result(
        analysis,
        states,
        forge,
        f"The traces are those of {path.name}.",
        core=path.name,
        reference=str(path.resolve()),
        source="file",
        request=replace(request, key=None, message_bytes=first.messages.shape[1]),
        traces=traces,
    )


def _of_core(spec: CoreSpec, given: Core, request: AttackRequest) -> dict[str, Any]:
    """The fields of a result that say what was attacked. The request's key is no part of them."""
    reference = core_of(given).reference
    return {
        "core": spec.name,
        "reference": reference,
        "revision": revision(spec),
        "request": replace(request, key=None),
        "has_users_key": (request.key, Keying.split_off(reference)[1].key) != (None, None),
    }


def _prepared(core: Core, request: AttackRequest) -> tuple[CoreSpec, Victim, int]:
    spec = core_of(core)
    victim = Victim(spec.algorithm, request)
    _require_length(victim.construction, request.message_bytes)
    if not request.hmac:
        spec = spec.keyed(Keying(key_of(spec.algorithm, request)))
    return spec, victim, request.traces or victim.construction.target.traces


def _require_length(construction: Construction, size: int) -> None:
    if size < (least := construction.target.least_bytes):
        name = construction.algorithm.name
        raise InputError(
            f"An attack on {name} needs messages of {least} bytes or more, not {size}."
        )


def _require_varied(construction: Construction, messages: Any, path: Path) -> None:
    _require_length(construction, messages.shape[1])
    least = construction.target.least_bytes
    if (messages[:, :least] == messages[0, :least]).all(axis=0).any():
        raise InputError(
            f"An attack needs random messages under one key, but some of the first {least} bytes "
            f"of those in {path} never change. `checker attack --save` writes such a file."
        )


def _analysed(
    construction: Construction,
    chunks: Iterator[Chunk],
    traces: int,
    write: Write | None,
    on_progress: OnProgress,
) -> Analysis:
    def noted() -> Iterator[Chunk]:
        done = 0
        for chunk in chunks:
            if write:
                write(dict(zip(_ARRAYS, chunk)))
            done += len(chunk.tags)
            on_progress(min(done / traces, 1), "Correlating traces")
            yield chunk

    analysis, stream = Analysis(construction), noted()
    analysis.run(stream, traces)
    if write:
        # The file gets the traces after the disclosure too.
        deque(stream, maxlen=0)
    return analysis


def _result(
    analysis: Analysis, true_states: list[bytes], forge: bytes | None, note: str, **fields: Any
) -> Recovery:
    """`true_states` come from the key, and serve only to rank what has already been guessed."""
    construction, found = analysis.construction, analysis.states
    right = found or true_states
    states = [AttackedState(name) for name in construction.names]
    for number, (state, stage) in enumerate(zip(states, analysis.stages)):
        state.value = found[number].hex() if found else None
        state.snr = [float(f"{each:.3g}") for each in stage.snr()]
        state.chance_snr = float(f"{stage.chance_snr():.3g}")
        if right and stage.earlier == right[:number]:
            state.ranks = _ranks(stage, right[number])
    notes = [note, construction.target.method]
    if analysis.pooled > 1:
        notes += [f"Every {analysis.pooled} neighbouring samples were averaged."]
        if not found:
            notes += ["If that is more than a cycle, cut the traces to the hashing and try again."]
    if not found:
        notes += ["That this attack fails does not show that others would."]
    return Recovery(
        **fields,
        algorithm=construction.algorithm.name,
        recovered=bool(found),
        traces_to_disclosure=analysis.traces if found else None,
        forged_message=None if forge is None else forge.hex(),
        forged=construction.tag(found, forge).hex() if found and forge is not None else None,
        samples=analysis.samples,
        pooled=analysis.pooled,
        max_snr=max(states[0].snr),
        piece=construction.target.piece,
        guesses=construction.target.guesses,
        notes=notes,
        states=states,
    )


def _ranks(stage: Stage, state: bytes) -> list[RankPoint]:
    return [
        RankPoint(
            traces,
            mean=round(float(ranks.mean()), 2),
            worst=int(ranks.max()),
            share_first=round(float(np.mean(ranks == 1)), 4),
        )
        for traces, ranks in stage.guesser.ranks(state, stage.observed())
    ]
