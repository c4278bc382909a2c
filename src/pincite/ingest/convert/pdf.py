"""PDF to Markdown, a page at a time."""

from liteparse import LiteParse, ParseError

from pincite.errors import TooLarge, UnreadableFile
from pincite.ingest.convert.limits import MAX_PAGES
from pincite.ingest.convert.model import Conversion, Source


def convert_pdf(source: Source) -> Conversion:
    parser = LiteParse(
        ocr_enabled=False,
        output_format="markdown",
        keep_headers_footers=True,
        image_mode="off",
        extract_links=False,
        quiet=True,
        max_pages=MAX_PAGES,
    )
    pages: list[str] = []
    try:
        for batch in parser.parse_batches(source.path.read_bytes(), 25):
            if batch.total_pages > MAX_PAGES:
                raise TooLarge(
                    f"The PDF has {batch.total_pages:,} pages; the limit is {MAX_PAGES:,}."
                )
            pages += [page.markdown if page.text.strip() else "" for page in batch.result.pages]
            source.heartbeat()
    except ParseError as error:
        if "password" in str(error):
            raise UnreadableFile("The PDF needs a password. Add a copy without one.") from error
        raise UnreadableFile("The PDF is damaged and cannot be opened.") from error
    return Conversion("application/pdf", pages, paged=True)
