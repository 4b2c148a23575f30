"""`checker soak`."""

from typing import Annotated

from typer import Exit, Option

from host import Checker, WrongDigestError
from host.cli.options import CoreArgument, JsonOption, LinkOption, PortOption
from host.cli.output import print_json, print_skipped, progress_bar
from host.verify.soak import DEFAULT_MAX_BYTES
from host.verify.soak import soak as run_random
from host.verify.verdict import Verdict


def soak(
    core: CoreArgument,
    count: Annotated[int, Option(help="How many messages; with 0, until Ctrl-C.")] = 1000,
    max_bytes: Annotated[int, Option(help="The longest message.")] = DEFAULT_MAX_BYTES,
    seed: Annotated[int, Option(help="Chooses the messages.")] = 0,
    port: PortOption = "sim",
    link: LinkOption = None,
    json: JsonOption = False,
) -> None:
    """Check random messages, and random output lengths, against the model."""
    with progress_bar(core, count or None) as show, Checker(core, port, link) as checker:
        verdict = Verdict(checker.setup)

        def note(latest: Verdict) -> None:
            nonlocal verdict
            verdict = latest
            show(verdict.passed + verdict.failed + verdict.skipped)

        try:
            run_random(checker, count, max_bytes, seed, note)
        except KeyboardInterrupt:
            # It ends an endless run, which has a verdict if it has tested anything.
            if count or not (verdict.passed or verdict.failed):
                raise
    if json:
        print_json(verdict.to_json())
    else:
        print(f"{verdict.setup.core}: {verdict.passed} passed, {verdict.failed} failed.")
        print_skipped(verdict.skip_reasons)
        if verdict.shortest:
            print(f"\nThe shortest failure: {verdict.shortest.explain()}")
    if verdict.failed:
        raise Exit(WrongDigestError.exit_status)
