"""A picture of a layout: every cell in its place, coloured by what it does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

COLOURS = {"logic": "#a8cbe8", "registers": "#1f4a78", "clock tree": "#e07020"}


def draw(layout: Mapping[str, Any], path: Path) -> None:
    """`layout` is the report that `layout.tcl` writes."""
    figure = Figure(figsize=(8, 8.4), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlabel="µm", ylabel="µm")
    for kind, colour in COLOURS.items():
        boxes = np.array([corners for its, *corners in layout["cells"] if its == kind])
        if len(boxes):
            outlines = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
            label = f"{kind}: {len(boxes):,} cells"
            axes.add_collection(PolyCollection(list(outlines), fc=colour, lw=0, label=label))
    left, bottom, right, top = layout["core"]
    axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, lw=0.5))
    axes.plot(*zip(*layout["pins"]), "ks", markersize=1.5, clip_on=False, label="pins")
    axes.set(xlim=layout["die"][::2], ylim=layout["die"][1::2])
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, dpi=150)
