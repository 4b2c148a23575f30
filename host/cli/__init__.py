"""The `checker` command. Each module holds a few subcommands, and imports its work lazily."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from host.cli.keying_options import with_keying
from protocol.errors import CheckerError, InputError

# The subcommands in the order of `--help`, each with the function that runs it.
COMMANDS = {
    "list": "listing:list_cores",
    "hash": "hash:hash_message",
    "verify": "verify:verify",
    "soak": "soak:soak",
    "compare": "compare:compare",
    "latency": "studies:latency",
    "throughput": "studies:throughput",
    "workload": "workload:workload",
    "leakage": "leakage:leakage",
    "attack": "attack:attack",
    "demo": "studies:demo",
    "report": "report:report",
    "runs": "runs:runs",
    "rerun": "runs:rerun",
    "baseline": "runs:baseline",
    "gui": "gui:gui",
    "new-core": "new_core:new_core",
    "monitor": "monitor:monitor",
    "synth": "synth:synth",
    "energy": "energy:energy",
    "export": "synth:export",
    "build": "boards:build",
    "load": "boards:load",
    "ports": "boards:ports",
    "serve": "boards:serve",
    "doctor": "boards:doctor",
    "cache": "cache:cache",
}
# Every other command that names cores takes a key and a customisation string.
UNKEYED_COMMANDS = {"report", "baseline", "export", "build", "serve"}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"sasebo-checker {version('sasebo-checker')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def make_app(wanted: str | None = None) -> typer.Typer:
    """The application, with only the subcommand `wanted` if there is one: that starts sooner."""
    app = typer.Typer(
        help="Measure hash cores on a two-FPGA board, real or simulated.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, function = COMMANDS[name].split(":")
        command = getattr(import_module(f"host.cli.{module}"), function)
        app.command(name)(command if name in UNKEYED_COMMANDS else with_keying(command))
    return app


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file's name need not be valid text.
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        make_app(arguments[0] if arguments else None)(arguments, prog_name="checker")
    except CheckerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        # A full disk, a read-only folder or a missing file, wherever it strikes.
        place = f"{error.filename}: " if error.filename else ""
        print(f"Error: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(InputError.exit_status)
