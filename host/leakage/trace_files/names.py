"""The arrays of a file of traces, and finding them among what it holds."""

from collections.abc import Iterable

from protocol.errors import InputError

TRACES, FIXED, MESSAGES, DIGESTS = "traces", "fixed", "messages", "digests"
ROWS = {
    TRACES: "real numbers, one row a trace",
    FIXED: "one boolean a trace",
    MESSAGES: "bytes, one row a trace",
    DIGESTS: "bytes, one row a trace",
}


def find(wanted: str, names: Iterable[str]) -> str:
    """The name, in any letter case and in any one group."""
    names = list(names)
    alike = [name for name in names if name.lower().rpartition("/")[2] == wanted]
    if wanted in alike:
        return wanted
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(f"It has several `{wanted}`: {', '.join(alike[:12])}. Keep one in a file.")
    held = ", ".join(names[:12]) or "nothing"
    raise InputError(f"It has no `{wanted}`, but {held}. It needs that: {ROWS[wanted]}.")
