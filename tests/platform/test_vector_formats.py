"""ACVP, SHAKE, HMAC and BLAKE2 files. They are made here, from `hashlib` and the specifications."""

import hashlib
import hmac
import json
from random import Random

import pytest
from Crypto.Hash import KMAC128, cSHAKE128

from host.verify.vector_file import read_vector_file
from protocol.errors import InputError


@pytest.fixture
def run(cli, tmp_path):
    def run(core, content, *options):
        path = tmp_path / "vectors"
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return cli("verify", core, path, "--link", "ports", *options)

    return run


def counts(outcome):
    return tuple(outcome.json[key] for key in ("passed", "failed", "skipped"))


def vector_set(algorithm, *tests, revision="1.0", **group):
    numbered = [test | {"tcId": number} for number, test in enumerate(tests, 1)]
    groups = [{"tgId": 1, "tests": numbered} | group]
    return {"vsId": 7, "algorithm": algorithm, "revision": revision, "testGroups": groups}


def sha256_test(data):
    return {"msg": data.hex().upper(), "len": 8 * len(data), "md": hashlib.sha256(data).hexdigest()}


def shake_checkpoints(seed, least, most, count=2):
    output, size = seed, most
    for _ in range(count):
        for _ in range(1000):
            output = hashlib.shake_128(output[:16].ljust(16, b"\0")).digest(size)
            size = least + int.from_bytes(output[-2:]) % (most - least + 1)
        yield output


def test_acvp_in_one_file_or_two(cli, run, tmp_path):
    tests = [sha256_test(data) for data in (b"", b"abc", bytes(100))]
    whole = vector_set("SHA2-256", *tests)
    assert counts(run("sha256", [{"acvVersion": "1.0"}, whole], "--json")) == (3, 0, 0)

    prompt, results = tmp_path / "prompt.json", tmp_path / "expectedResults.json"
    questions = [{"msg": each["msg"], "len": each["len"]} for each in tests]
    prompt.write_text(json.dumps(vector_set("SHA2-256", *questions)))
    assert "Name its expectedResults.json" in cli("verify", "sha256", prompt).err
    results.write_text(json.dumps(vector_set("SHA2-256", *({"md": t["md"]} for t in tests))))
    for named in ([prompt], [results], [results, prompt]):
        assert counts(cli("verify", "sha256", *named, "--json")) == (3, 0, 0)


def test_acvp_failure_names_its_test_case(run):
    tests = [sha256_test(b"a"), sha256_test(b"b") | {"msg": "63"}]
    outcome = run("sha256", vector_set("SHA2-256", *tests))
    assert outcome.status == 1 and "test case 2)" in outcome.out


def test_acvp_for_another_algorithm_says_so(run):
    outcome = run("sha256", vector_set("SHA2-512/256", sha256_test(b"")))
    assert outcome.status == 2 and "a vector of SHA2-512/256" in outcome.err


@pytest.mark.parametrize("digits", ["C8", "19"])
def test_acvp_partial_message_byte_at_either_end(tmp_path, digits):
    path = tmp_path / "bits.json"
    path.write_text(json.dumps(vector_set("SHA3-256", {"msg": digits, "len": 5, "md": "00" * 32})))
    [vector] = read_vector_file(path).vectors
    assert (vector.message.bits, vector.message.to_bytes()) == (5, b"\x19")


@pytest.mark.parametrize("revision, shift", [("1.0", 0), ("FIPS202", 3)])
def test_acvp_partial_output_byte(run, revision, shift):
    tests = []
    for size in (3, 168, 169, 400):
        *whole, last = hashlib.shake_128(b"a").digest(size)
        digest = bytes([*whole, (last & 0x1F) << shift])
        tests.append({"msg": "61", "len": 8, "outLen": 8 * size - 3, "md": digest.hex()})
    file = vector_set("SHAKE-128", *tests, revision=revision, testType="VOT")
    assert counts(run("shake128", file, "--json")) == (4, 0, 0)


@pytest.mark.parametrize("version, size", [("standard", 32), ("alternate", 20), ("alternate", 120)])
def test_acvp_monte_carlo(run, version, size):
    seed = last = Random(0).randbytes(size)
    results = []
    for _ in range(2):
        digests = [last] * 3
        for _ in range(1000):
            data = b"".join(digests[-3:])
            data = data if version == "standard" else data[:size].ljust(size, b"\0")
            digests.append(last := hashlib.sha256(data).digest())
        results.append({"md": last.hex()})
    test = {"msg": seed.hex(), "len": 8 * size, "resultsArray": results}
    file = vector_set("SHA2-256", test, testType="MCT", mctVersion=version)
    assert counts(run("sha256", file, "--json")) == (2, 0, 0)


def test_shake_monte_carlo_in_both_formats(run):
    seed = bytes(range(16))
    outputs = list(shake_checkpoints(seed, 2, 200))
    test = {"msg": seed.hex(), "resultsArray": [{"md": each.hex()} for each in outputs]}
    file = vector_set("SHAKE-128", test, minOutLen=16, maxOutLen=1600)
    assert counts(run("shake128", file, "--json")) == (2, 0, 0)

    text = "[Minimum Output Length (bits) = 16]\n[Maximum Output Length (bits) = 1600]\n"
    text += f"Msg = {seed.hex()}\n"
    for number, each in enumerate(outputs):
        text += f"COUNT = {number}\nOutputlen = {8 * len(each)}\nOutput = {each.hex()}\n"
    assert counts(run("shake128", text, "--json")) == (2, 0, 0)
    assert "does not extend" in run("sha256", text).err


def test_acvp_large_data_runs_if_it_is_small_or_asked_for(run):
    def large(size):
        message = {"content": "ABCDEF", "contentLength": 24, "fullLength": 8 * size}
        digest = hashlib.sha256((b"\xab\xcd\xef" * 40_000)[:size]).hexdigest()
        return {"len": 0, "largeMsg": message | {"expansionTechnique": "repeating"}, "md": digest}

    outcome = run("sha256", vector_set("SHA2-256", large(100_000), large(1 << 30)), "--json")
    assert counts(outcome) == (1, 0, 1) and "--large" in next(iter(outcome.json["skip_reasons"]))


def test_cavp_shake_with_the_length_in_a_heading_or_a_field(run):
    text = f"[Outputlen = 16]\nLen = 8\nMsg = 61\nOutput = {hashlib.shake_128(b'a').hexdigest(2)}\n"
    text += f"Len = 0\nMsg = 00\nOutputlen = 1600\nOutput = {hashlib.shake_128().hexdigest(200)}\n"
    assert counts(run("shake128", text, "--json")) == (2, 0, 0)
    assert "line 8: Outputlen is 160," in run("shake128", text.replace("1600", "160")).err


def test_cavp_monte_carlo_with_intermediate_values(run):
    digests, text = [bytes(32)] * 3, f"[L = 32]\nSeed = {bytes(32).hex()}\nCOUNT = 0\n"
    for step in range(3, 1003):
        data = b"".join(digests[-3:])
        digests.append(hashlib.sha256(data).digest())
        text += f"\ti = {step}\n\tM = {data.hex()}\n\tMDi = {digests[-1].hex()}\n\n" * (step < 8)
    assert counts(run("sha256", f"{text}MD = {digests[-1].hex()}\n", "--json")) == (1, 0, 0)


def test_hmac_in_both_formats(run):
    text, tests = "", []
    for name, size in (("sha1", 20), ("sha256", 32)):
        text += f"[L={size}]\n"
        for key in (b"k", bytes(64), bytes(range(65))):
            tag = hmac.digest(key, b"data", name)[:16].hex()
            text += f"Count = 0\nKlen = {len(key)}\nTlen = 16\nKey = {key.hex()}\n"
            text += f"Msg = {b'data'.hex()}\nMac = {tag}\n"
            tests.append({"key": key.hex(), "msg": b"data".hex(), "mac": tag})
    assert counts(run("sha256", text, "--json")) == (3, 0, 3)
    assert counts(run("sha256", text.replace("Key = 6b", "Key = 6c"), "--json")) == (2, 1, 3)
    assert counts(run("sha256", vector_set("HMAC-SHA2-256", *tests[3:]), "--json")) == (3, 0, 0)


def test_blake2_is_skipped_for_the_true_reason(run):
    def entry(name, key):
        digest = hashlib.blake2s(b"a", key=key).hexdigest()
        return {"hash": name, "in": "61", "key": key.hex(), "out": digest}

    entries = [entry("blake2s", b""), entry("blake2s", b"k"), entry("blake2sp", b"")]
    outcome = run("blake2s256", entries, "--json")
    keyed, other = outcome.json["skip_reasons"]
    assert counts(outcome) == (1, 0, 2) and "keyed" in keyed and "blake2sp" in other

    outcome = run("blake2s256", f"in:\t61\nkey:\t6b\nhash:\t{entries[1]['out']}\n")
    assert outcome.status == 2 and "takes no key" in outcome.err


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"\ufeff{text}".replace("\n", "\r\n"),
        lambda text: f"My vectors\n```json\n{text}\n```\n",
        lambda text: text.replace('"len": 24', '"Len": "24"'),
    ],
)
def test_json_as_people_save_it(run, change):
    text = json.dumps(vector_set("SHA2-256", sha256_test(b"abc")), indent=1)
    assert counts(run("sha256", change(text), "--json")) == (1, 0, 0)


def test_json_with_any_value_in_any_place_is_read_or_refused(tmp_path):
    large = {"largeMsg": {"content": "00", "contentLength": 8, "fullLength": 64}, "md": "00"}
    chained = {"msg": "00", "len": 8, "resultsArray": [{"md": "0000"}]}
    sample = json.dumps(
        vector_set("SHAKE-128", sha256_test(b"a") | {"outLen": 256}, large, chained)
    )
    values = [None, True, -1, 0, 3, 1.5, 1 << 70, "", "0", "zz", [], [0], [{}], {}]
    random, path, refused = Random(0), tmp_path / "odd.json", 0
    for _ in range(1500):
        objects = []
        document = json.loads(sample, object_hook=lambda each, to=objects: to.append(each) or each)
        chosen = random.choice(objects)
        name = random.choice([*chosen, "maxOutLen", "minOutLen", "mctVersion", "key"])
        chosen[name] = random.choice(values)
        path.write_text(json.dumps(document))
        try:
            read_vector_file(path)
        except InputError as error:
            assert path.name in str(error)
            refused += 1
    assert 0 < refused < 1500


def test_every_vector_set_of_a_file_runs(cli, run, tmp_path):
    right, wrong = sha256_test(b"a"), sha256_test(b"b") | {"md": "00" * 32}
    cipher = vector_set("ACVP-AES-ECB", {"key": "00", "pt": "00", "ct": "00"})
    sets = [vector_set("SHA2-256", right), cipher, vector_set("SHA2-256", wrong)]

    assert counts(run("sha256", [{"acvVersion": "1.0"}, *sets], "--json")) == (1, 1, 1)
    assert "vector set 3, test case 1" in run("sha256", sets).out

    for name, field in (("prompt", "msg"), ("expectedResults", "md")):
        halves = [vector_set("SHA2-256", {field: each[field]}) for each in (right, wrong)]
        (tmp_path / f"{name}.json").write_text(json.dumps(halves))
    assert counts(cli("verify", "sha256", tmp_path / "prompt.json", "--json")) == (1, 1, 0)


def test_wycheproof_macs(run):
    def file(algorithm, *tags):
        test = {"key": "6b" * 80, "msg": "616263", "comment": "", "flags": []}
        tests = [
            test | {"tcId": number, "tag": tag.hex(), "result": result}
            for number, (tag, result) in enumerate(tags, 1)
        ]
        groups = [{"type": "MacTest", "keySize": 640, "tagSize": 128, "tests": tests}]
        return {"algorithm": algorithm, "numberOfTests": len(tests), "testGroups": groups}

    tag = hmac.digest(b"k" * 80, b"abc", "sha256")[:16]
    tags = (tag, "valid"), (bytes(16), "invalid"), (bytes(16), "valid")
    assert counts(run("sha256", file("HMACSHA256", *tags), "--json")) == (1, 1, 1)
    assert "SHA512, not sha256" in run("sha256", file("HMACSHA512", *tags)).err
    assert "Wycheproof" in run("sha256", file("AES-CMAC", *tags)).err

    tag = KMAC128.new(key=b"k" * 80, data=b"abc", mac_len=16).digest()
    assert counts(run("kmac128", file("KMAC128", (tag, "valid")), "--json")) == (1, 0, 0)


def test_a_customised_vector_is_for_ascon_cxof(run):
    text = f"Count = 1\nMsg = 61\nZ = 62\nMD = {'00' * 64}\n"

    assert "a vector of Ascon-CXOF128" in run("ascon-xof128", text).err
    assert counts(run("ascon-cxof128", text, "--json")) == (0, 1, 0)


def test_acvp_kmac_verification_tests(cli, tmp_path):
    tag = KMAC128.new(key=bytes(16), data=b"a", mac_len=8, custom=b"\xfe").digest().hex()
    test = {"key": "00" * 16, "msg": "61", "msgLen": 8, "macLen": 64, "customizationHex": "FE"}
    group = {"testType": "MVT", "hexCustomization": True, "xof": False}
    prompt = vector_set("KMAC-128", test | {"mac": tag}, test | {"mac": "00" * 8}, **group)
    results = vector_set("KMAC-128", {"testPassed": True}, {"testPassed": False})
    (tmp_path / "prompt.json").write_text(json.dumps(prompt))
    (tmp_path / "expectedResults.json").write_text(json.dumps(results))

    assert counts(cli("verify", "kmac128", tmp_path / "prompt.json", "--json")) == (1, 0, 1)


def test_acvp_cshake_monte_carlo(run):
    output, bits, string = bytes(range(16)), 320, b""
    for _ in range(1000):
        data = output[:16].ljust(16, b"\0")
        *whole, partial = cSHAKE128.new(data, custom=string).read((bits + 7) // 8)
        output = bytes([*whole, partial << -bits % 8 & 0xFF])
        result = {"md": output.hex(), "outLen": bits}
        last = int(f"{int.from_bytes(output):0{8 * len(output)}b}"[:bits][-16:], 2)
        bits, string = 16 + last % 305, bytes(65 + byte % 26 for byte in data + last.to_bytes(2))
    test = {
        "msg": bytes(range(16)).hex(),
        "customization": "",
        "resultsArray": [result],
    }
    lengths = {"minOutLen": 16, "maxOutLen": 320, "outLenIncrement": 1}

    assert counts(run("cshake128", vector_set("cSHAKE-128", test, **lengths), "--json")) == (
        1,
        0,
        0,
    )
