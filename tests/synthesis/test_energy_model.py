"""The energy of a netlist, on a library and a circuit whose answer is known without a tool."""

from itertools import product
from random import Random

import numpy as np
import pytest

from boards.power.activity import CountedRun, Counter
from boards.power.cells import Cells
from boards.power.liberty import Library, chance
from boards.tools.synthesis.asic import read_netlist
from boards.tools.synthesis.check import WrongNetlistError
from boards.tools.synthesis.job import Heeded, Limits, Recording

# At 2 V, a change costs 2 fJ for each fF.
LIBRARY = """
library (toy) {  /* In other units than OSU's: "fF" and uW. { */
  capacitive_load_unit (1, ff); leakage_power_unit : "1uW"; nom_voltage : 2;
  power_lut_template (by_load) {
    variable_1 : input_transition_time; variable_2 : total_output_net_capacitance;
    index_1 ("0, 1"); index_2 ("0, 10");
  }
  cell ("NOT") {
    leakage_power () { when : "A"; value : 4; }
    leakage_power () { when : "!A"; value : 2; }
    pin (A) { direction : input; capacitance : 3; }
    pin (Y) {
      direction : output; function : "!A";
      internal_power () { related_pin : "A"; power (by_load) { values ("0, 10", \\
                                                                       "100, 110"); } }
    }
  }
  cell (FF) {
    cell_leakage_power : 5;
    ff (IQ, IQN) { next_state : "D"; clocked_on : "C"; }
    pin (C) {
      direction : input; capacitance : 1;
      internal_power () {
        rise_power (scalar) { values ("6"); } fall_power (scalar) { values ("8"); }
      }
    }
    pin (D) { direction : input; capacitance : 20; }
    pin (Q) { direction : output; function : "IQ"; }
  }
}
"""
NETLIST = """
module top(input clk, input given, input valid, output result);
    wire held;
    FF first(.C(clk), .D(given), .Q(held));
    NOT inverter(.A(held), .Y(inverse));
    FF second(.C(clk), .D(inverse), .Q(result));
endmodule
"""
WIDTHS = {"given": 1, "valid": 1, "result": 1}


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "netlist.v").write_text(NETLIST)
    netlist = read_netlist(tmp_path / "netlist.v", "top", LIBRARY, Limits())
    counter = Counter(netlist, LIBRARY, None, Limits())
    return counter, Cells(netlist.module, Library(LIBRARY), counter.is_clock, None)


def run_of(levels, flip=1):
    rows = [(level, n > 1, levels[n - 2] ^ flip) for n, level in enumerate(levels)]
    heeded, rows = [Heeded("result", ["valid"])], bytes(byte for row in rows for byte in row)
    return CountedRun(Recording("levels", WIDTHS, ["given", "valid"], heeded, rows), 4)


def test_energy_follows_the_counted_changes(toy):
    counter, cells = toy
    busy, still = run_of([0, 1] * 302), run_of([1] * 204)
    alone, both = (counter.count(runs) for runs in ([busy], [busy, still]))

    clock, register, logic = 2 * 2 * (2 * 1 + 7), 2 * 3, (2 * 20 + 20) + 2 * 20
    cost = cells.cost(alone)
    assert [1e15 * each / 600 for each in cost[:3]] == pytest.approx([clock, register, logic])
    assert cost.leakage_w == pytest.approx(13e-6)
    assert 1e15 * cost.ports / 600 == pytest.approx(2 * 2 * 2 + 2 * 20)
    mean = [1e15 * each for each in cells.cost(both)[:3]]
    assert (both.cycles, mean) == (400, pytest.approx([400 * clock, 300 * register, 300 * logic]))


def test_a_netlist_that_departs_from_its_source_has_no_energy(toy):
    with pytest.raises(WrongNetlistError):
        toy[0].count([run_of([0, 0, 1] * 9, flip=0)])


def test_a_library_reads_alike_however_it_is_saved():
    for text in (LIBRARY.replace("\n", "\r\n"), LIBRARY.replace(" : ", ":").replace(" (", "(")):
        library = Library(text)
        assert (list(library.cells), library.capacitance_unit) == (["NOT", "FF"], 1e-15)
    with pytest.raises(ValueError):
        Library(LIBRARY[:-30])


def test_conditions_agree_with_python():
    random = Random(1)

    def expression(depth):
        if not depth:
            return (random.choice("ABC"),) * 2
        (a, x), (b, y) = expression(depth - 1), expression(random.randrange(depth))
        return random.choice(
            [
                *((f"({a}{sign}{b})", f"({x} and {y})") for sign in " *&"),
                *((f"({a} {sign} {b})", f"({x} or {y})") for sign in "+|"),
                *((f"({a}^{b})", f"({x} != {y})"), (f"!{a}", f"(not {x})")),
                *((f"{a}'", f"(not {x})"), (f"({a} + {b} A^B)", f"({x} or {y} and A != B)")),
            ]
        )

    rows = np.array(list(product((0, 1), repeat=3)))
    for _ in range(200):
        ours, python = expression(3)
        expected = [bool(eval(python, dict(zip("ABC", row)))) for row in rows]
        assert list(np.zeros(8) + chance(ours, dict(zip("ABC", rows.T)))) == expected, ours
