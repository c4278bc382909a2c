"""A page's characters, as written, each with its box and its type."""

import ctypes
import math
import re
from collections import deque
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
from numpy.typing import NDArray

from pincite.ingest.convert.typed import native
from pincite.ingest.convert.typed.geometry import Boxes, Matrix
from pincite.ingest.convert.typed.native import Handle, Slots

SLANTED = -1

_BOXES_AT_ONCE = 4096
_FAR = 1e9  # points; a broken page can place glyphs at infinity
_FONT_NAME_BYTES = 256
_UNWRITTEN = 0xFFFE  # stands in PDFium's text for a line's last hyphen, or a glyph with no code
_SPACES = np.isin(
    np.arange(2**16),
    [9, 10, 13, 32, 0xA0, *range(0x2000, 0x200C), 0x200E, 0x200F, 0x202F, 0x3000, 0xFEFF],
)
_BOLD_FONT = re.compile(rb"(?i:bold|black|heavy|demi|cmbx|[-.]bd?\b)|-Medi(?!um)")


class Setting(NamedTuple):
    """How a glyph is set on the page as it is shown."""

    angle: int  # the quarter turn, in degrees clockwise, or SLANTED
    em: float
    x: float  # where its baseline starts
    y: float


class Glyphs:
    """In PDFium's order, with the spaces and line ends that it infers."""

    def __init__(self, text_page: pdfium.PdfTextPage, shown: Matrix) -> None:
        self._owner = text_page  # closes the handle once it is collected
        self._page, self._shown = native.reference(text_page.raw), shown
        self._matrix, self._origin = Slots(ctypes.c_float, 6), Slots(ctypes.c_double, 2)
        self._ways: dict[tuple[bytes, float], tuple[int, float]] = {}
        self._font = ctypes.create_string_buffer(_FONT_NAME_BYTES)
        count = text_page.count_chars()
        codes = self._codes(count)
        self.text = codes.tobytes().decode("utf-32-le", "surrogatepass")
        self._letters: list[str] | None = None
        self.codes = np.minimum(codes, 0xFFFF)
        self.boxes = shown.boxes(self._boxes(count))
        self.inked: NDArray[np.bool_] = ~_SPACES.take(self.codes)

    @property
    def letters(self) -> list[str]:
        """To be mended and marked, which most pages never need."""
        if self._letters is None:
            self._letters = list(self.text)
        return self._letters

    def spelling(self, first: int, last: int) -> str:
        if self._letters is None:
            return self.text[first : last + 1]
        return "".join(self._letters[first : last + 1])

    def setting(self, at: int) -> Setting:
        page, origin = self._page, self._origin
        native.glyph_matrix(page, at, self._matrix.first)
        native.glyph_origin(page, at, origin.first, origin.each[1])
        size = native.glyph_font_size(page, at)
        # Most of a page is set in a few ways, which differ in the matrix's first four numbers.
        way = self._matrix.values[:4].tobytes(), size
        if way not in self._ways:
            self._ways[way] = _angle_and_em(Matrix(*self._matrix.values).then(self._shown), size)
        return Setting._make(
            self._ways[way] + self._shown.point(origin.values[0], origin.values[1])
        )

    def tallest(self, first: int, last: int) -> int:
        some = self.boxes[:, first : last + 1]
        return first + int((some[3] - some[1]).argmax())

    def font(self, at: int) -> bytes:
        found = native.glyph_font(self._page, at, self._font, _FONT_NAME_BYTES, None)
        return self._font.value if found else b""

    def is_bold(self, at: int) -> bool:
        return _is_bold(self.font(at))

    def is_unmapped(self, at: int) -> bool:
        """Whether the font does not say which letter this is, so that its code stands in."""
        return bool(native.glyph_is_unmapped(self._page, at) == 1)

    def text_object(self, at: int) -> Handle:
        handle: Handle = native.glyph_object(self._page, at)
        return handle

    def _codes(self, count: int) -> NDArray[np.uint32]:
        units = (ctypes.c_ushort * (2 * count + 1))()
        if pdfium.raw.FPDFText_GetText(self._page, 0, count, units) == count + 1:
            codes = np.frombuffer(bytes(units), np.uint16, count).astype(np.uint32)
        else:  # the text leaves out some glyphs, and so is out of step with their boxes
            codes = np.fromiter(map(native.glyph_code, repeat(self._page), range(count)), np.uint32)
        for at in np.flatnonzero((codes == _UNWRITTEN) | (codes == 2) | (codes > 0x10FFFF)):
            codes[at] = ord("-") if pdfium.raw.FPDFText_IsHyphen(self._page, int(at)) else 0
        return codes

    def _boxes(self, count: int) -> Boxes:
        boxes = np.empty((4, count), np.float32)
        written, places = _box_buffer()
        for start in range(0, count, _BOXES_AT_ONCE):
            some = range(start, min(start + _BOXES_AT_ONCE, count))
            deque(map(native.glyph_box, repeat(self._page), some, places), maxlen=0)
            boxes[:, start : some.stop] = written[: len(some)].T
        return boxes.clip(-_FAR, _FAR)


@cache
def _box_buffer() -> tuple[Boxes, list[Any]]:
    """Shared by all pages, as PDFium serves only one thread."""
    slots = Slots(ctypes.c_float, 4 * _BOXES_AT_ONCE)
    return np.frombuffer(slots.values, np.float32).reshape(-1, 4), slots.each[::4]


def _angle_and_em(matrix: Matrix, font_size: float) -> tuple[int, float]:
    a, b, c, d, _, _ = matrix
    exact = math.degrees(math.atan2(b, a))
    angle = round(exact / 90) * 90
    scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
    flip = 180 if font_size < 0 else 0
    return (angle + flip) % 360 if abs(exact - angle) < 15 else SLANTED, abs(font_size) * scale


@lru_cache(maxsize=256)
def _is_bold(font: bytes) -> bool:
    return _BOLD_FONT.search(font) is not None
