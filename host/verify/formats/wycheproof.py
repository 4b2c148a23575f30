"""Wycheproof's JSON for HMAC and KMAC."""

from typing import Any

from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from host.verify.chains import hmac_chain
from host.verify.formats.entries import JsonObject
from host.verify.vectors import (
    MEANT_TO_BE_WRONG,
    StatedDigest,
    Vector,
    VectorFile,
    VectorTerms,
    skipped,
)


def is_wycheproof(document: Any) -> bool:
    names = {name.lower() for name in document} if isinstance(document, dict) else set()
    return "testgroups" in names and not names.isdisjoint(("numberoftests", "schema"))


def read_wycheproof(document: Any, file: VectorFile) -> None:
    top = JsonObject.of(document, "at the top")
    name, file.unit = top.text("algorithm"), "test case"
    if not name.upper().startswith(("HMAC", "KMAC")):
        raise top.error(f"of Wycheproof's files only those for HMAC and KMAC run, not {name[:40]}")
    is_hmac = name.upper().startswith("HMAC")
    terms = VectorTerms(name[len("HMAC") :], is_tag=True) if is_hmac else VectorTerms(name)
    for number, test in top.tests():
        result = test.text("result").lower()
        if result not in ("valid", "acceptable", "invalid"):
            raise test.error("`result` is `valid`, `acceptable` or `invalid`")
        if result == "invalid":
            file.vectors.append(skipped(number, terms, MEANT_TO_BE_WRONG))
            continue
        key, data, tag = test.hex("key"), test.hex("msg"), test.digest("tag")
        if test.number("tagSize", 8 * len(tag)) != 8 * len(tag):
            raise test.error(f"`tag` has {8 * len(tag)} bits, which is not its `tagSize`")
        if is_hmac:
            file.chains.append(hmac_chain(key, data, StatedDigest(tag, number), terms))
        else:
            message = Message.of(data).with_output(8 * len(tag)).with_keying(Keying(key))
            file.vectors.append(Vector(message, tag, number, terms))
