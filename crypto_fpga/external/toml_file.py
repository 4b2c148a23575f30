"""Reading a TOML file that a user wrote."""

import tomllib
from pathlib import Path
from typing import Any

from protocol.errors import InputError

MAX_BYTES = 1 << 20


def read_toml(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is too large: the limit is {MAX_BYTES >> 20} MiB.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it in that encoding.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, and / in paths."
        ) from None
