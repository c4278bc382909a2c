"""The PDFium functions that are called for each glyph, object or run of a page.

pypdfium2's own bindings check every argument and release the GIL, which costs several times what
these calls do. Here nothing is checked: pass a `Handle`, an `int` or a ctypes reference.
"""

import ctypes
from typing import Any

import pypdfium2.raw as raw  # type: ignore[import-untyped]


class Handle(ctypes.c_void_p):
    """A subclass is returned as it is, where `c_void_p` would become an `int`."""


def _unchecked(function: Any, returns: Any = ctypes.c_int) -> Any:
    bare: Any = ctypes.PYFUNCTYPE(returns)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bare.argtypes = None
    return bare


def reference(handle: Any) -> Any:
    """A pypdfium2 handle in the form that ctypes passes on without converting it each time."""
    return ctypes.byref(handle.contents)


glyph_box = _unchecked(raw.FPDFText_GetLooseCharBox, None)
glyph_code = _unchecked(raw.FPDFText_GetUnicode)
glyph_font = _unchecked(raw.FPDFText_GetFontInfo)
glyph_font_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
glyph_is_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError)
glyph_matrix = _unchecked(raw.FPDFText_GetMatrix, None)
glyph_object = _unchecked(raw.FPDFText_GetTextObject, Handle)
glyph_origin = _unchecked(raw.FPDFText_GetCharOrigin, None)

page_object = _unchecked(raw.FPDFPage_GetObject, ctypes.c_void_p)
form_object = _unchecked(raw.FPDFFormObj_GetObject, ctypes.c_void_p)
form_object_count = _unchecked(raw.FPDFFormObj_CountObjects)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
object_clip = _unchecked(raw.FPDFPageObj_GetClipPath, Handle)
object_fill = _unchecked(raw.FPDFPageObj_GetFillColor)
object_matrix = _unchecked(raw.FPDFPageObj_GetMatrix)
object_stroke_width = _unchecked(raw.FPDFPageObj_GetStrokeWidth)
object_type = _unchecked(raw.FPDFPageObj_GetType)
object_type.argtypes = [ctypes.c_void_p]  # most objects are text, and never need a Handle

clip_count = _unchecked(raw.FPDFClipPath_CountPaths)
clip_segment = _unchecked(raw.FPDFClipPath_GetPathSegment, Handle)
clip_segment_count = _unchecked(raw.FPDFClipPath_CountPathSegments)
path_mode = _unchecked(raw.FPDFPath_GetDrawMode)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment, Handle)
path_segment_count = _unchecked(raw.FPDFPath_CountSegments)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
segment_type = _unchecked(raw.FPDFPathSegment_GetType)


class Slots:
    """Numbers for PDFium to write into, with a reference to each."""

    def __init__(self, kind: Any, count: int) -> None:
        self._array = (kind * count)()
        self.values: Any = memoryview(self._array).cast("B").cast(kind._type_)
        self.each = [ctypes.byref(self._array, at * ctypes.sizeof(kind)) for at in range(count)]
        self.first = self.each[0]
