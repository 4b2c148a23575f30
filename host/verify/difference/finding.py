"""The first step whose result, by the model, is not in a user's core."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple

from boards.tools.budget import Budget, OverBudgetError
from boards.tools.verilator.waveform import PICOSECONDS_PER_NS, array_name
from crypto_fpga.algorithm import Algorithm
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.message import Message, output_bits, output_blocks, padded_bits
from crypto_fpga.model import model_digest
from crypto_fpga.model.history import History, StateWord
from host.verify.repeat import SHORT_BITS, Circumstances
from protocol.errors import CheckerError
from protocol.link import Link

# Every word of every step is looked for in eight forms, which takes seconds for so many.
MAX_STEPS = 2000
# The verdict waits for the build that writes a waveform, so that must not cost much.
MAX_SECONDS, MAX_MEMORY_BYTES = 60, 2 << 30

# A core's text and link, so that its next failure does not wait for the same build in vain.
_costly_builds: set[tuple[str, Link]] = set()

_TOO_COSTLY = "a build of this core that writes a waveform takes too much time or memory"
_NOT_FOUND = "the model's state is not to be found in the core's registers"
_ENDS_RIGHT = "The core's state is right to the end, so look at how the digest is read from it."


@dataclass(frozen=True)
class FirstDifference:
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


class StateFinding(NamedTuple):
    """Without a `difference`, a `remark` may say why there is none."""

    difference: FirstDifference | None = None
    remark: str | None = None

    def lines(self) -> list[str]:
        text = self.difference.text if self.difference else self.remark
        return [text] if text else []


class _Look(NamedTuple):
    is_right: bool
    shows_steps: bool
    finding: StateFinding


def first_difference(
    spec: CoreSpec, link: Link, message: Message, seen: Circumstances
) -> StateFinding:
    """For a message whose digest is wrong in these circumstances."""
    algorithm = spec.algorithm
    if not spec.user:
        return StateFinding()
    if not isinstance(algorithm, Algorithm):
        return _unnamed(f"{algorithm.name} has only a reference function, which shows no steps")
    if message.bits > SHORT_BITS or _steps(algorithm, message) > MAX_STEPS:
        return _unnamed("the message or its output is too long to follow step by step")
    build = spec.user.hdl.text, link
    if build in _costly_builds:
        return _unnamed(_TOO_COSTLY)
    try:
        with Budget(MAX_SECONDS, MAX_MEMORY_BYTES).enforced():
            looks = [_look(spec, algorithm, link, message, seen, "")]
    except OverBudgetError:
        _costly_builds.add(build)
        return _unnamed(_TOO_COSTLY)
    except CheckerError as error:
        cause = str(error).partition("\n")[0].rstrip(".:")
        return _unnamed(f"there is no waveform to search. {cause}")
    if looks[0].is_right:
        return _unnamed("the digest is right when the message is simulated again")
    if not seen.earlier and (dense := _dense(spec, message)):
        about = f" with the message {dense.to_bytes().hex()}"
        # If the core hangs on that one, the first look still stands.
        with suppress(CheckerError):
            looks.append(_look(spec, algorithm, link, dense, seen, about))
    if any(look.is_right and not look.shows_steps for look in looks):
        return _unnamed(_NOT_FOUND)
    differences = [look.finding.difference for look in looks if look.finding.difference]
    if not differences:
        return looks[0].finding
    return StateFinding(min(differences, key=lambda each: (each.block, each.step)))


def _unnamed(reason: str) -> StateFinding:
    return StateFinding(remark=f"No first difference is named: {reason}.")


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
    from host.verify.difference.recording import deinterleaved, record
    from host.verify.difference.sightings import PIECE_BITS, pieces

    digest, signals = record(spec, link, message, seen)
    history = History(algorithm, message)
    blame, is_interleaved = Blame(history, signals), False
    is_followed = blame.shown and (blame.culprits or blame.ends_right)
    if not is_followed and (woven := Blame(history, list(deinterleaved(signals)))).shown:
        blame, is_interleaved = woven, True
    is_right, shows_steps = digest == model_digest(algorithm, message), bool(blame.shown)
    if is_right:
        return _Look(is_right, shows_steps, StateFinding())
    if not blame.culprits:
        finding = StateFinding(None, _ENDS_RIGHT) if blame.ends_right else _unnamed(_NOT_FOUND)
        return _Look(is_right, shows_steps, finding)

    word = next((each for each in blame.culprits if each in blame.homes), blame.culprits[0])
    register = blame.register_of(word).name
    block, step = word.place
    last_step = step + blame.steps_unseen(word.place)
    steps = f"step {step}" if step == last_step else f"one of the steps {step} to {last_step}"
    lines = [f"The first difference{about} is in block {block}, {steps}, in `{register}`."]
    lines.append(f"  {_maker(word)} has {_named(word)}.")
    home = blame.homes.get(word)
    if is_interleaved:
        lines.append("  The core keeps its lanes bit-interleaved.")
    elif home and home.is_steady and (change := home.spot.value_after(home.since)):
        time, got = change
        bits = f"{home.spot.low + PIECE_BITS - 1}:{home.spot.low}"
        should, got = (home.spot.form.of(each) for each in (pieces(word)[home.piece], got))
        lines.append(
            f"  At {time // PICOSECONDS_PER_NS} ns, bits {bits} of `{register}` become {got:08x} "
            f"and not {should:08x}."
        )
    if blame.wrong_initial:
        lines.append(f"  The initial {_named(blame.wrong_initial[0])} is nowhere in the core.")
    if not shows_steps:
        lines.append("  No step's result is in the core. A state in another form looks the same.")
    text = "\n".join(lines)
    difference = FirstDifference(block, step, last_step, array_name(register), message, text)
    return _Look(is_right, shows_steps, StateFinding(difference))


def _named(word: StateWord) -> str:
    group, index = word.slot
    return f"`{group}[{index}]` = {word.value:0{word.width // 4}x}"


def _maker(word: StateWord) -> str:
    if word.turn is None:
        return "At the start, the model"
    name = getattr(word.turn.step, "__name__", "step").replace("_", " ")
    number = f" {int(word.turn.at.index)}" if word.turn.times > 1 else ""
    return f"After its {name}{number}, the model"
