"""Trying manifests on a core. Each trial costs a build, so each must teach as much as it can."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from boards.benches.own_ports import own_ports
from boards.benches.ports import PortBench
from boards.simulation.board import Simulation
from boards.tools.budget import Budget
from crypto_fpga.catalog import CoreSpec, algorithms, user_core
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.manifest_file import read_manifest
from crypto_fpga.external.roles import OUTPUT_LENGTH_ROLES
from crypto_fpga.external.sources import Project
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.checker import Checker
from host.driver.runners import simulated
from host.new_core.byte_orders import UNIFORM, byte_orders, digest_if, order_probe, recognised
from host.new_core.constants import Constant, likely_modes, names_whole
from host.new_core.manifest_text import as_toml
from host.new_core.port_names import Proposal
from host.verify import verify
from host.verify.known_answers import sample_message
from protocol.errors import BoardError, InputError
from protocol.link import Link

_BUS_MODE_BITS = 2
# No hash core takes so long over a word. A trial that hangs must not use up the minute.
_PATIENCE_CYCLES = 50_000
# A variant that hangs for so many algorithms or modes has the wrong handshake.
_MAX_HANGS = 2


class Trial(NamedTuple):
    """`variant` and `order` number a proposal's variants, and the byte orders."""

    algorithm: str
    mode: int | None
    variant: int
    order: int

    @property
    def without_order(self) -> "Trial":
        """The same for all trials that differ only in their byte order."""
        return self._replace(order=0)


class Headway(IntEnum):
    """How far a trial gets."""

    MISFIT = 0
    FITS = 1
    ANSWERS = 2
    PARTLY_RIGHT = 3
    PASSES = 4


class TrialOutcome(NamedTuple):
    """`leads` are the trials that the core's digests point to, and `names` the algorithms."""

    headway: Headway
    leads: tuple[Trial, ...] = ()
    names: tuple[str, ...] = ()


@dataclass(eq=False)
class Search:
    """The trials of one proposal, and what has been learned of them."""

    project: Project
    hdl: Hdl
    proposal: Proposal
    constants: list[Constant]
    likely_order: str
    _hangs: Counter[int] = field(default_factory=Counter)
    _tried: set[object] = field(default_factory=set)
    _hopeless: set[Trial] = field(default_factory=set)
    _ordered: set[Trial] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.orders = byte_orders(self.proposal.interface.byte_order, self.likely_order)

    def trials(self, names: list[str]) -> Iterator[tuple[float, Trial]]:
        """All of them, each after how far it departs from the likeliest."""
        for number, name in enumerate(names):
            for variant in range(len(self.proposal.variants)):
                for rank, mode in enumerate(self.modes(variant, name)):
                    for order in range(len(self.orders)):
                        doubt = 1.1 * number + 0.8 * variant + 0.7 * rank + 0.4 * order
                        yield doubt, Trial(name, mode, variant, order)

    def modes(self, variant: int, algorithm: str) -> list[int | None]:
        widths = [self.hdl.inputs[port] for port in self.proposal.mode_ports]
        if not widths and "mode" in str(self.proposal.variants[variant].get("steps")):
            widths = [_BUS_MODE_BITS]
        return [*likely_modes(self.constants, widths, algorithm)] if widths else [None]

    def named_mode(self, variant: int, algorithm: str) -> int | None:
        """The algorithm's mode, if a constant bears its name."""
        is_named = any(names_whole(each.name, algorithm) for each in self.constants)
        return self.modes(variant, algorithm)[0] if is_named else None

    def keys(self, trial: Trial) -> dict[str, Any]:
        proposal = self.proposal
        keys: dict[str, Any] = {"algorithm": trial.algorithm, "interface": proposal.interface.name}
        keys |= self.orders[trial.order]
        keys |= {"ports": proposal.ports, "constants": proposal.constants, "masks": proposal.masks}
        if most := self._only_output_bytes(trial.algorithm):
            keys["max_output_bytes"] = most
        if trial.mode is not None:
            keys["modes"] = {trial.algorithm: trial.mode}
        return keys | proposal.variants[trial.variant]

    def _only_output_bytes(self, name: str) -> int | None:
        """For a stream core that shows an extendable output once, on a wide port."""
        algorithm, ports = algorithms().get(name), self.proposal.ports
        bits = self.hdl.outputs.get(ports.get("m_axis_tdata", ""), 0)
        goes_on = {"more", "m_axis_tready", *OUTPUT_LENGTH_ROLES} & ports.keys()
        if not (algorithm and algorithm.output_block_bits) or goes_on:
            return None
        return (
            min(bits, algorithm.output_block_bits) // 8 if bits >= algorithm.digest_bits else None
        )

    def spec(self, keys: dict[str, Any]) -> CoreSpec:
        """Raises `InputError` unless the ports fit. The sources have been read already."""
        project = self.project
        source = str((project.folder / project.sources[0]).absolute())
        written = keys | {"top": project.top, "sources": [source], "name": "trial"}
        with TemporaryDirectory() as folder:
            path = Path(folder, project.path.name)
            path.write_text(as_toml(written), "utf-8")
            try:
                manifest = replace(read_manifest(path), path=project.path)
            except InputError as error:
                raise InputError(str(error).replace(str(path), str(project.path))) from None
        spec = user_core(manifest, lambda _: self.hdl)
        assert spec.user
        # Working these out is what refuses ports that do not fit.
        spec.user.wiring, spec.user.framing  # noqa: B018
        return spec

    def is_unlikely(self, trial: Trial) -> bool:
        """Whether a digest has shown that no byte order mends it."""
        return trial.without_order in self._ordered

    def fresh_spec(self, trial: Trial) -> CoreSpec | None:
        """`None` if the trial cannot teach anything new."""
        kind = trial.without_order
        if kind in self._hopeless or self._hangs[trial.variant] >= _MAX_HANGS:
            return None
        try:
            spec = self.spec(self.keys(trial))
        except InputError:
            if trial.order == 0:
                self._hopeless.add(trial.without_order)
            return None
        assert spec.user
        # Different keys often mean the same order.
        if (kind, spec.user.swaps) in self._tried:
            return None
        self._tried.add((kind, spec.user.swaps))
        return spec

    def run(self, trial: Trial, spec: CoreSpec, budget: Budget) -> TrialOutcome:
        longer = sample_message(3 * spec.algorithm.block_bits)
        messages = [UNIFORM, order_probe(spec), longer]
        digests: list[bytes] = []
        try:
            digests.extend(_digests(spec, messages))
        except (BoardError, InputError):
            # No byte order mends a hang.
            if not digests:
                self._hangs[trial.variant] += 1
            self._hopeless.add(trial.without_order)
        right = [got == model_digest(spec.algorithm, each) for got, each in zip(digests, messages)]
        if right.count(True) == len(messages) and passes(spec, budget):
            return TrialOutcome(Headway.PASSES)
        if len(right) > 1 and right[1]:
            self._hopeless.add(trial.without_order)
            return TrialOutcome(Headway.PARTLY_RIGHT, self._other_variants(trial))
        if len(digests) < 2:
            return TrialOutcome(Headway.FITS)
        if len(set(digests)) == 1 and any(digests[0]):
            # The message does not reach the core, in any order.
            self._ordered.add(trial.without_order)
        names = tuple(name for name in recognised(digests[0]) if name != spec.algorithm.name)
        return TrialOutcome(Headway.ANSWERS, self._explaining(trial, spec, digests[1]), names)

    def _other_variants(self, trial: Trial) -> tuple[Trial, ...]:
        return tuple(trial._replace(variant=n) for n in range(len(self.proposal.variants)))

    def _explaining(self, trial: Trial, spec: CoreSpec, got: bytes) -> tuple[Trial, ...]:
        """The order, if any, by which the model gives the core's digest."""
        is_sure = not self.proposal.keeps_state(trial.variant)
        for order in range(len(self.orders)):
            with suppress(InputError):
                other = trial._replace(order=order)
                foreseen = digest_if(spec, self.spec(self.keys(other)))
                if foreseen == got:
                    return (other,)
                is_sure &= foreseen is not None
        if is_sure:
            self._ordered.add(trial.without_order)
        return ()


def passes(spec: CoreSpec, budget: Budget, stress: bool = False) -> bool:
    assert spec.user
    link = spec.default_link if spec.user.manifest.has_own_link else Link.PORTS
    try:
        with Checker(spec, link=link) as checker:
            return not verify(checker, (), budget.check, stress=stress).failed
    except BoardError:
        return False


def _digests(spec: CoreSpec, messages: list[Message]) -> Iterator[bytes]:
    assert spec.user
    if spec.user.manifest.has_own_link:
        with closing(simulated(spec, spec.default_link, Simulation())) as runner:
            yield from (digest for _, digest, _ in runner.run(messages))
        return
    design, _ = own_ports(spec)
    with closing(PortBench(design, spec, seed=0, watchdog_cycles=_PATIENCE_CYCLES)) as bench:
        yield from (bench.measure(message).digest for message in messages)
