"""`checker gui`, and `checker soak`, which its continuous test stands for."""

import os
import sys
from contextlib import suppress
from enum import StrEnum
from importlib.util import find_spec
from typing import Annotated

from typer import Exit, Option

from host import Checker, ToolError, WrongDigestError
from host.cli.options import CoreArgument, JsonOption, LinkOption, PortOption
from host.cli.output import print_json, progress_bar
from host.cli.storing import ResultsOption


class Theme(StrEnum):
    LIGHT = "light"
    DARK = "dark"


def gui(
    port: PortOption = "sim",
    results: ResultsOption = None,
    theme: Annotated[
        Theme | None, Option(case_sensitive=False, help="By default, the desktop's.")
    ] = None,
) -> None:
    """Open the desktop program."""
    if find_spec("PySide6") is None:
        raise ToolError(
            f"The GUI needs PySide6: `{sys.executable} -m pip install PySide6-Essentials`."
        )
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise ToolError("There is no display. Run this on a desktop, or log in with `ssh -X`.")
    try:
        from host.gui.window import run
    except ImportError as error:
        raise ToolError(
            f"Qt cannot start: {error}. On Debian or Ubuntu: `apt install libegl1 libgl1 "
            "libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0`."
        ) from None
    run(port, results, None if theme is None else theme is Theme.DARK)


def soak(
    core: CoreArgument,
    count: Annotated[int, Option(help="How many messages; with 0, until Ctrl-C.")] = 1000,
    max_bytes: Annotated[int, Option(help="The longest message.")] = 1024,
    seed: Annotated[int, Option(help="Chooses the messages.")] = 0,
    port: PortOption = "sim",
    link: LinkOption = None,
    json: JsonOption = False,
) -> None:
    """Check random messages against the model."""
    from host.soak import soak as run
    from host.verify import Verdict

    with progress_bar(core, count or None) as show, Checker(core, port, link) as checker:
        verdict = Verdict(checker.setup)

        def note(latest: Verdict) -> None:
            nonlocal verdict
            verdict = latest
            show(verdict.passed + verdict.failed)

        with suppress(*[] if count else [KeyboardInterrupt]):
            run(checker, count, max_bytes, seed, note)
    if json:
        print_json(verdict.to_json())
    else:
        print(f"{verdict.setup.core}: {verdict.passed} passed, {verdict.failed} failed.")
        if verdict.shortest:
            print(f"\nThe shortest failure: {verdict.shortest.explain()}")
    if verdict.failed:
        raise Exit(WrongDigestError.exit_status)
