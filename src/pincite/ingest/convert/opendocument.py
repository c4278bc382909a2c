"""What the OpenDocument formats share."""

from lxml import etree

from pincite.ingest.convert.package import Element, attribute

DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


def paragraph_texts(element: Element) -> list[str]:
    """The bare text of each paragraph within `element`."""
    return [_text(paragraph) for paragraph in element.iter(f"{TEXT}p", f"{TEXT}h")]


def is_raised(style: Element) -> bool:
    positions = (attribute(part, "text-position") for part in style.iterfind("{*}text-properties"))
    return any(position.startswith(("super", *"123456789")) for position in positions)


def _text(paragraph: Element) -> str:
    if not len(paragraph):
        return paragraph.text or ""
    for space in paragraph.iter(f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        space.text = " "
    return etree.tostring(paragraph, method="text", encoding="unicode", with_tail=False)
