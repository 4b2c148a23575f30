"""What the window remembers. Messages are left out, since they may be private."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
from platformdirs import user_config_path

from boards.tools.own_files import write_files
from protocol.errors import InputError

Values = dict[str, str | bool | float]


class WindowSettings(msgspec.Struct):
    """`dark` is unset while the theme follows the desktop. `fields` are by the title of a tab."""

    core: str = ""
    link: str = ""
    compared: list[str] | None = None
    recent: list[str] = []
    tab: str = ""
    dark: bool | None = None
    size: tuple[int, int] = (1280, 720)
    fields: dict[str, Values] = {}

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """A missing or damaged file must not keep the window from opening."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if path:
                return msgspec.json.decode(path.read_bytes(), type=cls)
        return cls()

    def write(self, path: Path) -> None:
        with suppress(OSError, UnicodeError, InputError):
            text = msgspec.json.format(msgspec.json.encode(self))
            write_files({path: text}, replace=[path], kind="settings")


def users_settings() -> Path:
    return user_config_path("sasebo-checker") / "gui.json"
