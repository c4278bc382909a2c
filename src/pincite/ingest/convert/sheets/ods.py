"""OpenDocument spreadsheets, streamed. They store each cell's text as displayed."""

from collections.abc import Iterator

from pincite.errors import TooLarge
from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.limits import MAX_UNPACKED_BYTES
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.opendocument import OFFICE, TABLE, TEXT, is_raised, paragraph_texts
from pincite.ingest.convert.package import Element, Package, attribute
from pincite.ingest.convert.sheets.workbook import Sheet, convert_sheets

_STYLES = f"{OFFICE}automatic-styles"
_MAX_COLUMNS = 2**14
_BYTES_PER_CELL = 50  # about what a cell takes when it is written out and not repeated


def convert_ods(source: Source) -> Conversion:
    with Package(source.path) as package:
        return convert_sheets(Format.ODS, _sheets(package, source), source.heartbeat)


def _sheets(package: Package, source: Source) -> Iterator[Sheet]:
    sheet, unpacked = Sheet(), 0
    merges: list[tuple[int, int, int]] = []
    raised: set[str] = set()
    for element in package.stream("content.xml", _STYLES, f"{TABLE}table-row", f"{TABLE}table"):
        if element.tag == _STYLES:
            raised = {attribute(style, "name") for style in element if is_raised(style)}
            continue
        if (shapes := element.getprevious()) is not None and shapes.tag == f"{TABLE}shapes":
            sheet.remarks += paragraph_texts(shapes)
        if element.tag == f"{TABLE}table":
            sheet.name = element.get(f"{TABLE}name", "")
            for merge in merges:
                sheet.repeat_down(*merge)
            yield sheet
            sheet, merges = Sheet(), []
            continue
        if raised:
            _raise(element, raised)
        row = _row(element, sheet, merges)
        repeats = int(element.get(f"{TABLE}number-rows-repeated", 1)) if row else 1
        unpacked += (repeats - 1) * (len(row) * _BYTES_PER_CELL + sum(map(len, row)))
        if unpacked > MAX_UNPACKED_BYTES:
            raise TooLarge("The spreadsheet's repeated rows unpack to more than the limit.")
        for _ in range(repeats):
            sheet.add(row, source.heartbeat)


def _raise(row: Element, styles: set[str]) -> None:
    for span in row.iter(f"{TEXT}span"):
        if attribute(span, "style-name") in styles:
            span.text = markup.raised(span.text or "")


def _row(element: Element, sheet: Sheet, merges: list[tuple[int, int, int]]) -> list[str]:
    row: list[str] = []
    column = 0
    for cell in element:
        repeats = min(int(cell.get(f"{TABLE}number-columns-repeated", 1)), _MAX_COLUMNS - column)
        if cell.tag == f"{TABLE}table-cell" and (text := _cell(cell, sheet)):
            row += [""] * (column - len(row)) + [text] * repeats
            if (span := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                merges.append((column, len(sheet.rows), len(sheet.rows) + span - 1))
        column += repeats
    return row


def _cell(cell: Element, sheet: Sheet) -> str:
    lines = []
    for child in cell:
        if child.tag == f"{TEXT}p":
            lines += paragraph_texts(child)
        else:
            sheet.remarks += paragraph_texts(child)
    return " ".join(lines) or cell.get(f"{OFFICE}value") or cell.get(f"{OFFICE}date-value", "")
