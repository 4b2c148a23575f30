"""`checker gui`."""

import os
import sys
from enum import StrEnum
from importlib.util import find_spec
from typing import Annotated, NoReturn

from typer import Option

from host import ToolError
from host.cli.options import PortOption
from host.cli.storing import ResultsOption


class ThemeName(StrEnum):
    LIGHT = "light"
    DARK = "dark"


def gui(
    port: PortOption = "sim",
    results: ResultsOption = None,
    theme: Annotated[
        ThemeName | None,
        Option(case_sensitive=False, help="By default as last time, or the desktop's."),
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
        from host.gui.application import run
    except ImportError as error:
        raise ToolError(_explained(f"{error}.")) from None
    run(port, results, None if theme is None else theme is ThemeName.DARK, _give_up)


def _explained(complaint: str) -> str:
    from host.gui.libraries import why_not_started

    desktop = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    platforms = (os.environ.get("QT_QPA_PLATFORM") or desktop).split(";")
    return why_not_started(complaint, [each.partition(":")[0] for each in platforms])


def _give_up(complaint: str) -> NoReturn:
    """Called from inside Qt, which aborts the process on return and passes on no exception."""
    print(f"Error: {_explained(complaint)}", file=sys.stderr, flush=True)
    os._exit(ToolError.exit_status)
