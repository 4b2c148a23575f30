from crypto_fpga.algorithms.luffa.luffa import sub_crumb
from crypto_fpga.word import Word, cat


def test_bit_sliced_sub_crumb_is_the_specified_s_box():
    outputs = [sub_crumb(*reversed(Word(x, 4).split(1))) for x in range(16)]
    table = [int(cat(*reversed(bits))) for bits in outputs]
    assert table == [13, 14, 0, 1, 5, 10, 7, 6, 11, 3, 9, 12, 15, 8, 2, 4]
