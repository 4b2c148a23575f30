"""What the user has filled in, for a worker and as the command that does the same."""

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from host.checker import SIMULATOR
from host.on_board import Place, Rig
from host.results.form import Form
from protocol.errors import InputError


def command(*words: object, **options: object) -> str:
    """A `checker` command. An empty option is left out, and `True` is a flag."""
    line = ["checker", *map(str, words)]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            line.append(flag)
        elif value:
            line += [flag, str(value)]
    return shlex.join(line)


def _bits(typed: str, when_empty: str) -> int | None:
    digits = typed.strip()
    if digits and not (digits.isdecimal() and len(digits) < 20):
        raise InputError(
            f"{digits[:40]!r} is not a number of bits. Leave it empty for {when_empty}."
        )
    return int(digits) if digits else None


@dataclass(frozen=True)
class Picked:
    """The board, core and link at the top of the window, and any unusual result store.

    `rig` is there if the Board tab asks that sweeps build and load each core.
    """

    port: str
    core: str
    link: str | None
    results: Path | None
    rig: Rig | None = None

    @property
    def place(self) -> Place:
        return self.rig or self.port

    @property
    def port_option(self) -> str | None:
        return None if self.port == SIMULATOR else self.port


@dataclass(frozen=True)
class MessageInput:
    form: Literal["text", "hex", "file"]
    content: str
    bits: str = ""
    output: str = ""
    key: str = ""
    customisation: str = ""
    # That of a vector, which may hold more than can be typed. It takes the place of those two.
    keying: Keying | None = None

    @property
    def path(self) -> Path:
        # `Path.expanduser` raises for a half-typed user's name.
        return Path(os.path.expanduser(self.content))  # noqa: PTH111

    def keyed(self, choice: Picked) -> Picked:
        keying = self.keying or Keying.typed(self.key.strip() or None, self.customisation or None)
        return replace(choice, core=keying.applied_to(choice.core))

    def message(self) -> Message:
        message = self._read(_bits(self.bits, "all"))
        return message.with_output(_bits(self.output, "the default output"))

    def _read(self, bits: int | None) -> Message:
        if self.form == "text":
            return Message.of(os.fsencode(self.content), bits)
        if self.form == "hex":
            return Message.from_hex(self.content, bits)
        if not self.content:
            raise InputError("Choose a file to hash.")
        return Message.from_file(self.path, bits)

    def command(self, choice: Picked, trace: str | None = None) -> str:
        is_file = self.form == "file"
        given = [self.path] if is_file else [f"--{self.form}", self.content]
        options = {"bits": self.bits.strip(), "link": choice.link, "port": choice.port_option}
        options |= {"output_bits": self.output.strip(), "trace": trace}
        if self.keying:
            return command("hash", self.keyed(choice).core, *given, **options)
        options |= {"key": self.key.strip(), "customisation": self.customisation}
        return command("hash", choice.core, *given, **options)


@dataclass(frozen=True)
class Study:
    """A command that stores results. `options` are its options as typed, by their names."""

    form: type[Form]
    cores: list[str]
    options: dict[str, Any]
    choice: Picked

    @property
    def argument(self) -> str:
        return str(self.options.get(self.form.argument, ""))

    def command(self) -> str:
        form, options = self.form, dict(self.options)
        words = [form.command, options.pop(form.argument)] if form.argument else [form.command]
        if form.on_a_board:
            options["port"] = self.choice.port_option
            options |= self.choice.rig.to_json() if self.choice.rig else {}
        options["results"] = self.choice.results
        if form.one_core and self.cores:
            return " && ".join(command(*words, core, **options) for core in self.cores)
        return command(*words, *self.cores, **options)
