"""PDF to Markdown, a page at a time, with OCR for the pages that need it."""

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from liteparse import ParseError

from pincite.errors import TooLarge, UnreadableFile
from pincite.ingest.convert.limits import MAX_PAGES
from pincite.ingest.convert.model import Conversion, NeedsOcr, Source
from pincite.ingest.convert.paged import PagedDocument
from pincite.ingest.convert.pdf_pictures import DAMAGED, needs_ocr, opened, picture_for_ocr
from pincite.ingest.convert.pdf_text import TypedPage, typed_runs
from pincite.ingest.convert.scans import Scan, read_scan


def convert_pdf(source: Source) -> Conversion:
    with opened(source.path) as pdf:
        page_count, declared_title = len(pdf), pdf.get_metadata_value("Title")
        unread_parts = _unread_parts(pdf)
    if page_count > MAX_PAGES:
        raise TooLarge(f"The PDF has {page_count:,} pages; the limit is {MAX_PAGES:,}.")

    document = PagedDocument(page_count)
    try:
        for run in typed_runs(source.path):
            # An open PDF keeps every picture that it has drawn.
            with opened(source.path) as pdf:
                for page in run:
                    scan = _scan(pdf, page, source) if needs_ocr(pdf, page) else None
                    document.add_page(page.number, page.sheets, scan, page.label)
                    source.heartbeat()
    except ParseError as error:
        raise UnreadableFile(DAMAGED) from error
    conversion = document.conversion("application/pdf", declared_title)
    conversion.warnings.extend(unread_parts)
    return conversion


def _unread_parts(pdf: pdfium.PdfDocument) -> list[str]:
    warnings = []
    if pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        warnings.append(
            "The PDF is a dynamic (XFA) form, which is not read. Print it to a new PDF."
        )
    if names := [pdf.get_attachment(at).get_name() for at in range(pdf.count_attachments())]:
        warnings.append(f"Files attached to the PDF are not read: {', '.join(names)}.")
    return warnings


def _scan(pdf: pdfium.PdfDocument, page: TypedPage, source: Source) -> Scan:
    if not source.ocr:
        raise NeedsOcr
    return read_scan(picture_for_ocr(pdf, page), page.width, source.heartbeat)
