"""Which calls of a workload have their energy simulated, and which interpolated."""

from types import SimpleNamespace

from boards.cores import find_core
from host.comparing import Question
from host.synthesis.energy import call_energies


def test_only_calls_between_two_that_end_in_the_same_later_block_are_interpolated(monkeypatch):
    simulated = []

    def measure(bits, output_bits):
        simulated.append((bits, output_bits))
        return SimpleNamespace(energy_nj=bits + output_bits / 8)

    monkeypatch.setattr("host.synthesis.energy.Meter", lambda *_: SimpleNamespace(measure=measure))
    core = find_core("shake128")
    # SHAKE128 gives 1344 bits a block.
    first_block = [(272, 256), (272, 512), (272, 1344)]
    third_block = [(272, 3600), (272, 2696), (272, 4032)]
    shapes = [*first_block, *third_block, (272, 2688), (272, 4040), (280, 3600)]

    found = call_energies(core, shapes, Question().netlist(core))

    assert sorted(simulated) == sorted(set(shapes) - {(272, 3600)})
    assert found == {(bits, output): bits + output / 8 for bits, output in shapes}
