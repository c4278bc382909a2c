"""OpenDocument text."""

from collections.abc import Iterator

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.office.documents import Margins, assemble_with_pictures, read_body
from pincite.ingest.convert.opendocument import TEXT, paragraph_texts
from pincite.ingest.convert.package import Element, Package, attribute, remove


def convert_odt(source: Source) -> Conversion:
    with Package(source.path) as package:
        content = package.edit("content.xml")
        margins = Margins()
        if "styles.xml" in package:
            for area in package.xml("styles.xml").iterfind(".//{*}master-page/*"):
                side = margins.above if "header" in str(area.tag) else margins.below
                side += paragraph_texts(area)
        margins.below += _take_comments(content)
        show_as_styled(content)
        body = read_body(package.repacked(), "odt")
        pictures = package.pictures(content, "content.xml")
        return assemble_with_pictures(Format.ODT, body, margins, pictures, source)


def _take_comments(root: Element) -> Iterator[str]:
    """Left in place, a comment would run into the sentence that it is about."""
    for comment in root.findall(".//{*}annotation"):
        if text := " ".join(paragraph_texts(comment)):
            remove(comment)
            yield f"Comment: {text}"


def show_as_styled(content: Element) -> None:
    titles, hidden, raised = {"Title"}, set(), set()
    for style in content.iterfind("{*}automatic-styles/{*}style"):
        name = attribute(style, "name")
        if attribute(style, "parent-style-name") == "Title":
            titles.add(name)
        for properties in style.iterfind("{*}text-properties"):
            if attribute(properties, "display") == "none":
                hidden.add(name)
            if attribute(properties, "text-position").startswith(("super", *"123456789")):
                raised.add(name)
    for element in list(content.iter(f"{TEXT}p", f"{TEXT}span")):
        name = element.get(f"{TEXT}style-name", "")
        if name in hidden:
            remove(element)
        elif name in raised:
            element.text = markup.raised(element.text or "")
        elif name in titles:
            element.tag = f"{TEXT}h"
            element.set(f"{TEXT}outline-level", "1")
