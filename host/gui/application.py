"""Starting Qt, and showing the window."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from host.gui.settings import WindowSettings, users_settings
from host.gui.widgets import is_dark, set_theme
from host.gui.window import Window


def run(
    port: str, results: Path | None, dark: bool | None, give_up: Callable[[str], object]
) -> None:
    """Show the window until it is closed. With `dark` unset, the theme is that of last time.

    `give_up` is called with a reason if Qt can open no window, and must end the process.
    """
    application, settings = _application(give_up), users_settings()
    application.setStyle("Fusion")
    dark = WindowSettings.read(settings).dark if dark is None else dark
    set_theme(is_dark() if dark is None else dark)
    # Python's own handler would wait for Qt's loop to end. Workers get the signal too, and stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window(port, results, settings)
    window.show()
    window.look_for_boards_soon()
    application.exec()


def _application(give_up: Callable[[str], object]) -> QApplication:
    warnings: list[str] = []

    def on_message(kind: QtMsgType, _: object, text: str) -> None:
        warnings.append(text)
        if kind == QtMsgType.QtFatalMsg:
            give_up(f"{warnings[0].splitlines()[0].rstrip(' .')}.")

    qInstallMessageHandler(on_message)
    application = QApplication(["checker"])
    qInstallMessageHandler(None)
    sys.stderr.writelines(f"{each}\n" for each in warnings)
    return application
