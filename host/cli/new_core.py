"""`checker new-core`."""

import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from boards.tools.own_files import write_files
from crypto_fpga import external
from crypto_fpga.external.interfaces import INTERFACES
from crypto_fpga.external.manifest import FILE_NAME
from host.cli.options import JsonOption
from host.cli.output import print_json, progress_with_words
from host.new_core.project_files import SUFFIXES
from host.new_core.wishes import SECONDS, Wishes
from protocol.errors import InputError, WrongDigestError

TEMPLATE = Path(external.__file__).with_name("template")

InterfaceName = StrEnum("InterfaceName", {name: name for name in INTERFACES})  # type: ignore[misc]


def new_core(
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[DIR]", help="Where to write. With --from, by default this folder."),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        Option(
            "--from",
            metavar="FILE...",
            help="Your sources, a folder of them, a .f list, or a FuseSoC or Xeda project.",
        ),
    ] = None,
    top: Annotated[str | None, Option(help="The top module or entity.")] = None,
    algorithm: Annotated[
        str | None, Option(help="Try only this algorithm: a name, or your Python file.")
    ] = None,
    interface: Annotated[InterfaceName | None, Option(help="Try only this interface.")] = None,
    seconds: Annotated[
        float, Option(min=0, help="The processor time after which the search stops.")
    ] = SECONDS,
    json: JsonOption = False,
) -> None:
    """Write a core.toml for your own sources, or a small working core to start from.

    With --from it finds the top, its interface and its ports, and writes a draft. It then tries
    byte orders, modes and algorithms until the vectors pass. Nothing is overwritten.
    """
    paths = paths or []
    # An option takes one value, so the other files after --from come as arguments.
    more = [path for path in paths if sources and _is_source(path, sources)]
    folders = [path for path in paths if path not in more]
    if len(folders) > 1 or not (folders or sources):
        raise InputError("Name one folder to write to. Put --from before each folder of sources.")
    folder = folders[0] if folders else Path()
    if sources:
        wishes = Wishes(top, algorithm, interface, seconds)
        _describe([*sources, *more], folder / FILE_NAME, wishes, json)
    elif top or algorithm or interface:
        raise InputError("--top, --algorithm and --interface describe the sources after --from.")
    else:
        _copy_template(folder, json)


def _is_source(path: Path, sources: list[Path]) -> bool:
    """A file, or a mistyped one. Any other name is a folder's, such as `sha-v1.0`."""
    suffixes = {*SUFFIXES, *(each.suffix.lower() for each in sources if each.is_file())}
    return path.is_file() or (path.suffix.lower() in suffixes - {""} and not path.is_dir())


def _describe(sources: list[Path], manifest: Path, wishes: Wishes, json: bool) -> None:
    from host.new_core.describe import describe

    written: list[object] = []
    try:
        with progress_with_words() as progress:
            progress(0, "Reading the sources")
            draft = describe(sources, manifest, wishes, progress, on_draft=written.append)
    except BaseException:
        if written:
            print(f"The best draft so far is in {manifest}.", file=sys.stderr)
        raise
    if json:
        outcome = {"passes": not draft.problem, "problem": draft.problem, "trials": draft.trials}
        print_json({"manifest": str(manifest), **outcome, "notes": draft.notes, "keys": draft.keys})
    else:
        print(draft.text, *draft.notes, sep="\n")
        verdict = "and the vectors pass. Next:"
        if draft.problem:
            verdict = f"as a draft. {draft.problem}\nAfter that:"
        print(f"Wrote {manifest}, {verdict}\n  checker verify {shlex.quote(str(manifest))}")
    if draft.problem:
        raise Exit(WrongDigestError.exit_status)


def _copy_template(folder: Path, json: bool) -> None:
    from host.new_core.describe import refuse_if_there

    files = sorted(TEMPLATE.iterdir())
    for file in files:
        refuse_if_there(folder / file.name)
    write_files({folder / file.name: file.read_bytes() for file in files}, kind="core")
    if json:
        print_json({"manifest": str(folder / FILE_NAME)})
    else:
        print(f"Wrote {' and '.join(file.name for file in files)} to {folder}. Next:")
        print(f"  checker verify {shlex.quote(str(folder / FILE_NAME))}")
