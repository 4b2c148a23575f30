"""Rows of a comparison, without building a core."""

from host.comparing import Figures, Question


def figures(core, cycles, area, energy_nj=None, fmax_mhz=100, **others):
    usual = {"message_bits": 512, "output_bits": 256, "target": "asic180", "method": "pre-layout"}
    usual |= {"area_unit": "GE", "link": "ports", "own_link": None, "scope": "fifo", "pads": False}
    usual |= {"design_hash": core, "revision": core}
    costs = {"cycles": cycles, "area": area, "energy_nj": energy_nj, "fmax_mhz": fmax_mhz}
    return Question().to_json(core), Figures(core=core, **costs, **usual | others)


def add_figures(run, *rows):
    for request, row in rows:
        run.add("comparison", request, [row.to_json()])
