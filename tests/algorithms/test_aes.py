"""The shared parts of AES, against the examples of FIPS 197."""

from crypto_fpga.algorithms.aes import aes_round, dot, transpose_bits
from crypto_fpga.algorithms.aes_sbox import SBOX_STAGES, sbox_table, through
from crypto_fpga.word import Word, cat


def test_the_table_has_the_standards_first_and_last_rows():
    assert sbox_table()[:16].hex() == "637c777bf26b6fc53001672bfed7ab76"
    assert sbox_table()[-16:].hex() == "8ca1890dbfe6426841992d0fb054bb16"


def test_the_circuit_equals_the_table_on_every_byte():
    rows = Word(int.from_bytes(bytes(range(256))), 8 * 256).split(256)
    substituted = cat(*transpose_bits(through(SBOX_STAGES, transpose_bits(rows))))
    assert int(substituted).to_bytes(256) == sbox_table()


def test_a_round_matches_appendix_b():
    start = Word(0x193DE3BEA0F4E22B9AC68D2AE9F84808, 128)
    assert int(cat(*aes_round(start.split(32)))) == 0x046681E5E0CB199A48F8D37A2806264C


def test_bytes_multiply_without_disturbing_their_neighbours():
    assert int(dot([0x13], [Word(0x57015700, 32)])) == 0xFE13FE00
