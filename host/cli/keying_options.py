"""`--key` and `--customisation`, for every command that hashes on a core."""

import inspect
from functools import wraps
from typing import Annotated, Any

from typer import Option

from crypto_fpga.keying import Keying
from host.cli.options import Command, with_parameters
from protocol.errors import InputError

_OPTIONS = {
    "key": Option(metavar="HEX", help="The key of a keyed function, such as KMAC."),
    "customisation": Option(
        "--customisation",
        "--customization",
        metavar="TEXT",
        help="The customisation string of a function that has one, such as cSHAKE.",
    ),
}


def with_keying(command: Command) -> Command:
    """The options become the suffix of the names in `core` or `cores`, and so reach the store.

    A command that has an option of the same name keeps its own. One without cores gets none.
    """
    own = inspect.signature(command, eval_str=True).parameters
    argument = "core" if "core" in own else "cores"
    if argument not in own:
        return command
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, option],
        )
        for name, option in _OPTIONS.items()
        if name not in own
    ]

    @wraps(command)
    def run(**given: Any) -> None:
        typed = dict.fromkeys(_OPTIONS) | {each.name: given.pop(each.name) for each in added}
        keying, named = Keying.typed(**typed), given[argument]
        if keying.given:
            if not named:
                raise InputError("--key and --customisation are for the cores that you name.")
            if argument == "core":
                given["core"] = keying.applied_to(str(named))
            else:
                given["cores"] = [keying.applied_to(str(each)) for each in named]
        command(**given)

    return with_parameters(run, [*own.values(), *added])
