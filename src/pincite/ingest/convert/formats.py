"""The entry point: any supported file to Markdown."""

from pincite.errors import UnsupportedFormat
from pincite.ingest.convert.detection import HEAD_BYTES, signature_kind, text_kind
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.titles import choose_title


def convert(source: Source) -> Conversion:
    data = source.path.read_bytes()
    kind = signature_kind(data[:HEAD_BYTES])
    if kind == "pdf":
        from pincite.ingest.convert.pdf import convert_pdf

        return convert_pdf(source)
    if kind in ("zip", "ole", "rtf"):
        import anydoc

        from pincite.ingest.convert.office_blocks import Renderer

        markdown = Renderer(anydoc.to_document(data)).markdown()
        return Conversion("application/octet-stream", [markdown], title=choose_title(markdown))
    from pincite.ingest.convert.decoding import decode

    text = decode(data)
    if text is None:
        raise UnsupportedFormat("This file's format is not supported.")
    if text_kind(text, source.filename) == "html":
        from pincite.ingest.convert.webpage import convert_html

        return convert_html(source, text)
    return Conversion("text/markdown", [text], title=choose_title(text))
