"""Trying manifests on a core until one gives the right digests."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from crypto_fpga.catalog import CoreSpec, algorithms, user_core
from crypto_fpga.external.hdl import Hdl
from crypto_fpga.external.manifest_file import read_manifest
from crypto_fpga.external.sources import Project
from crypto_fpga.interfaces.framing import swapped
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.checker import Checker, Simulation, simulated
from host.new_core.manifest_text import as_toml
from host.new_core.port_names import Proposal
from host.verify import verify
from host.verify.known_answers import sample_message
from protocol.errors import BoardError, InputError
from protocol.link import Link

# All its bytes are alike, so a core that pads gives its digest in whatever order it takes them.
_PROBE = Message.of(b"a" * 64)
_TELLING_BYTES = 8
_BUS_MODES = 4
# A core that pads hangs for a wrong algorithm only if that asks for too long a digest.
_MAX_HANGS = 2


class Trial(NamedTuple):
    """`variant` and `order` number a proposal's variants, and the byte orders."""

    algorithm: str
    mode: int | None
    variant: int
    order: int


@dataclass
class Search:
    """The trials of one proposal. `on_trial` is told each one that is simulated, and may raise."""

    project: Project
    hdl: Hdl
    proposal: Proposal
    on_trial: Callable[[dict[str, Any]], None]

    def __post_init__(self) -> None:
        usual = self.proposal.interface.byte_order
        other = "big" if usual == "little" else "little"
        whole = [
            {"byte_order": other},
            {"digest_byte_order": other},
            {"byte_order": other, "digest_byte_order": usual},
        ]
        by_words = [order | {"word_bits": bits} for bits in (32, 64) for order in ({}, *whole)]
        self.orders: list[dict[str, Any]] = [{}, *whole, *by_words]
        self._hangs: Counter[object] = Counter()
        self._tried: set[object] = set()
        self._hopeless: set[Trial] = set()

    def trials(self, names: list[str]) -> list[Trial]:
        """All of them. Those that depart least from the likeliest come first."""
        ranked = []
        for number, variant in enumerate(self.proposal.variants):
            each_mode = enumerate(self.modes(variant))
            for (a, name), (b, mode), order in product(
                enumerate(names), each_mode, range(len(self.orders))
            ):
                ranked.append((a + b / 2 + order + number / 2, Trial(name, mode, number, order)))
        return [trial for _, trial in sorted(ranked, key=lambda pair: pair[0])]

    def modes(self, variant: dict[str, Any]) -> list[int | None]:
        if port := self.proposal.ports.get("mode"):
            return [*range(1 << self.hdl.inputs[port])]
        return [*range(_BUS_MODES)] if "mode" in str(variant.get("steps")) else [None]

    def keys(self, trial: Trial) -> dict[str, Any]:
        proposal = self.proposal
        keys: dict[str, Any] = {"algorithm": trial.algorithm, "interface": proposal.interface.name}
        keys |= self.orders[trial.order] | {
            "ports": proposal.ports,
            "constants": proposal.constants,
        }
        if trial.mode is not None:
            keys["modes"] = {trial.algorithm: trial.mode}
        return keys | proposal.variants[trial.variant]

    def spec(self, keys: dict[str, Any]) -> CoreSpec:
        """Raises `InputError` unless the ports fit. The sources have been read already."""
        project = self.project
        sources = [str((project.folder / name).absolute()) for name in project.sources]
        with TemporaryDirectory() as folder:
            path = Path(folder, project.path.name)
            path.write_text(as_toml(keys | {"top": project.top, "sources": sources}), "utf-8")
            manifest = replace(read_manifest(path), path=project.path)
        spec = user_core(manifest, lambda _: self.hdl)
        assert spec.user
        spec.user.wiring, spec.user.framing  # noqa: B018
        return spec

    def first_right(self, trials: list[Trial], may_rename: bool = True) -> Trial | None:
        """With `may_rename`, a digest of any built-in algorithm leads to a trial of that one."""
        waiting = list(trials)
        while waiting:
            trial = waiting.pop(0)
            handshake = (trial.variant, trial.mode)
            if trial._replace(order=0) in self._hopeless or self._hangs[handshake] >= _MAX_HANGS:
                continue
            try:
                spec = self.spec(self.keys(trial))
                assert spec.user
                # Different keys often mean the same order.
                same = (trial._replace(order=0), spec.user.swaps)
                if same in self._tried:
                    continue
                self._tried.add(same)
                self.on_trial(self.keys(trial))
                got = _probed(spec)
                if got is None and passes(spec):
                    return trial
            except (InputError, BoardError) as error:
                self._hangs[handshake] += isinstance(error, BoardError) and spec.pads
                # No byte order mends a hang, or ports that do not fit.
                if isinstance(error, BoardError) or trial.order == 0:
                    self._hopeless.add(trial._replace(order=0))
                continue
            for name in _recognised(got or b"") if may_rename else []:
                orders = [trial.order, *range(len(self.orders))]
                waiting[:0] = [trial._replace(algorithm=name, order=order) for order in orders]
        return None


def passes(spec: CoreSpec, stress: bool = False) -> bool:
    try:
        with Checker(spec, link=_link(spec)) as checker:
            return not verify(checker, stress=stress).failed
    except BoardError:
        return False


def _link(spec: CoreSpec) -> Link:
    is_link = spec.user and spec.user.manifest.has_own_link
    return spec.default_link if is_link else Link.PORTS


def _probed(spec: CoreSpec) -> bytes | None:
    """`None` if a few messages come out right, else the probe's digest. Nothing is diagnosed."""
    messages = [_PROBE, sample_message(3 * spec.algorithm.block_bits)]
    with closing(simulated(spec, _link(spec), Simulation())) as runner:
        digests = [digest for _, digest, _ in runner.run(messages)]
    is_right = digests == [model_digest(spec.algorithm, message) for message in messages]
    return None if is_right else digests[0]


def _recognised(got: bytes) -> Iterator[str]:
    """The algorithms whose digest of the probe starts like `got`, in some byte order."""
    sizes = [size for size in (1, 4, 8, len(got)) if size and len(got) % size == 0]
    starts = {swapped(got, size)[:_TELLING_BYTES] for size in sizes} if got else set()
    for algorithm in algorithms().values() if starts else []:
        if model_digest(algorithm, _PROBE)[:_TELLING_BYTES] in starts:
            yield algorithm.name
