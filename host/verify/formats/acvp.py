"""NIST's ACVP JSON, for SHA-2, SHA-3, SHAKE, cSHAKE, KMAC, Ascon and HMAC."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from crypto_fpga.keying import Keying
from crypto_fpga.message import MAX_OUTPUT_BYTES, Message, first_bits
from host.verify.chains import hmac_chain, last_digests, varying_customisation, varying_output
from host.verify.formats.entries import JsonObject
from host.verify.vectors import (
    MEANT_TO_BE_WRONG,
    Chain,
    StatedDigest,
    Vector,
    VectorFile,
    VectorTerms,
    skipped,
)
from protocol.errors import InputError

# A large data test above this size runs only when asked for. NIST's have 1 to 8 GiB.
LARGE_BYTES = 64 << 20

_ANSWERS = ("md", "mac", "resultsArray")
_QUESTIONS = ("msg", "largeMsg")


class _Shifts(NamedTuple):
    """Whether a partial byte's bits must move from its top to its bottom."""

    message: bool
    output: bool


class VectorSet:
    """The tests of one algorithm: their questions, their expected results, or both."""

    def __init__(self, top: JsonObject, position: int | None):
        self.number = top.fields.get("vsid")
        self.algorithm = top.text("algorithm", "") + top.text("mode", "")
        self.is_fips202 = top.fields.get("revision") == "FIPS202"
        self.terms = VectorTerms(self.algorithm or None, vector_set=position)
        self.tests = dict(top.tests(f"vector set {position}, " if position else ""))
        self.asks = any(name in test for test in self.tests.values() for name in _QUESTIONS)
        self.answers = any(map(_has_answer, self.tests.values()))

    def completes(self, other: "VectorSet") -> bool:
        """Whether one is a prompt and the other its results."""
        halves = {(each.asks, each.answers) for each in (self, other)}
        return (
            halves == {(True, False), (False, True)}
            and self.number == other.number
            and (self.algorithm == other.algorithm or not (self.algorithm and other.algorithm))
        )


class AcvpFile:
    """One vector set or, after a header, a list of them. Some may be of other algorithms."""

    def __init__(self, sets: list[VectorSet]):
        self.sets = sets
        self.asks = any(each.asks for each in sets)

    @staticmethod
    def found_in(document: Any) -> "AcvpFile | None":
        tops = list(_sets_in(document))
        numbered = enumerate(tops, 1) if len(tops) > 1 else [(None, top) for top in tops]
        return AcvpFile([VectorSet(top, position) for position, top in numbered]) if tops else None

    @property
    def is_half(self) -> bool:
        """Whether it has only results, or questions without any."""
        if not self.asks:
            return any(each.answers for each in self.sets)
        return not any(self.results_of(each) for each in self.sets if each.asks)

    def completes(self, other: "AcvpFile") -> bool:
        return any(ours.completes(theirs) for ours in self.sets for theirs in other.sets)

    def results_of(self, prompt: VectorSet) -> VectorSet | None:
        """Sample sets share one number, so those of one algorithm pair up in their order."""
        if prompt.answers:
            return prompt
        found = [each for each in self.sets if each.completes(prompt)]
        position = prompt.terms.vector_set
        return min(found, key=lambda each: each.terms.vector_set != position, default=None)


def read_acvp(prompts: AcvpFile, results: AcvpFile, file: VectorFile) -> None:
    file.unit = "test case"
    for each in prompts.sets:
        if each.asks:
            _read_set(each, results.results_of(each) or each, file)
        elif not any(map(each.completes, prompts.sets)):
            obstacle = "it has no message to hash"
            file.vectors += [skipped(number, each.terms, obstacle) for number in each.tests]


def _sets_in(document: Any, depth: int = 0) -> Iterator[JsonObject]:
    """A session's responses may be joined into a list of lists."""
    if isinstance(document, list) and depth < 2:
        for each in document:
            yield from _sets_in(each, depth + 1)
    elif isinstance(document, dict):
        top = JsonObject.of(document, "at the top")
        if "testGroups" in top:
            yield top


def _has_answer(test: JsonObject) -> bool:
    # In a verification test, the tag is part of the question.
    names = ("testPassed",) if test.text("testType", "") == "MVT" else (*_ANSWERS, "testPassed")
    return any(name in test for name in names)


def _read_set(prompt: VectorSet, results: VectorSet, file: VectorFile) -> None:
    name, terms = prompt.algorithm.upper(), prompt.terms
    is_keccak = name.startswith(("SHA3", "SHAKE", "CSHAKE", "KMAC"))
    output, length = ("mac", "macLen") if name.startswith("KMAC") else ("md", "outLen")
    tests = {n: each.over(results.tests.get(n, each)) for n, each in prompt.tests.items()}
    # FIPS 202 has a partial byte's bits at the bottom. ACVP's server has a message's at the top,
    # and since the revision "FIPS202" an output's too, while its specification shows neither.
    shifts = _Shifts(
        message=is_keccak and _is_on_top(tests.values(), "msg", _length_name(name), usually=True),
        output=is_keccak and _is_on_top(tests.values(), output, length, prompt.is_fips202),
    )
    for number, test in tests.items():
        try:
            if not _has_answer(test):
                raise test.error("it has no expected result")
            if not test.flag("testPassed", default=True):
                file.vectors.append(skipped(number, terms, MEANT_TO_BE_WRONG))
            elif name.startswith("HMAC-"):
                algorithm = prompt.algorithm[len("HMAC-") :]
                file.chains.append(_hmac(test, number, terms._replace(algorithm=algorithm)))
            elif test.number("csLen", 0) % 8:
                file.vectors.append(skipped(number, terms, "a string that ends within a byte"))
            elif "resultsArray" in test:
                file.chains += _monte_carlo(test, number, terms, is_keccak)
            else:
                file.vectors.append(_vector(test, number, terms, shifts))
        except InputError as error:
            raise test.error(str(error).rstrip(".")) from None


def _length_name(algorithm: str) -> str:
    return "msgLen" if algorithm.startswith("KMAC") else "len"


def _keying(test: JsonObject) -> Keying | None:
    if "cs" in test:
        return Keying(customisation=test.hex("cs")[: test.number("csLen", 1 << 32) // 8])
    if not any(each in test for each in ("key", "customization", "customizationHex")):
        return None
    if test.text("customizationHex", ""):
        string = test.hex("customizationHex")
    elif test.flag("hexCustomization") and "customization" in test:
        string = test.hex("customization")
    else:
        string = test.text("customization", "").encode()
    if "key" not in test:
        return Keying(None, string, test.text("functionName", "").encode() or None)
    # The server hashes a key's partial byte as it is written, with its bits at the top.
    bits = test.number("keyLen", 8 * len(test.hex("key")))
    key = test.hex("key")[: (bits + 7) // 8]
    return Keying(key, string, xof=test.flag("xof") or None, key_bits=bits if bits % 8 else None)


def _is_on_top(tests: Iterable[JsonObject], name: str, length: str, usually: bool) -> bool:
    """Where most partial bytes of a field keep their bits, as their unused ones are zero."""
    votes = 0
    for test in tests:
        if (bits := test.number(length, 0)) % 8 and name in test:
            data = test.hex(name)[: bits // 8 + 1]
            if len(data) > bits // 8:
                votes += data == first_bits(data, bits, "high")
                votes -= data == first_bits(data, bits, "low")
    return votes > 0 if votes else usually


def _shifted(data: bytes, bits: int, shifts: bool) -> bytes:
    whole, used = divmod(bits, 8)
    if shifts and used and len(data) > whole:
        return data[:whole] + bytes([data[whole] >> 8 - used])
    return data


def _vector(test: JsonObject, number: int, terms: VectorTerms, shifts: _Shifts) -> Vector:
    output, length = ("mac", "macLen") if "mac" in test else ("md", "outLen")
    digest = test.digest(output)
    if "largeMsg" in test:
        message = _large(test.entry("largeMsg"))
        terms = terms._replace(is_large=message.bits > 8 * LARGE_BYTES)
    else:
        data = test.hex("msg")
        size = test.number("len" if "len" in test else "msgLen", 8 * len(data))
        message = Message.of(_shifted(data, size, shifts.message), size)
    bits = test.number(length, 0) or 8 * len(digest)
    if (bits + 7) // 8 != len(digest):
        raise test.error(f"`{length}` is {bits}, but `{output}` has {8 * len(digest)} bits")
    message = replace(message, output_bits=bits, keying=_keying(test))
    return Vector(message, _shifted(digest, bits, shifts.output), number, terms)


def _large(large: JsonObject) -> Message:
    content, bits = large.hex("content"), large.number("fullLength")
    content_bits = large.number("contentLength", 8 * len(content))
    if large.text("expansionTechnique", "repeating").lower() != "repeating":
        raise large.error("the only `expansionTechnique` is `repeating`")
    if not 0 < content_bits <= 8 * len(content) or content_bits % 8 or bits % 8:
        raise large.error("a large message and its `content` must be whole bytes")
    content = content[: content_bits // 8]
    times, rest = divmod(bits // 8, len(content))
    repeated = Message.repeated(content, times)

    def read() -> Iterator[bytes]:
        yield from repeated.read()
        yield content[:rest]

    return Message(bits, read)


def _monte_carlo(test: JsonObject, number: int, terms: VectorTerms, is_keccak: bool) -> list[Chain]:
    seed = test.hex("msg")
    answers = [StatedDigest(each.digest("md"), number) for each in test.entries("resultsArray")]
    if test.number("maxOutLen", 0):
        least, most = test.number("minOutLen"), test.number("maxOutLen")
        if _keying(test):
            step = test.number("outLenIncrement", 8)
            if not (step and 16 <= least <= most <= 8 * MAX_OUTPUT_BYTES):
                raise test.error(f"no output has from {least} to {most} bits in steps of {step}")
            results = list(test.entries("resultsArray"))
            shifts = _is_on_top(results, "md", "outLen", usually=True)
            answers = [
                StatedDigest(_shifted(each.digest("md"), each.number("outLen", 0), shifts), number)
                for each in results
            ]
            lengths, is_hex = range(least, most + 1, step), test.flag("hexCustomization")
            return varying_customisation(seed, lengths, is_hex, answers, terms)
        return varying_output(seed, least, most, answers, terms)
    count = 1 if is_keccak else 3
    if test.text("mctVersion", "standard").lower() == "standard":
        return last_digests(count, seed, answers, terms)
    bits = Message.of(seed, test.number("len", 8 * len(seed))).bits
    return last_digests(count, seed, answers, terms, partial(_fitted, bits, is_keccak))


def _fitted(bits: int, shifts: bool, data: bytes) -> Message:
    """In the alternate Monte Carlo test, every message is cut or filled to the seed's length."""
    return Message.of(_shifted(data.ljust((bits + 7) // 8, b"\0"), bits, shifts), bits)


def _hmac(test: JsonObject, number: int, terms: VectorTerms) -> Chain:
    odd = any(test.number(name, 0) % 8 for name in ("keyLen", "msgLen", "macLen"))
    terms = terms._replace(is_tag=True, obstacle="HMAC with a partial byte" if odd else None)
    key, data = (
        test.hex(name)[: test.number(f"{name}Len", 1 << 32) // 8] for name in ("key", "msg")
    )
    return hmac_chain(key, data, StatedDigest(test.digest("mac"), number), terms)
