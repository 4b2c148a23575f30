from crypto_fpga.algorithms.hamsi.hamsi import substitute
from crypto_fpga.word import Word, cat


def test_bit_sliced_substitution_is_serpents_s2():
    outputs = [substitute(*reversed(Word(x, 4).split(1))) for x in range(16)]
    table = [int(cat(*reversed(bits))) for bits in outputs]
    assert table == [8, 6, 7, 9, 3, 12, 10, 15, 13, 1, 14, 4, 0, 11, 5, 2]
