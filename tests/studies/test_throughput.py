import pytest

from host import Checker, InputError, WrongDigestError
from host.studies import IMIX, traffic
from host.studies.mix_file import read_mix


def by_workload(outcome):
    return {each["workload"]: each for each in outcome.json}


@pytest.mark.parametrize("link", ["classic", "stream"])
def test_the_slope_is_what_one_more_block_costs(cli, link):
    long = by_workload(cli("throughput", "sha256", "--link", link, "--clock", 100, "--json"))
    long = long["long messages"]
    with Checker("sha256", link=link) as checker:
        shorter, longer = checker.hash_many([bytes(64 * 100), bytes(64 * 101)])

    assert long["cycles"]["total"] == longer.cycles.total - shorter.cycles.total
    assert long["payload_mbps"]["total"] == 512 * 100 / long["cycles"]["total"]
    assert long["payload_mbps"]["core"] == 512 * 100 / 65


def test_imix_weighs_its_three_sizes(cli):
    found = by_workload(cli("throughput", "sha256", "--clock", 100, "--json"))
    cycles = [found[f"{size} bytes"]["cycles"]["total"] for size in (40, 576, 1500)]
    imix = found["IMIX"]

    assert imix["cycles"]["total"] == pytest.approx(
        (7 * cycles[0] + 4 * cycles[1] + cycles[2]) / 12
    )
    assert imix["payload_bits"] == pytest.approx(8 * 4084 / 12)
    assert found["40 bytes"]["padded_mbps"]["total"] == 512 * 100 / cycles[0]
    assert found["40 bytes"]["payload_mbps"]["total"] == 320 * 100 / cycles[0]


@pytest.mark.parametrize(
    ("core", "padded_bits"),
    # The key's block comes before the packet, and before the inner digest.
    [("sha256", 1024 + 1024), ("luffa256", 768 + 768), ("hamsi256", 928 + 864)],
)
def test_hmac_takes_two_hashes(cli, core, padded_bits):
    found = by_workload(cli("throughput", core, "--packets", 40, "--hmac", "--json"))

    assert found["HMAC, 40 bytes"]["padded_bits"] == padded_bits


def test_an_hmac_that_is_not_pythons_is_an_error(monkeypatch):
    monkeypatch.setattr(traffic, "hmac_block_bytes", lambda algorithm: 128)

    with Checker("sha256") as checker, pytest.raises(WrongDigestError, match="HMAC"):
        traffic.measure_traffic(checker, IMIX.with_hmac())


def test_a_mix_file_is_measured_like_the_same_built_in_mix(cli, tmp_path):
    (tmp_path / "mine.csv").write_text("bytes,count\n40,70\n576,40\n1500,10\n")
    options = ["--packets", "imix", "--mix", tmp_path / "mine.csv", "--json"]
    found = by_workload(cli("throughput", "sha256", *options))

    assert found["mine.csv"]["cycles"] == pytest.approx(found["IMIX"]["cycles"])


@pytest.mark.parametrize(
    "text",
    [
        "40,7\n1500,1.5",
        "\ufeffBytes;Count\r\n40;7\r\n;\r\n1500;1,5\r\n",
        'Office traffic, 2024\n\n"Packet size (bytes)"\t"Share"\n40\t7%\n1500.0\t1.5%\n',
        "count,note,size\n3,acks,40\n1.5,full,1500\n4,more acks,40\n",
        "# a comment\nMy mix\n 40 , 7 ,\n1500,1.5,\n",
    ],
)
def test_mix_files_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "mix.csv").write_bytes(text.encode())

    assert read_mix(tmp_path / "mix.csv").packets == ((40, 7), (1500, 1.5))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no packets"),
        ("bytes,count\n40,many\n", "line 2: 'many' is not a number"),
        ("bytes,count\n40\n", "line 2: '' is not a number"),
        ("bytes,count\n-40,1\n", "from 0 up"),
        ('bytes,count\n"1,500",1\n', "thousands"),
        ("bytes;count\n40;1.500\n", "thousands"),
        ("bytes,count\n1,500,1\n", "more cells"),
        ("bytes,count\n40.5,1\n", "plain digits"),
        ("size in bits,count\n320,1\n", "cannot tell"),
        ("a,b\n40,1\n", "cannot tell"),
        ("40,0\n", "not all of them 0"),
        ("99999999,1\n", "a packet has"),
    ],
)
def test_a_doubtful_mix_file_is_refused(tmp_path, text, complaint):
    (tmp_path / "mix.csv").write_text(text)

    with pytest.raises(InputError, match=complaint):
        read_mix(tmp_path / "mix.csv")


@pytest.mark.parametrize("cell", ["#DIV/0!", "#NAME?", "#N/A"])
def test_a_spreadsheet_error_is_no_comment(tmp_path, cell):
    (tmp_path / "mix.csv").write_text(f"# Office\nbytes,count\n{cell},7\n576,4\n")
    with pytest.raises(InputError, match="line 3.*not a number"):
        read_mix(tmp_path / "mix.csv")
