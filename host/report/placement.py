"""Finding places for labels so that they do not cover each other."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

Point = tuple[float, float]

# Right, left, above and below a point, then the corners, at growing distances in inches.
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
_DISTANCES = (0.06, 0.16, 0.26, 0.38, 0.5, 0.65, 0.85, 1.1)
_MARKER_WITH_MARGIN = (0.2, 0.11)
# A label that is farther than this from its point has a line to it.
_NEAR = 0.09
_LINE_PIECE = 0.05


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, centre: Point, size: Point) -> "Box":
        (x, y), (width, height) = centre, size
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def nearest(self, point: Point) -> Point:
        return min(max(point[0], self.left), self.right), min(max(point[1], self.bottom), self.top)

    def is_near(self, point: Point) -> bool:
        return math.dist(self.nearest(point), point) <= _NEAR

    def line_to(self, point: Point) -> list["Box"]:
        """Small boxes along the line that joins a label to its point, from beyond the marker."""
        (x, y), (to_x, to_y) = point, self.nearest(point)
        count = int(math.dist(point, (to_x, to_y)) / _LINE_PIECE)
        shares = (step / count for step in range(2, count))
        centres = ((x + share * (to_x - x), y + share * (to_y - y)) for share in shares)
        return [Box.around(each, (_LINE_PIECE / 2, _LINE_PIECE / 2)) for each in centres]

    def overlap(self, other: "Box") -> float:
        if self.top <= other.bottom or other.top <= self.bottom:
            return 0
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.top, other.top) - max(self.bottom, other.bottom)
        return max(width, 0) * height


def spread(heights: Sequence[float], gap: float) -> list[float]:
    """Heights between 0 and 1, in the same order, moved apart to at least `gap`."""
    order = sorted(range(len(heights)), key=heights.__getitem__)
    gap = min(gap, 1 / len(heights))
    # Neighbours that would touch are pooled into a stack, centred on their mean.
    stacks: list[list[float]] = []

    def bottom(stack: list[float]) -> float:
        extent = gap * (len(stack) - 1)
        return min(max(sum(stack) / len(stack) - extent / 2, gap / 2), 1 - gap / 2 - extent)

    for index in order:
        stacks.append([heights[index]])
        while len(stacks) > 1 and bottom(stacks[-2]) + gap * len(stacks[-2]) > bottom(stacks[-1]):
            stacks[-2:] = [stacks[-2] + stacks[-1]]
    levels = [bottom(stack) + gap * step for stack in stacks for step in range(len(stack))]
    return [level for _, level in sorted(zip(order, levels))]


def place_beside(points: Sequence[Point], sizes: Sequence[Point], room: Point) -> list[Box]:
    """For each point, the nearest box of its size that is free, or else the least covered one."""
    frame = Box(0, 0, *room)
    # The margin keeps a label from seeming to belong to a neighbour.
    markers = [Box.around(point, _MARKER_WITH_MARGIN) for point in points]
    placed: dict[int, Box] = {}
    lines: list[Box] = []

    def choices(index: int, distance: float) -> list[Box]:
        (x, y), (width, height) = points[index], sizes[index]
        across, up = distance + width / 2, distance + height / 2
        return [Box.around((x + dx * across, y + dy * up), sizes[index]) for dx, dy in _SIDES]

    def covered(index: int, box: Box) -> float:
        others = [*markers[:index], *markers[index + 1 :], *placed.values()]
        outside = box.overlap(box) - box.overlap(frame)
        return round(outside + sum(map(box.overlap, others)), 6)

    def is_free(index: int, box: Box) -> bool:
        """Nor does a line strike it out, or its own line another label."""
        if covered(index, box) or any(map(box.overlap, lines)):
            return False
        own_line = box.line_to(points[index])
        return not any(piece.overlap(label) for piece in own_line for label in placed.values())

    def place(index: int, box: Box) -> None:
        placed[index] = box
        lines.extend(box.line_to(points[index]))

    # Every point gets its chance of a near place before any takes a far one.
    for distance in _DISTANCES:
        for index in range(len(points)):
            free = (box for box in choices(index, distance) if is_free(index, box))
            if index not in placed and (box := next(free, None)):
                place(index, box)
    for index in range(len(points)):
        if index not in placed:
            anywhere = (box for distance in _DISTANCES for box in choices(index, distance))
            place(index, min(anywhere, key=partial(covered, index)))
    return [placed[index] for index in range(len(points))]
