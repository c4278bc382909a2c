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
    except (ParseError, pdfium.PdfiumError) as error:
        raise UnreadableFile(DAMAGED) from error
    return document.conversion("application/pdf", declared_title)


def _scan(pdf: pdfium.PdfDocument, page: TypedPage, source: Source) -> Scan:
    if not source.ocr:
        raise NeedsOcr
    return read_scan(picture_for_ocr(pdf, page), page.width, source.heartbeat)
