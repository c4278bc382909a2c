"""What was typed onto a page in a viewer: form fields, text boxes and stamps."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pincite.ingest.convert.typed.geometry import Box

Note = tuple[str, Box]  # in the page's own coordinates

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_WRITTEN = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)


@contextmanager
def filled_page(
    document: pdfium.PdfDocument, number: int
) -> Iterator[tuple[pdfium.PdfPage, list[Note]]]:
    """The page with all that as part of its content, and the notes that could not become so."""
    with closing(document[number - 1]) as page:
        written, notes = _survey(page)
        if not written:
            yield page, notes
            return
        # Flattening overlooks a size that the page inherits.
        bounds = page.get_bbox()
        page.set_mediabox(*bounds)
        page.set_cropbox(*bounds)
        raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
    with closing(document[number - 1]) as page:
        yield page, notes


def _survey(page: pdfium.PdfPage) -> tuple[bool, list[Note]]:
    written, notes = False, []
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind in _WRITTEN and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            if text := _undrawn_text(annotation, kind):
                box = raw.FS_RECTF()
                raw.FPDFAnnot_GetRect(annotation, box)
                notes.append((text, (box.left, box.top, box.right, box.bottom)))
                raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
            else:
                written = True
        raw.FPDFPage_CloseAnnot(annotation)
    return written, notes


def _undrawn_text(annotation: object, kind: int) -> str:
    """A check box draws its state as a picture, and some programs save text with no drawing."""
    if kind == raw.FPDF_ANNOT_WIDGET and (state := _entry(annotation, b"AS")):
        return "☐" if state == "Off" else "☒"
    if kind == raw.FPDF_ANNOT_STAMP or raw.FPDFAnnot_HasKey(annotation, b"AP"):
        return ""
    return _entry(annotation, b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents")


def _entry(annotation: object, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    units = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, units, size)
    return bytes(units)[:-2].decode("utf-16-le", "replace")
