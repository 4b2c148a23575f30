"""The errors that a user can meet. Each says what happened and what to do next."""


class CheckerError(Exception):
    """Base of every expected error. `exit_status` is what the command line returns for it."""

    exit_status = 2


class WrongDigestError(CheckerError):
    """A core's digest differs from the expected one."""

    exit_status = 1


class InputError(CheckerError):
    """Bad usage, or a bad file or value."""

    exit_status = 2


class BoardError(CheckerError):
    """A fault of the USB connection, the board, the link or the core."""

    exit_status = 3


class ToolError(CheckerError):
    """A missing tool or a failed build."""

    exit_status = 4
