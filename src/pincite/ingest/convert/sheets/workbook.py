"""Sheets of rows to Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.grid import (
    filled_count,
    has_figures,
    header_position,
    is_figure,
    table_blocks,
    tidy,
)
from pincite.ingest.convert.model import Conversion
from pincite.ingest.convert.titles import choose_title

_ROWS_PER_HEARTBEAT = 5000
_ROWS_TO_COMPARE = 8
_NO_VALUE = re.compile(r"(?i)\W*|n[./]?a\.?|nan|none|null|tb[acd]|unknown|#.*")


@dataclass
class Sheet:
    name: str = ""
    rows: list[list[str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # comments and text boxes
    warnings: list[str] = field(default_factory=list)

    def add(self, row: Sequence[str], heartbeat: Callable[[], None]) -> None:
        self.rows.append(tidy(row))
        if len(self.rows) % _ROWS_PER_HEARTBEAT == 0:
            heartbeat()

    def repeat_down(self, column: int, first_row: int, last_row: int) -> None:
        """Repeats a merged cell in each row that it spans, so that every row reads on its own."""
        if first_row >= len(self.rows) or column >= len(self.rows[first_row]):
            return
        for row in filter(None, self.rows[first_row + 1 : last_row + 1]):
            row.extend([""] * (column + 1 - len(row)))
            row[column] = self.rows[first_row][column]


def convert_sheets(
    kind: Format, sheets: Iterable[Sheet], heartbeat: Callable[[], None]
) -> Conversion:
    blocks: list[str] = []
    warnings: list[str] = []
    title = None
    for sheet in sheets:
        content = [block for rows in _tables(sheet.rows, heartbeat) for block in table_blocks(rows)]
        content += filter(None, map(markup.paragraph, sheet.remarks))
        warnings += sheet.warnings
        if content and not blocks:
            first_row = next(filter(None, sheet.rows), [])
            if filled_count(first_row) == 1:
                title = choose_title(markup.join_blocks(content[:2]))
        if content:
            blocks += [markup.heading(sheet.name, 1), *content]
    return Conversion(kind, [markup.join_blocks(blocks)], title=title, warnings=warnings)


def _tables(rows: list[list[str]], heartbeat: Callable[[], None]) -> list[list[list[str]]]:
    """Splits tables that stand one below another. An empty row alone is only spacing."""
    tables: list[list[list[str]]] = [[]]
    for position, row in enumerate(rows):
        if row:
            if tables[-1] and _starts_table(rows, position, tables[-1]):
                tables.append([])
            tables[-1].append(row)
        if position % _ROWS_PER_HEARTBEAT == 0:
            heartbeat()
    return tables


def _starts_table(rows: list[list[str]], position: int, table: list[list[str]]) -> bool:
    """New column names after an empty row, or the same names again below a new title."""
    row, after_gap = rows[position], not rows[position - 1]
    is_narrow = filled_count(row) * 2 <= filled_count(table[-1])
    if not is_narrow and (not after_gap or has_figures(row)):
        return False
    coming = list(filter(None, rows[position : position + 2 * _ROWS_TO_COMPARE]))
    if not after_gap and not any(other in table[:_ROWS_TO_COMPARE] for other in coming[1:3]):
        return False
    body = [other for other in table[-_ROWS_TO_COMPARE:] if filled_count(other) > 1][1:]
    if not body or not any(map(has_figures, coming)):
        return False
    start = header_position(coming)
    if len(coming) < start + 2 or has_figures(coming[start]):
        return False
    names, first_row = coming[start : start + 2]
    over_figures = {
        column: name
        for column, (name, cell) in enumerate(zip_longest(names, first_row, fillvalue=""))
        if column > 0 and is_figure(cell)
    }
    if not over_figures or any(map(_NO_VALUE.fullmatch, over_figures.values())):
        return False
    if start > 0 or len(names) != max(map(len, body)):
        return True
    # In a table of the same shape, one word among figures may be a value such as "pending".
    figures_above = (
        is_figure("".join(other[at : at + 1])) for other in body for at in over_figures
    )
    return len(over_figures) > 1 and all(figures_above)
