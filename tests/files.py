"""Files for the tests to feed in."""

import io
from pathlib import Path

import pypdfium2
from reportlab.lib import colors
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, SimpleDocTemplate, Table

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"


def pdf(*pages, **options):
    """Each page is a text of short lines."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    for page in pages:
        text = canvas.beginText(72, 760)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def table_pdf(*tables):
    """Ruled tables, each from a new page, that run over pages without repeating their header."""
    file = io.BytesIO()
    style = [("GRID", (0, 0), (-1, -1), 0.5, colors.black)]
    story = [part for rows in tables for part in (PageBreak(), Table(rows, style=style))]
    SimpleDocTemplate(file, invariant=True).build(story[1:])
    return file.getvalue()


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [folder.resolve() / name for name in files]


def scan(*pages):
    """A PDF whose pages are pictures of text."""
    typed = pypdfium2.PdfDocument(pdf(*pages))
    first, *rest = [page.render(scale=2, grayscale=True).to_pil() for page in typed]
    file = io.BytesIO()
    first.save(file, "PDF", resolution=144, save_all=True, append_images=rest)
    return file.getvalue()
