"""The energy of a netlist, on a library and a circuit whose answer is known without a tool."""

from itertools import product
from random import Random

import numpy as np
import pytest

from boards.power.activity import ActivityCounter, CountedRun
from boards.power.conditions import evaluate
from boards.power.liberty import Library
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
    return counter_of(NETLIST, LIBRARY, tmp_path)


def counter_of(verilog, library, folder):
    (folder / "netlist.v").write_text(verilog)
    return ActivityCounter(
        read_netlist(folder / "netlist.v", "top", library, Limits()), library, Limits()
    )


def cost_of(counter, *runs):
    activity = counter.count(runs)
    return counter.cells.cost(activity.changes + activity.glitches, activity.high)


def run_of(levels, flip=1):
    rows = [(level, n > 1, levels[n - 2] ^ flip) for n, level in enumerate(levels)]
    heeded, rows = [Heeded("result", ["valid"])], bytes(byte for row in rows for byte in row)
    return CountedRun(Recording("levels", WIDTHS, ["given", "valid"], heeded, rows), 4)


def test_energy_follows_the_counted_changes(toy):
    busy, still = run_of([0, 1] * 302), run_of([1] * 204)

    clock, register, logic = 2 * 2 * (2 * 1 + 7), 2 * 3, (2 * 20 + 20) + 2 * 20
    cost = cost_of(toy, busy)
    assert [1e15 * each / 600 for each in cost[:3]] == pytest.approx([clock, register, logic])
    assert cost.static_w == pytest.approx(13e-6)
    assert 1e15 * cost.ports / 600 == pytest.approx(2 * 2 * 2 + 2 * 20)
    mean = [1e15 * each for each in cost_of(toy, busy, still)[:3]]
    assert mean == pytest.approx([400 * clock, 300 * register, 300 * logic])


def test_a_pins_capacitance_may_be_given_for_each_edge_alone(toy, tmp_path):
    by_edge = LIBRARY.replace("capacitance : 20;", "rise_capacitance : 22; fall_capacitance : 18;")
    run = run_of([0, 1] * 10)

    assert cost_of(counter_of(NETLIST, by_edge, tmp_path), run) == cost_of(toy, run)


def register_with(clock_pin="", rest="cell_leakage_power : 5;"):
    """The library, with a register that has an inverted output too, which no netlist connects."""
    start = LIBRARY.index("  cell (FF)")
    return f"""{LIBRARY[:start]} cell (FF) {{ {rest}
        ff (IQ, IQN) {{ next_state : "D"; clocked_on : "C"; }}
        pin (C) {{ direction : input; {clock_pin} internal_power () {{ }} }}
        pin (D) {{ direction : input; }}
        pin (Q) {{ direction : output; function : "IQ"; }}
        pin (QN) {{ direction : output; function : "IQN"; }} }} }}"""


def when(condition):
    return f'when : "{condition}";' if condition else ""


@pytest.mark.parametrize(
    "by_state, fj",
    [
        # The input stays high, so one register holds 1 and the other 0.
        ({"Q & !QN": 3, "!Q & QN": 10}, 13),
        ({"D": 3, "!D": 10, None: 100}, 13),
        ({"QN": 3, None: 100}, 103),
        ({"D | QN": 4, "D": 2}, 3 + 4),
    ],
)
def test_each_state_of_a_cell_costs_what_its_group_says(by_state, fj, tmp_path):
    pin = "".join(
        f'internal_power () {{ {when(state)} power (scalar) {{ values ("{value}"); }} }}'
        for state, value in by_state.items()
    )
    counter = counter_of(NETLIST, register_with(pin), tmp_path)

    assert 1e15 * cost_of(counter, run_of([1] * 14)).clock == pytest.approx(10 * 2 * fj)


@pytest.mark.parametrize(
    "by_state, usual, uw",
    [
        ({"Q & !QN": 3, "!Q & QN": 10}, "cell_leakage_power : 50;", 13),
        ({"Q": 3}, "cell_leakage_power : 50;", 53),
        ({"Q": 3, None: 20}, "cell_leakage_power : 50;", 23),
        ({"Q": 3}, "", 6),
    ],
)
def test_every_state_has_static_power(by_state, usual, uw, tmp_path):
    groups = "".join(
        f"leakage_power () {{ {when(state)} value : {value}; }}"
        for state, value in by_state.items()
    )
    counter = counter_of(NETLIST, register_with(rest=usual + groups), tmp_path)

    inverter = 4
    assert 1e6 * cost_of(counter, run_of([1] * 14)).static_w == pytest.approx(uw + inverter)


def test_a_netlist_that_departs_from_its_source_has_no_energy(toy):
    with pytest.raises(WrongNetlistError):
        toy.count([run_of([0, 0, 1] * 9, flip=0)])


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
        assert list(evaluate(ours, dict(zip("ABC", rows.T == 1)))) == expected, ours
