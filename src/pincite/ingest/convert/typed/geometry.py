"""Boxes, and the matrices that carry them from a PDF's coordinates to the page as shown."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Box = tuple[float, float, float, float]  # left, top, right, bottom
Boxes = NDArray[np.float32]  # those four edges, as a row each


class Matrix(NamedTuple):
    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def then(self, outer: "Matrix") -> "Matrix":
        a, b, c, d, _, _ = outer
        return Matrix(
            self.a * a + self.b * c,
            self.a * b + self.b * d,
            self.c * a + self.d * c,
            self.c * b + self.d * d,
            *outer.point(self.e, self.f),
        )

    def point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        """The upright box around the one with these opposite corners."""
        a, b, c, d, e, f = self
        if not (b or c):
            x0, y0, x1, y1 = a * x0 + e, d * y0 + f, a * x1 + e, d * y1 + f
            x0, x1 = (x0, x1) if x0 < x1 else (x1, x0)
            return (x0, y0, x1, y1) if y0 < y1 else (x0, y1, x1, y0)
        xs, ys = zip(*(self.point(x, y) for x in (x0, x1) for y in (y0, y1)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def boxes(self, edges: Boxes) -> Boxes:
        """Likewise for many, under a matrix that turns by quarters only."""
        a, b, c, d, e, f = self
        xs, ys = a * edges[::2] + c * edges[1::2] + e, b * edges[::2] + d * edges[1::2] + f
        return np.array([np.minimum(*xs), np.minimum(*ys), np.maximum(*xs), np.maximum(*ys)])


def levelling(angle: int, width: float, height: float) -> Matrix:
    """Turns a page so that text at this angle, in degrees clockwise, reads from left to right."""
    if angle == 90:
        return Matrix(0, -1, 1, 0, 0, width)
    if angle == 180:
        return Matrix(-1, 0, 0, -1, width, height)
    if angle == 270:
        return Matrix(0, 1, -1, 0, height, 0)
    return Matrix()


def showing(bounds: Box, rotation: int) -> Matrix:
    """From a page's own coordinates, which run upward, to those of the page as it is shown."""
    left, bottom, right, top = bounds
    turn = levelling(-rotation % 360, right - left, top - bottom)
    return Matrix(1, 0, 0, -1, -left, top).then(turn)
