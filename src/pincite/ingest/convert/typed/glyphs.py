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
        self._page, self._shown = text_page.raw, shown
        self._matrix, self._origin = Slots(ctypes.c_float, 6), Slots(ctypes.c_double, 2)
        self._font = ctypes.create_string_buffer(_FONT_NAME_BYTES)
        count = text_page.count_chars()
        codes = self._codes(count)
        self.text = codes.tobytes().decode("utf-32-le", "surrogatepass")
        self.letters = list(self.text)  # to be mended and marked
        self.codes = np.minimum(codes, 0xFFFF)
        self.boxes = shown.boxes(self._boxes(count))
        self.inked: NDArray[np.bool_] = ~_SPACES[self.codes]

    def setting(self, at: int) -> Setting:
        native.glyph_matrix(self._page, at, self._matrix.first)
        native.glyph_origin(self._page, at, *self._origin.each)
        a, b, c, d, _, _ = self._matrix.values
        angle, scale = _direction(a, b, c, d, self._shown)
        size = native.glyph_font_size(self._page, at)
        if size < 0 and angle != SLANTED:
            angle = (angle + 180) % 360
        return Setting(angle, abs(size) * scale, *self._shown.point(*self._origin.values))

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


@lru_cache(maxsize=256)
def _direction(a: float, b: float, c: float, d: float, shown: Matrix) -> tuple[int, float]:
    """The angle of the text, and how much its height is scaled."""
    a, b, c, d, _, _ = Matrix(a, b, c, d).then(shown)
    exact = math.degrees(math.atan2(b, a))
    angle = round(exact / 90) * 90
    scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
    return angle % 360 if abs(exact - angle) < 15 else SLANTED, scale


@lru_cache(maxsize=256)
def _is_bold(font: bytes) -> bool:
    return _BOLD_FONT.search(font) is not None
