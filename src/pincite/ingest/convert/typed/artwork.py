"""What a page draws besides its text: lines, pictures, curves and the frames that crop them."""

import ctypes
import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise, repeat

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from pincite.ingest.convert.typed import native
from pincite.ingest.convert.typed.geometry import Box, Matrix
from pincite.ingest.convert.typed.native import Handle, Slots

THIN = 2.5  # points

_SHADING = 5  # points: a line this wide is a band behind the text
_BOX_SEGMENTS = 6
_MAX_GRID_SEGMENTS = 2000
_TEXT, _PATH = pdfium.raw.FPDF_PAGEOBJ_TEXT, pdfium.raw.FPDF_PAGEOBJ_PATH
_IMAGE, _FORM = pdfium.raw.FPDF_PAGEOBJ_IMAGE, pdfium.raw.FPDF_PAGEOBJ_FORM
_LINE_TO = pdfium.raw.FPDF_SEGMENT_LINETO


class Artwork:
    """Boxes are on the page as it is shown. Use it only while the page is open."""

    def __init__(self, page: pdfium.PdfPage, shown: Matrix) -> None:
        self.strokes: list[Box] = []  # lines, and boxes thin enough to pass for lines
        self.pictures: list[Box] = []
        self.curves: list[Box] = []
        self.curve_segments = 0
        self._shown = shown
        self._nested: dict[int | None, Matrix] = {}
        self._frames: dict[int | None, Box] = {}
        self._floats, self._integers = Slots(ctypes.c_float, 6), Slots(ctypes.c_int, 4)
        handle, count = native.reference(page.raw), pdfium.raw.FPDFPage_CountObjects(page)
        self._parts: list[int] = []
        self._add(list(map(native.page_object, repeat(handle), range(count))), shown)

    def shift_of_twin(self, part: Handle) -> float:
        """How far to the right the next object lies, if it is text of just the same extent."""
        following = self._following.get(part.value)
        if following is None or native.object_type(following) != _TEXT:
            return 0
        shown = self._nested.get(part.value, self._shown)
        own, other = (shown.box(*self._bounds(text)) for text in (part, Handle(following)))
        left, top, right, bottom = (b - a for a, b in zip(own, other, strict=True))
        return left if max(abs(top), abs(bottom), abs(left - right)) < 0.01 else 0

    @cached_property
    def _following(self) -> dict[int | None, int]:
        return dict(pairwise(self._parts))

    def hides(self, part: Handle, box: Box) -> bool:
        """Whether an object is cropped so that nothing of this box shows."""
        clip = native.object_clip(part)
        for path in range(native.clip_count(clip)):
            # Objects under one frame share its points.
            key = native.clip_segment(clip, path, 0).value
            if key not in self._frames:
                self._frames[key] = self._frame(clip, path, part)
            left, top, right, bottom = self._frames[key]
            if box[2] <= left or box[0] >= right or box[3] <= top or box[1] >= bottom:
                return True
        return False

    def _frame(self, clip: Handle, path: int, part: Handle) -> Box:
        count = native.clip_segment_count(clip, path)
        points = [self._point(native.clip_segment(clip, path, at)) for at in range(count)]
        return _around(points or [(0, 0)], self._nested.get(part.value, self._shown))

    def _add(self, parts: list[int], shown: Matrix) -> None:
        self._parts += parts
        for address, kind in zip(parts, map(native.object_type, parts), strict=True):
            if kind == _TEXT:
                continue
            part = Handle(address)
            if kind == _PATH:
                self._add_path(part, shown)
            elif kind == _IMAGE:
                self.pictures.append(shown.box(*self._bounds(part)))
            elif kind == _FORM:
                count, inner = native.form_object_count(part), self._matrix(part).then(shown)
                members = list(map(native.form_object, repeat(part), range(count)))
                self._nested.update(dict.fromkeys(members, inner))
                self._add(members, inner)

    def _add_path(self, path: Handle, shown: Matrix) -> None:
        count = native.path_segment_count(path)
        native.path_mode(path, self._integers.first, self._integers.each[1])
        stroked = self._integers.values[1]
        box = shown.box(*self._bounds(path))
        if count > _BOX_SEGMENTS:
            self.curves.append(box)
            self.curve_segments += count
        narrow, flat = box[2] - box[0] <= THIN, box[3] - box[1] <= THIN
        if narrow or flat:
            if narrow != flat and (stroked or not self._is_white(path)):
                self.strokes.append(box)
        elif stroked and count < _MAX_GRID_SEGMENTS:
            shown = self._matrix(path).then(shown)
            native.object_stroke_width(path, self._floats.first)
            if self._floats.values[0] * math.hypot(shown.a, shown.b) < _SHADING:
                self.strokes += self._lines(path, count, shown)

    def _lines(self, path: Handle, count: int, shown: Matrix) -> Iterator[Box]:
        last = (0.0, 0.0)
        for segment in map(native.path_segment, repeat(path), range(count)):
            point = self._point(segment)
            if native.segment_type(segment) == _LINE_TO:
                yield shown.box(*last, *point)
            last = point

    def _is_white(self, path: Handle) -> bool:
        native.object_fill(path, *self._integers.each)
        red, green, blue, opacity = self._integers.values
        return bool(red == green == blue == 255 or not opacity)

    def _bounds(self, part: Handle) -> list[float]:
        native.object_bounds(part, *self._floats.each[:4])
        bounds: list[float] = self._floats.values[:4].tolist()
        return bounds

    def _matrix(self, part: Handle) -> Matrix:
        native.object_matrix(part, self._floats.first)
        return Matrix(*self._floats.values)

    def _point(self, segment: Handle) -> tuple[float, float]:
        native.segment_point(segment, self._floats.first, self._floats.each[1])
        return self._floats.values[0], self._floats.values[1]


def _around(points: list[tuple[float, float]], shown: Matrix) -> Box:
    xs, ys = zip(*points, strict=True)
    return shown.box(min(xs), min(ys), max(xs), max(ys))
