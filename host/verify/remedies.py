"""Trying changes to a user's manifest on a message that failed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from crypto_fpga.catalog import CoreSpec, user_core
from crypto_fpga.external.hints import remedies
from crypto_fpga.message import Message
from crypto_fpga.model import model_digest
from host.verify.repeat import Circumstances, fails
from protocol.errors import CheckerError
from protocol.link import Link


def tried_remedies(
    spec: CoreSpec, link: Link, message: Message, seen: Circumstances
) -> Iterator[str]:
    """The advice for each change with which the digest is right, where without it is wrong."""
    if not (user := spec.user):
        return
    right = model_digest(spec.algorithm, message)
    for remedy in remedies(user, message, is_on_link=link is not Link.PORTS):
        with suppress(CheckerError):
            # It may have failed only on a board, or only after a long run.
            if not fails(spec, link, message, right, seen):
                return
            changed = user_core(replace(user.manifest, **remedy.keys), lambda _: user.hdl)
            if not fails(changed, link, message, right, seen):
                yield remedy.advice
