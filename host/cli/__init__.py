"""The `checker` command. Each module holds a few subcommands, and imports its work lazily."""

import sys
from importlib import import_module

import typer

from protocol.errors import CheckerError, InputError

# The subcommands in the order of `--help`, each with the function that runs it.
COMMANDS = {
    "list": "cores:list_cores",
    "hash": "cores:hash_message",
    "verify": "verify:verify",
    "soak": "gui:soak",
    "latency": "studies:latency",
    "throughput": "studies:throughput",
    "demo": "studies:demo",
    "report": "report:report",
    "runs": "studies:runs",
    "rerun": "studies:rerun",
    "gui": "gui:gui",
    "new-core": "own_cores:new_core",
    "monitor": "own_cores:monitor",
    "synth": "synth:synth",
    "export": "synth:export",
    "build": "boards:build",
    "load": "boards:load",
    "ports": "boards:ports",
    "serve": "boards:serve",
    "doctor": "boards:doctor",
}


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Measure hash cores on a two-FPGA board, real or simulated.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, place in COMMANDS.items():
        module, function = place.split(":")
        app.command(name)(getattr(import_module(f"host.cli.{module}"), function))
    return app


def main(arguments: list[str] | None = None) -> None:
    try:
        make_app()(arguments, prog_name="checker")
    except CheckerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except OSError as error:
        # A full disk, a read-only folder or a missing file, wherever it strikes.
        place = f"{error.filename}: " if error.filename else ""
        print(f"Error: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(InputError.exit_status)
