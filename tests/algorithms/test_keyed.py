"""Functions with a key or a customisation string, against PyCryptodome."""

import json
import shlex
from random import Random

import pytest
from Crypto.Hash import KMAC128, KMAC256, TurboSHAKE128, TurboSHAKE256, cSHAKE128, cSHAKE256

from boards.cores import find_core
from host import Checker, InputError, Keying, Message
from host.measurement import Scope
from host.synthesis.scopes import measure_scope
from host.verify import verify

KEY = bytes(range(0x40, 0x60))


def kmac(module):
    return lambda data, size, k: module.new(
        key=k.key, data=data, mac_len=size, custom=k.customisation or b""
    ).digest()


def cshake(module):
    return lambda data, size, k: module.new(data, custom=k.customisation).read(size)


def turboshake(module):
    return lambda data, size, k: module.new(data=data, domain=k.domain).read(size)


OUTSIDE = {
    **{"kmac128": kmac(KMAC128), "kmac256": kmac(KMAC256)},
    **{"cshake128": cshake(cSHAKE128), "cshake256": cshake(cSHAKE256)},
    **{"turboshake128": turboshake(TurboSHAKE128), "turboshake256": turboshake(TurboSHAKE256)},
}


@pytest.mark.parametrize(
    "core", [*OUTSIDE, "kmac128:masked", "turboshake128:best", "turboshake256:fastest"]
)
def test_outputs_agree_with_pycryptodome(core):
    chance = Random(core)
    with Checker(core, link="ports" if ":" in core else None) as checker:
        for _ in range(40):
            drawn = {
                "key": chance.randbytes(chance.randrange(32, 400)),
                "customisation": chance.randbytes(chance.choice([0, chance.randrange(400)])),
                "domain": chance.randrange(1, 0x80),
            }
            keying = Keying(**{k: v for k, v in drawn.items() if k in checker.algorithm.takes})
            data, size = chance.randbytes(chance.randrange(600)), chance.randrange(8, 400)

            found = checker.hash(Message.of(data).with_keying(keying), output_bits=8 * size)

            assert found.digest == OUTSIDE[checker.algorithm.name](data, size, keying)


def test_the_masked_core_squeezes_in_its_declared_cycles():
    with Checker("kmac128:masked") as checker:
        declared = checker.spec.architecture.cycles.busy_cycles(3, output_blocks=3)
        assert checker.hash(b"abc", output_bits=3 * 1344).cycles.core == declared


def test_the_options_the_name_and_the_api_give_one_tag(cli):
    tag = OUTSIDE["kmac128"](b"\0\1\2\3", 32, Keying(KEY, "Étiquette".encode()))
    options = "--key", KEY.hex(), "--customisation", "Étiquette", "--output-bits", 256
    found = cli("hash", "kmac128", "--hex", "00010203", *options, "--json").json

    assert (found["digest"], found["padded_bits"]) == (tag.hex(), 3 * 1344)
    with Checker(find_core(f"kmac128@key={KEY.hex()}").reference) as checker:
        assert checker.hash(b"\0\1\2\3", customisation="Étiquette".encode()).digest == tag
        # The vectors have keys of their own.
        assert verify(checker).failed == 0


def test_a_study_with_a_long_key_counts_its_blocks_and_can_be_repeated(cli):
    [short] = cli("latency", "kmac128", "--bytes", 64, "--json").json
    [long] = cli("latency", "kmac128", "--bytes", 64, "--key", "ab" * 200, "--json").json

    assert (short["blocks"], long["blocks"]) == (3, 4)
    assert long["cycles"]["core"] - short["cycles"]["core"] == 24
    assert (short["label"], long["label"]) == ("kmac128", "kmac128 (200-byte key)")
    assert cli("rerun", "--json").json["differences"] == []
    report = cli("report", "--format", "markdown").out
    assert "| kmac128 |" in report and "| kmac128 (200-byte key) |" in report


def test_the_key_reaches_simulated_traces_and_cached_cycles(cli):
    outcome = cli("leakage", "kmac128", "--key", KEY.hex(), "--traces", 200, "--jobs", 1, "--json")
    short, long = (
        measure_scope(find_core(f"kmac128@key={'00' * size}"), Scope.FIFO) for size in (16, 200)
    )

    assert outcome.json["leaks"] is True
    assert long.latency_cycles - short.latency_cycles == 24


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("sha256 --key 00", "sha256 takes no key"),
        ("turboshake128 --customisation a", "takes no customisation string"),
        ("kmac128 --key secret", "The key is not hex"),
        ("kmac128@key=00,salt=00", "'salt' is none of"),
        ("turboshake128@domain=80", "from 01 to 7f"),
        (f"ascon-cxof128 --customisation {'a' * 257}", "256 bytes"),
    ],
)
def test_what_a_function_cannot_take_is_refused(cli, words, cause):
    outcome = cli("hash", *words.split(), "--text", "a")

    assert outcome.status == 2 and cause in outcome.err


def test_text_in_place_of_bytes_is_named():
    with Checker("kmac128") as checker:
        for given in ({"message": "abc"}, {"message": b"abc", "key": "secret"}):
            with pytest.raises(InputError, match="Pass bytes"):
                checker.hash(**given)


def test_a_manifest_has_a_key_and_a_core_that_pads_is_sent_its_encoding(cli, tmp_path):
    cli("export", "kmac128", "--scope", "axis", "--out", tmp_path)
    manifest = tmp_path / "core.toml"
    manifest.write_text(
        'algorithm = "kmac128"\ninterface = "axis"\ntop = "hash_axis"\nsources = ["*.v"]\n'
        f'key = "{KEY.hex()}"\ncustomisation = "mine"\n'
    )

    def tag(*options):
        outcome = cli("hash", manifest, "--text", "abc", "--link", "ports", *options, "--json")
        return bytes.fromhex(outcome.json["digest"])

    assert tag() == OUTSIDE["kmac128"](b"abc", 32, Keying(KEY, b"mine"))
    assert tag("--customisation", "") == OUTSIDE["kmac128"](b"abc", 32, Keying(KEY))


def test_a_wrong_tag_can_be_repeated_with_its_key(cli, tmp_path):
    test = {"tcId": 1, "key": KEY.hex(), "msg": "61", "mac": "00" * 32, "customization": "x"}
    path = tmp_path / "kmac.json"
    path.write_text(json.dumps({"algorithm": "KMAC-128", "testGroups": [{"tests": [test]}]}))
    outcome = cli("verify", "kmac128", path)
    [line] = [each for each in outcome.out.splitlines() if each.startswith("  checker hash")]
    again = cli(*shlex.split(line)[1:-2])

    assert outcome.status == again.status == 1
    assert OUTSIDE["kmac128"](b"a", 32, Keying(KEY, b"x")).hex() in again.err
