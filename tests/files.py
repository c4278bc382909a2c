"""Files for the tests to feed in."""

import io
from pathlib import Path

import pypdfium2
from reportlab.lib import colors
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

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


def table_pdf(rows):
    """A ruled table that runs over pages without repeating its header."""
    file = io.BytesIO()
    table = Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, colors.black)])
    SimpleDocTemplate(file, invariant=True).build([table])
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
