"""`checker gui`."""

import os
import sys
from enum import StrEnum
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from host import ToolError
from host.cli.options import PortOption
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
