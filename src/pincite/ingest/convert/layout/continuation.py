"""Tells a table that runs on from the page before from a new one at the top of a page."""

from dataclasses import replace

from pincite.ingest.convert.layout.page import Sheet
from pincite.ingest.convert.layout.prose import Block
from pincite.ingest.convert.layout.spans import is_value

_FULL = 0.75  # of the page's height: a table that stops above this had room to go on


class TableContinuation:
    """Sees each page in turn."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._last_row: list[str] = []  # of a table that ran to the foot of the last page

    def mark(self, blocks: list[Block], sheet: Sheet) -> list[Block]:
        """The blocks, with an empty header above a first row that only continues a table."""
        body = [at for at, block in enumerate(blocks) if not block.marginal]
        last_row, self._last_row = self._last_row, []
        if not body:
            return blocks
        blocks = list(blocks)
        opening = blocks[body[0]].table
        if opening and self._continues(opening[0], last_row, sheet):
            blocks[body[0]] = replace(blocks[body[0]], table=[[""] * len(last_row), *opening])
        if closing := blocks[body[-1]].table:
            self._names = closing[0] if any(closing[0]) else self._names
            if _foot_of(closing[-1], sheet) > _FULL * sheet.height:
                self._last_row = closing[-1]
        return blocks

    def _continues(self, row: list[str], last_row: list[str], sheet: Sheet) -> bool:
        if len(row) != len(last_row) or row == self._names or not any(row):
            return False
        if not any(row[1:]):  # the label of a group of rows
            return True
        bold = any(span.bold and span.text in row[1:] for span in sheet.spans)
        pairs = zip(row, last_row, strict=True)
        return not bold and all(is_value(a) == is_value(b) for a, b in pairs if a and b)


def _foot_of(row: list[str], sheet: Sheet) -> float:
    cells = [cell for cell in row if len(cell) > 2] or row  # shorter ones match page numbers
    ends = (
        span.bottom for span in sheet.spans if span.text in cells or _ends_one(span.text, cells)
    )
    return max(ends, default=0.0)


def _ends_one(text: str, cells: list[str]) -> bool:
    """Whether it is the last line of a wrapped cell."""
    return len(text) > 3 and any(cell.endswith(text) for cell in cells)
