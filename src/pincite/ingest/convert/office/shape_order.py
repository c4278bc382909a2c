"""The order in which a person reads the shapes on a slide."""

from typing import NamedTuple, TypeVar

Shape = TypeVar("Shape")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def reading_order(shapes: list[tuple[Box, Shape]]) -> list[Shape]:
    """Cuts at the widest gap, again and again. Shapes that overlap keep their order."""
    ordered: list[Shape] = []
    pending = [shapes]
    while pending:
        group = pending.pop()
        gaps = [(*gap, axis) for axis in (0, 1) for gap in _gaps([box for box, _ in group], axis)]
        if not gaps:
            ordered += (shape for _, shape in group)
            continue
        _, edge, axis = max(gaps)
        pending.append([item for item in group if item[0][axis] >= edge])
        pending.append([item for item in group if item[0][axis] < edge])
    return ordered


def _gaps(boxes: list[Box], axis: int) -> list[tuple[float, float]]:
    """The width and far edge of each empty band across the x (0) or y (1) axis."""
    spans = sorted((box[axis], max(box[axis + 2], box[axis] + 1)) for box in boxes)
    gaps = []
    reach = spans[0][1] if spans else 0
    for start, end in spans[1:]:
        if start >= reach:
            gaps.append((start - reach, start))
        reach = max(reach, end)
    return gaps
