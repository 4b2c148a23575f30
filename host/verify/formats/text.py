"""Files of `Name = value` lines: NIST CAVP, the SHA-3 competition, the lightweight API, BLAKE2."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from crypto_fpga.keying import Keying
from crypto_fpga.message import Message
from host.verify.chains import hmac_chain, last_digests, shifted_in, varying_output
from host.verify.vectors import Chain, Malformed, StatedDigest, Vector, VectorFile, VectorTerms
from protocol.errors import InputError

_ALIASES = {"output": "md", "squeezed": "md", "hash": "md", "in": "msg"}
_ALIASES |= {"customization": "customisation"}
_FIELDS = {"len", "msg", "count", "j", "seed", "repeat", "text", "md", "outputlen"}
_FIELDS |= {"key", "klen", "tlen", "mac", "z", "customisation", "functionname", "domain", *_ALIASES}
# CAVP's Monte Carlo `.txt` shows a few steps. The checkpoint that follows depends on all of them.
_INTERMEDIATE = {"i", "m", "mdi"}
_LEAST, _MOST = "minimum output length (bits)", "maximum output length (bits)"
_HEADINGS = {"l", "outputlen", _LEAST, _MOST}

_PLAIN = VectorTerms()
# Only the files of the lightweight API call the customisation string `Z`.
_CUSTOMISED_ASCON = VectorTerms("Ascon-CXOF128")


class _Field(NamedTuple):
    text: str
    line: int


_Record = dict[str, _Field]


@dataclass
class _MonteCarlo:
    seed: bytes
    headings: _Record
    counter: str = ""
    answers: list[StatedDigest] = field(default_factory=list)


def read_text_vectors(text: str, file: VectorFile) -> None:
    headings: _Record = {}
    tests: list[_MonteCarlo] = []
    digest_bytes = None
    # Whether the first vector has a `Len`. All the others must do as it does.
    states_length = None
    for is_heading, record in _records(text):
        line = _first_line(record)
        if is_heading:
            headings, digest_bytes = headings | record, None
            continue
        if "seed" in record:
            tests.append(_MonteCarlo(_hex(record, "seed"), headings))
            continue
        if "mac" in record:
            file.chains.append(_hmac(record, headings, line))
            continue
        digest, output_bits = _digest(record, headings)
        digest_bytes = digest_bytes or len(digest)
        if output_bits is None and len(digest) != digest_bytes and "z" not in record:
            problem = f"MD has {len(digest)} bytes, where the first one has {digest_bytes}"
            raise _at(record["md"].line, problem)
        if _opens_shake_monte_carlo(record, headings):
            tests.append(_MonteCarlo(_hex(record, "msg"), headings))
            del record["msg"]
            line = _first_line(record)
        if "msg" in record:
            states_length = "len" in record if states_length is None else states_length
            if states_length != ("len" in record):
                raise _at(line, "only some of the vectors up to this one have a Len")
            terms = _CUSTOMISED_ASCON if "z" in record else _PLAIN
            file.vectors.append(Vector(_message(record, output_bits, line), digest, line, terms))
        elif "repeat" in record and "text" in record:
            file.vectors.append(Vector(_message(record, output_bits, line), digest, line))
        elif tests and record.keys() - {"outputlen"} in ({"j", "md"}, {"count", "md"}):
            test = tests[-1]
            test.counter = "j" if "j" in record else "count"
            if _number(record, test.counter) != len(test.answers):
                raise _at(line, f"expected checkpoint {len(test.answers)}")
            test.answers.append(StatedDigest(digest, line))
        else:
            raise _at(line, "this MD has no Msg, no Repeat and Text, and no Seed before it")
    for test in tests:
        if test.answers:
            file.chains += _monte_carlo(test)


def _records(text: str) -> Iterator[tuple[bool, _Record]]:
    """Each heading in brackets, and the fields up to each digest or seed, by lower-case name."""
    record: _Record = {}
    started = False
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip()
        if not line or line[0] == "#":
            continue
        name, separator, value = line.partition("=" if "=" in line else ":")
        key = name.rstrip().lower() if separator else line.split()[0].lower()
        if line[0] == "[":
            if separator and (key := key[1:].lstrip()) in _HEADINGS:
                yield True, {key: _Field(value.removesuffix("]").strip(), number)}
            continue
        if key in _INTERMEDIATE and "count" in record and "msg" not in record:
            continue
        is_field = key in _FIELDS and (key not in _ALIASES or (separator and _is_hex(value)))
        if not (started or is_field):
            continue  # A title.
        if not separator or key not in _FIELDS:
            raise _at(number, f"expected a line like `Len = 8`, not {line[:40]!r}")
        key = _ALIASES.get(key, key)
        if key in record:
            raise _at(record[key].line, "this vector has no MD")
        started = True
        record[key] = _Field(value.lstrip(), number)
        if key in ("md", "mac", "seed"):
            yield False, record
            record = {}
    if record:
        raise _at(_first_line(record), "this vector has no MD")


def _first_line(record: _Record) -> int:
    return next(iter(record.values())).line


def _is_hex(value: str) -> bool:
    """A title may well start with a word like "Hash:"."""
    return re.fullmatch(r"[\s0-9a-fA-F]*", value) is not None


def _digest(record: _Record, headings: _Record) -> tuple[bytes, int | None]:
    """The digest, and the length that an extendable output is asked for."""
    digest, stated = _hex(record, "md"), record if "outputlen" in record else headings
    bits = _number(stated, "outputlen") if "outputlen" in stated else None
    if not digest:
        raise _at(record["md"].line, "MD is empty")
    if bits is not None and (bits + 7) // 8 != len(digest):
        raise _at(record["md"].line, f"Outputlen is {bits}, but Output has {8 * len(digest)} bits")
    return digest, bits


def _opens_shake_monte_carlo(record: _Record, headings: _Record) -> bool:
    """Its seed is called `Msg`, and stands before the first `COUNT`."""
    has_both = _LEAST in headings and _MOST in headings and "msg" in record and "count" in record
    return has_both and record["msg"].line < record["count"].line


def _message(record: _Record, output_bits: int | None, line: int) -> Message:
    try:
        if "msg" not in record:
            message = Message.repeated(record["text"].text.encode(), _number(record, "repeat"))
            return message.with_output(output_bits).with_keying(_keying(record))
        data = _hex(record, "msg")
        bits = _number(record, "len") if "len" in record else 8 * len(data)
        if bits > 8 * len(data):
            raise _at(record["msg"].line, f"Len is {bits}, but Msg has {8 * len(data)} bits")
        message, keying = Message.of(data, bits), _keying(record)
        return (
            Message(bits, message.read, output_bits, keying) if output_bits or keying else message
        )
    except InputError as error:
        raise _at(line, str(error).rstrip(".")) from None


def _keying(record: _Record) -> Keying | None:
    if record.keys().isdisjoint(("key", "z", "customisation", "functionname", "domain")):
        return None
    key, z, string, name, domain = (
        _hex(record, each) if each in record else None
        for each in ("key", "z", "customisation", "functionname", "domain")
    )
    number = None if domain is None else int.from_bytes(domain)
    # BLAKE2's files have an empty `key` where there is none.
    return Keying(key or None, string if z is None else z, name, number)


def _hmac(record: _Record, headings: _Record, line: int) -> Chain:
    if not {"key", "msg"} <= record.keys():
        raise _at(line, "this Mac needs a Key and a Msg")
    key, tag = _hex(record, "key"), _hex(record, "mac")
    for name, value in (("klen", key), ("tlen", tag)):
        if name in record and _number(record, name) != len(value):
            raise _at(record[name].line, f"the value that this length is of has {len(value)} bytes")
    if not tag:
        raise _at(record["mac"].line, "Mac is empty")
    digest_bits = 8 * _number(headings, "l") if "l" in headings else None
    terms = VectorTerms(is_tag=True, digest_bits=digest_bits)
    return hmac_chain(key, _message(record, None, line).to_bytes(), StatedDigest(tag, line), terms)


def _monte_carlo(test: _MonteCarlo) -> list[Chain]:
    seed, answers, headings = test.seed, test.answers, test.headings
    digest, line = answers[0]
    if test.counter == "j":
        return shifted_in(seed, answers, _PLAIN)
    if {_LEAST, _MOST} <= headings.keys():
        least, most = _number(headings, _LEAST), _number(headings, _MOST)
        try:
            return varying_output(seed, least, most, answers, _PLAIN)
        except InputError as error:
            raise _at(headings[_MOST].line, str(error).rstrip(".")) from None
    # CAVP's SHA-2 files give L in bytes and its SHA-3 files in bits; nothing else tells them apart.
    length = _number(headings, "l") if "l" in headings else None
    if length not in (len(digest), 8 * len(digest)):
        raise _at(line, "a CAVP Monte Carlo test needs its `[L = ...]` line")
    return last_digests(3 if length == len(digest) else 1, seed, answers, _PLAIN)


def _hex(record: _Record, key: str) -> bytes:
    try:
        return bytes.fromhex(record[key].text.lower().removeprefix("0x"))
    except ValueError:
        raise _at(record[key].line, "expected an even number of hex digits") from None


def _number(record: _Record, key: str) -> int:
    text, line = record[key]
    if not (text.isascii() and text.isdigit() and len(text) < 20):
        raise _at(line, f"expected a whole number, not {text[:40]!r}")
    return int(text)


def _at(line: int, problem: str) -> Malformed:
    return Malformed(f"line {line}", problem)
