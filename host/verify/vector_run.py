"""One run of known-answer files through a core, with its verdict so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.hash_function import HashFunction
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.verify.diagnosis import Mismatch
from host.verify.hasher import Hasher
from host.verify.long_messages import long_runs
from host.verify.repeat import EARLIER_MESSAGES, Circumstances, trace_option
from host.verify.selection import VectorSelection
from host.verify.stress import StressFailure
from host.verify.stress import stress as stress_runs
from host.verify.vectors import Chain, StatedDigest, Vector, VectorFile, VectorTerms
from host.verify.verdict import Case, OnVerdict, Verdict
from protocol.errors import InputError
from protocol.link import Link


class VectorRun:
    """Making one selects what the core can run. Each `run_` method adds to `verdict`."""

    def __init__(
        self,
        checker: Hasher,
        files: Sequence[VectorFile],
        large: bool,
        on_progress: OnVerdict | None,
    ):
        self.checker, self.on_progress = checker, on_progress
        self.verdict = Verdict(checker.setup)
        self.vectors: list[tuple[VectorFile, Vector, Case]] = []
        self.walks: list[_Walk] = []
        for file in files:
            self._select(file, VectorSelection(checker.spec, file, large))
        block_bits = checker.algorithm.block_bits
        sizes = [vector.message.bits + block_bits for _, vector, _ in self.vectors]
        sizes += [len(walk.cases) * walk.length * block_bits for walk in self.walks]
        self.total_bytes = sum(sizes) / 8
        paths = [str(file.path.absolute()) if file.path else "--sweep" for file in files]
        self.command = ["verify", checker.spec.reference, *paths]
        if large:
            self.command.append("--large")
        self.command += checker.options
        own = (None, checker.algorithm.vector_files[0])
        self.is_default = any(file.path in own for file in files)

    def run_vectors(self) -> None:
        messages = [vector.message for _, vector, _ in self.vectors]
        results = self.checker.run_unchecked(messages, self.on_progress and self._advance)
        for index, (_, digest, _) in enumerate(results):
            file, vector, case = self.vectors[index]
            if digest == vector.digest:
                self.verdict.passed += 1
            else:
                seen = self._seen(messages[max(index - EARLIER_MESSAGES, 0) : index])
                case.failure = self._mismatch(file, vector, digest, seen)
                self.verdict.fail(case.failure)
            self._advance(0)

    def run_chains(self) -> None:
        """All chains take their steps together, so that each batch is large."""
        walks = self.walks
        while walks:
            results = list(self.checker.run_unchecked([walk.message for walk in walks]))
            for walk, (message, digest, _) in zip(walks, results, strict=True):
                if due := walk.step(digest):
                    self._judge(walk, message, digest, *due)
            self._advance(len(walks) * self.checker.algorithm.block_bits / 8)
            walks = [walk for walk in walks if not walk.is_done]

    def run_stress(self) -> None:
        checker, verdict = self.checker, self.verdict
        vectors = [vector for _, vector, _ in self.vectors]
        for failures in stress_runs(checker.spec, vectors, checker.simulation.seed, self.command):
            verdict.stress_runs += 1
            self.note_failures(failures)
            self._advance(0)
            if failures:
                return

    def run_long(self) -> None:
        spec, verdict = self.checker.spec, self.verdict
        for run in long_runs(spec, lambda size: self._advance(0)):
            verdict.remarks.append(run.remark)
            if run.got != run.expected:
                seen = Circumstances(command=self.command)
                failure = Mismatch(spec, Link.PORTS, run.message, run.expected, run.got, seen=seen)
                verdict.cases.append(Case("the model", f"{run.size} bytes", failure=failure))
                verdict.fail(failure)
            self._advance(0)

    def note_failures(self, failures: Sequence[StressFailure]) -> None:
        """Of vectors that had passed."""
        for index, digest, seen in failures:
            file, vector, case = self.vectors[index]
            case.failure = replace(self._mismatch(file, vector, digest, seen), link=Link.PORTS)
            self.verdict.passed -= 1
            self.verdict.fail(case.failure)

    def _select(self, file: VectorFile, selection: VectorSelection) -> None:
        """Keep what this core can run of a file. Running nothing of one is an error."""
        cases: list[Case] = []
        name = str(file.path or "the sweep")

        def case(line: int, terms: VectorTerms, skip_reason: str | None) -> Case:
            cases.append(Case(name, f"{file.unit_of(terms)} {line}", skip_reason))
            return cases[-1]

        for vector in map(selection.fitted, file.vectors):
            vector = _within_longest_output(self.checker.spec, vector)
            reason = selection.skips_vector(vector)
            its_case = case(vector.line, vector.terms, reason)
            if not reason:
                self.vectors.append((file, vector, its_case))
        for chain in file.chains:
            reason = selection.skips_chain(chain)
            checkpoints = [case(answer.line, chain.terms, reason) for answer in chain.answers]
            if not reason:
                self.walks.append(_Walk(file, chain, checkpoints, self.checker.algorithm))
        reasons = [each.skip_reason for each in cases if each.skip_reason]
        if len(reasons) == len(cases):
            listed = "; ".join(islice(dict.fromkeys(reasons), 8))
            why = f"all were skipped ({listed})" if reasons else "it holds none"
            raise InputError(
                f"No vector of {name} can run on {self.checker.algorithm.name}: {why}."
            )
        self.verdict.skip_reasons.update(reasons)
        self.verdict.cases += cases

    def _judge(
        self, walk: "_Walk", message: Message, digest: bytes, answer: StatedDigest, case: Case
    ) -> None:
        verdict = self.verdict
        if walk.chain.terms.is_tag:
            digest = digest[: len(answer.digest)]
        if digest == answer.digest:
            verdict.passed += 1
            return
        vector = Vector(message, *answer, walk.chain.terms)
        case.failure = self._mismatch(walk.file, vector, digest, self._seen(()))
        if verdict.shortest:
            # Its message is made from wrong digests, so it explains less than what we have.
            verdict.failed += 1
            return
        for message, expected, digest in islice(self._beside_the_model(walk.chain), walk.steps):
            if digest != expected:
                case.failure = replace(case.failure, message=message, expected=expected, got=digest)
                break
        verdict.fail(case.failure)

    def _beside_the_model(self, chain: Chain) -> Iterator[tuple[Message, bytes, bytes]]:
        """Each step's message, with the model's digest and the core's."""
        steps, _ = chain.start(self.checker.algorithm)
        message = next(steps)
        while True:
            [(_, digest, _)] = self.checker.run_unchecked([message])
            yield message, model_digest(self.checker.algorithm, message), digest
            message = steps.send(digest)

    def _seen(self, earlier: Sequence[Message]) -> Circumstances:
        # Tracing changes which initial values a seed gives.
        can_trace = self.checker.setup.source == "simulated" and not self.checker.simulation.seed
        is_traced = can_trace or self.checker.simulation.trace
        command = [*self.command, *(trace_option() if is_traced else [])]
        return Circumstances(self.checker.simulation, earlier, command)

    def _mismatch(
        self, file: VectorFile, vector: Vector, digest: bytes, seen: Circumstances
    ) -> Mismatch:
        spec, link = self.checker.spec, self.checker.setup.link
        on_board = self.checker.setup.source == "board"
        mismatch = Mismatch(
            spec, link, vector.message, vector.digest, digest, seen=seen, on_board=on_board
        )
        if file.path is None:
            return mismatch
        return replace(
            mismatch, file=str(file.path), line=vector.line, unit=file.unit_of(vector.terms)
        )

    def _advance(self, size: float) -> None:
        if self.on_progress:
            self.verdict.progress = min(self.verdict.progress + size / self.total_bytes, 1)
            self.on_progress(self.verdict)


class _Walk:
    """A chain under way. `message` is the next to hash."""

    def __init__(self, file: VectorFile, chain: Chain, cases: list[Case], algorithm: HashFunction):
        self.file, self.chain, self.cases = file, chain, cases
        self._messages, self.length = chain.start(algorithm)
        self.message = next(self._messages)
        self.steps = 0

    @property
    def is_done(self) -> bool:
        return self.steps == self.length * len(self.cases)

    def step(self, digest: bytes) -> tuple[StatedDigest, Case] | None:
        """Take the digest of `message`. Returns the answer that it must equal, if one is due."""
        self.steps += 1
        if not self.is_done:
            self.message = self._messages.send(digest)
        number, since = divmod(self.steps, self.length)
        return None if since else (self.chain.answers[number - 1], self.cases[number - 1])


def _within_longest_output(spec: CoreSpec, vector: Vector) -> Vector:
    """A core whose output is short can still give the start of a longer one."""
    most = spec.user and spec.user.manifest.max_output_bytes
    if not most or len(vector.digest) <= most or not spec.algorithm.output_block_bits:
        return vector
    start = vector._replace(
        message=vector.message.with_output(8 * most), digest=vector.digest[:most]
    )
    # KMAC's output depends on its length.
    is_start = (
        not spec.algorithm.takes or model_digest(spec.algorithm, start.message) == start.digest
    )
    return start if is_start else vector
