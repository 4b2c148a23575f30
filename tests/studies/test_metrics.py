"""Equations 7 to 11 against the cells of Kobayashi's Table 2."""

import pytest

from host.metrics import LatencyTerms, latency_us, throughput_mbps
from host.results.published import kobayashi

# Two of the 36 printed cells do not follow from their own rows. These are the values that do.
MISPRINTS = {
    ("Skein", "throughput_mbps_core"): "1402",
    ("Hamsi", "latency_us_with_interface"): "2.24",
}


def recomputed(row):
    terms, mhz, bits = row.terms, row.number("fmax_mhz"), row.number("block_bits")
    blocks = row.blocks(1024)
    return {
        "throughput_mbps_with_interface": throughput_mbps(bits, terms.i_in + terms.i_core, mhz),
        "throughput_mbps_core": throughput_mbps(bits, terms.i_core, mhz),
        "latency_us_with_interface": latency_us(terms.total_cycles(blocks), mhz),
        "latency_us_core": latency_us(terms.core_cycles(blocks), mhz),
    }


def test_the_equations_give_the_34_consistent_cells():
    agreeing, others = 0, {}
    for row in kobayashi().values():
        for column, value in recomputed(row).items():
            rounded = f"{value:.{len(row[column].partition('.')[2])}f}"
            if rounded == row[column]:
                agreeing += 1
            else:
                others[row["algorithm"], column] = rounded

    assert agreeing == 34
    assert others == MISPRINTS


def test_equations_8_and_9_are_each_others_inverse():
    cycles = LatencyTerms(i_in=48, i_core=9, i_final=9, i_out=51).total_cycles(5)

    assert cycles == 345
    assert 1280 / throughput_mbps(1280, cycles, 223) == pytest.approx(latency_us(cycles, 223))


def test_an_unknown_stays_unknown():
    assert LatencyTerms(96, None, None, 48).total_cycles(3) is None
    assert throughput_mbps(512, None, 100) is None
    assert latency_us(100, None) is None
