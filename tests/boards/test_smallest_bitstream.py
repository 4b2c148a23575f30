"""One real run of Yosys, nextpnr and ecppack: the smallest design, on the smallest ULX3S."""

# In every ECP5 bitstream: the preamble, and the command that checks for an LFE5U-12F.
PREAMBLE, IDENTITY = bytes.fromhex("ffffbdb3"), bytes.fromhex("e200000021111043")


def test_a_ulx3s_bitstream_is_built_and_meets_timing(cli, tmp_path):
    options = "--board", "ulx3s", "--device", "12F", "--out", tmp_path, "--json"
    outcome = cli("build", "ascon-hash256", *options)

    assert outcome.status == 0, outcome.err
    [part] = outcome.json["parts"]
    bitstream = (tmp_path / "both/both_top.bit").read_bytes()
    assert PREAMBLE in bitstream and IDENTITY in bitstream
    assert outcome.json["clock_hz"] == 25_000_000 and len(part["paths"]) == 5
    assert all(0 < delay <= limit for delay, limit in part["paths"].values())
