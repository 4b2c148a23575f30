"""The first step whose result, by the model, is not in a user's core."""

from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from boards.tools.verilator.waveform import PICOSECONDS_PER_NS, array_name
from crypto_fpga.algorithm import Algorithm
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message, output_bits, output_blocks, padded_bits
from crypto_fpga.model import model_digest
from crypto_fpga.model.history import History, StateWord
from host.verify.repeat import Circumstances
from protocol.errors import CheckerError
from protocol.link import Link

MAX_STEPS = 10_000


@dataclass(frozen=True)
class Difference:
    """`block` and `step` count from 0, for `message`. `text` says it all in words.

    last_step : Later than `step` if the core shows only every few steps, so that any may be wrong.
    """

    block: int
    step: int
    last_step: int
    register: str
    message: Message
    text: str

    def to_json(self) -> dict[str, Any]:
        return {
            "block": self.block,
            "step": self.step,
            "last_step": self.last_step,
            "register": self.register,
            "message": self.message.to_bytes().hex(),
            "message_bits": self.message.bits,
        }


class Finding(NamedTuple):
    """Without a `difference`, a `remark` may say why there is none."""

    difference: Difference | None = None
    remark: str | None = None

    def lines(self) -> list[str]:
        text = self.difference.text if self.difference else self.remark
        return [text] if text else []


class _Look(NamedTuple):
    is_right: bool
    shows_steps: bool
    finding: Finding


def first_difference(spec: CoreSpec, link: Link, message: Message, seen: Circumstances) -> Finding:
    """For a message whose digest is wrong in these circumstances."""
    algorithm = spec.algorithm
    if not (spec.user and isinstance(algorithm, Algorithm)):
        return Finding()
    if _steps(algorithm, message) > MAX_STEPS:
        return Finding(remark="The message is too long to compare the core's state step by step.")
    try:
        looks = [_look(spec, algorithm, link, message, seen, "")]
        if looks[0].is_right:
            return Finding()
        if not seen.earlier and (dense := _dense(spec, message)):
            about = f" with the message {dense.to_bytes().hex()}"
            looks.append(_look(spec, algorithm, link, dense, seen, about))
    except CheckerError:
        return Finding()  # On a real board there may be no simulator.
    if any(look.is_right and not look.shows_steps for look in looks):
        return Finding(remark=_NOT_FOUND)
    differences = [look.finding.difference for look in looks if look.finding.difference]
    if not differences:
        return looks[0].finding
    return Finding(min(differences, key=lambda each: (each.block, each.step)))


_NOT_FOUND = "The model's state is not to be found in the core's registers, so no step is named."


def _steps(algorithm: Algorithm, message: Message) -> int:
    blocks = padded_bits(algorithm, message) // algorithm.block_bits
    squeezes = output_blocks(algorithm, output_bits(algorithm, message)) - 1
    work = [(blocks, algorithm.block_phases()), (squeezes, algorithm.squeeze_phases())]
    return sum(count * phase.times for count, phases in work for phase in phases)


def _dense(spec: CoreSpec, message: Message) -> Message | None:
    """Random bytes in as many blocks. The zeros that pad a short message can hide a wrong step."""
    algorithm = spec.algorithm
    padded = padded_bits(algorithm, message)
    data = Random(0).randbytes(padded // 8)
    for size in range(len(data), message.bits // 8, -1):
        dense = Message.of(data[:size]).with_output(message.output_bits).with_keying(message.keying)
        if padded_bits(algorithm, dense) == padded and not spec.refusal(dense):
            return dense
    return None


def _look(
    spec: CoreSpec,
    algorithm: Algorithm,
    link: Link,
    message: Message,
    seen: Circumstances,
    about: str,
) -> _Look:
    # Imported here, since they bring NumPy and slang, and most digests are right.
    from host.verify.difference.blame import Blame
    from host.verify.difference.recording import record
    from host.verify.difference.sightings import PIECE_BITS, pieces

    digest, signals = record(spec, link, message, seen)
    blame = Blame(History(algorithm, message), signals)
    is_right, shows_steps = digest == model_digest(algorithm, message), bool(blame.shown)
    if is_right:
        return _Look(is_right, shows_steps, Finding())
    if not blame.culprits:
        right = "The core's state is right to the end, so look at how the digest is read from it."
        return _Look(
            is_right, shows_steps, Finding(None, right if blame.ends_right else _NOT_FOUND)
        )

    word = next((each for each in blame.culprits if each in blame.homes), blame.culprits[0])
    register = blame.register_of(word).name
    block, step = word.place
    last_step = step + blame.steps_unseen(word.place)
    steps = f"step {step}" if step == last_step else f"one of the steps {step} to {last_step}"
    lines = [f"The first difference{about} is in block {block}, {steps}, in `{register}`."]
    lines.append(f"  {_maker(word)} has {_named(word)}.")
    home = blame.homes.get(word)
    if home and home.is_steady and (change := home.spot.value_after(home.since)):
        time, got = change
        bits = f"{home.spot.low + PIECE_BITS - 1}:{home.spot.low}"
        should, got = (home.spot.form.of(each) for each in (pieces(word)[home.piece], got))
        lines.append(
            f"  At {time // PICOSECONDS_PER_NS} ns, bits {bits} of `{register}` become {got:08x} "
            f"and not {should:08x}."
        )
    for each in blame.wrong_initial[:1]:
        lines.append(f"  The initial {_named(each)} is nowhere in the core.")
    if not shows_steps:
        lines.append("  No step's result is in the core. A state in another form looks the same.")
    text = "\n".join(lines)
    difference = Difference(block, step, last_step, array_name(register), message, text)
    return _Look(is_right, shows_steps, Finding(difference))


def _named(word: StateWord) -> str:
    group, index = word.slot
    return f"`{group}[{index}]` = {word.value:0{word.width // 4}x}"


def _maker(word: StateWord) -> str:
    if word.turn is None:
        return "At the start, the model"
    name = getattr(word.turn.step, "__name__", "step").replace("_", " ")
    number = f" {int(word.turn.at.index)}" if word.turn.times > 1 else ""
    return f"After its {name}{number}, the model"
