"""DOCX."""

from lxml import etree

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.office.documents import Margins, assemble_with_pictures, read_body
from pincite.ingest.convert.package import (
    Element,
    Package,
    attribute,
    local_name,
    paragraph_texts,
    remove,
)

_NUDGE = 3  # half-points: text raised no further is only being aligned

# Symbol fonts put their own glyphs at the codes of ASCII and Latin-1.
_SYMBOLS = {
    "Symbol": {
        **dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True)),
        **dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
        **dict(zip(b"-<>\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb8\xb9\xbb", "−<>≤∞→°±≥×÷≠≈", strict=True)),
    },
    "Wingdings": dict(zip(b"\x6f\xa8\xe0\xfb\xfc\xfd\xfe", "☐☐→✗✓☒☑", strict=True)),
}


def convert_docx(source: Source) -> Conversion:
    with Package(source.path) as package:
        main = package.main_part()
        for part in [main, *package.related(main, "footnotes", "endnotes")]:
            _show_as_word_does(package.edit(part))

        def texts(kind: str) -> list[str]:
            roots = map(package.xml, package.related(main, kind))
            return [text for root in roots for text in _margin_texts(root)]

        comments = [f"Comment: {text}" for text in texts("comments") if text.strip()]
        margins = Margins(above=texts("header"), below=[*texts("footer"), *comments])
        body = read_body(package.repacked(), "docx")
        pictures = package.pictures(package.edit(main), main)
        conversion = assemble_with_pictures(Format.DOCX, body, margins, pictures, source)
        if package.related(main, "aFChunk"):
            conversion.warnings.append(
                "An embedded document was not read. Open the file in Word and save it again."
            )
        return conversion


def _show_as_word_does(root: Element) -> None:
    for hidden in root.findall(".//{*}r/{*}rPr/{*}vanish"):
        if attribute(hidden, "val") not in ("0", "false", "off"):
            remove(next(hidden.iterancestors("{*}r")))
    for hyphen in root.findall(".//{*}noBreakHyphen"):
        _make_text(hyphen, "-")
    for symbol in root.findall(".//{*}sym"):
        glyphs = _SYMBOLS.get(attribute(symbol, "font"), {})
        if glyph := glyphs.get(int(attribute(symbol, "char")[-2:] or "0", 16)):
            _make_text(symbol, glyph)
    for position in root.iter("{*}vertAlign", "{*}position", "{*}rStyle"):
        run = next(position.iterancestors("{*}r"), None)
        if run is not None and _is_raised(position):
            for text in run.iterfind("{*}t"):
                text.text = markup.raised(text.text or "")


def _is_raised(setting: Element) -> bool:
    value = attribute(setting, "val")
    if local_name(setting) == "position":
        return value.isdecimal() and int(value) > _NUDGE
    return value in ("superscript", "FootnoteReference", "EndnoteReference")


def _margin_texts(root: Element) -> list[str]:
    _show_as_word_does(root)
    for gap in root.findall(".//{*}r/*"):
        if str(gap.tag).endswith(("}tab", "}ptab", "}br")):
            _make_text(gap, " ")
    # A text box is stored twice, and within a paragraph of its own.
    etree.strip_elements(root, "{*}Fallback")
    root.extend(root.findall(".//{*}txbxContent"))
    return paragraph_texts(root)


def _make_text(element: Element, text: str) -> None:
    element.tag = etree.QName(etree.QName(element).namespace, "t").text
    element.text = text
    element.attrib.clear()
