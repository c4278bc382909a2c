"""Sheets of rows to Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.grid import filled_count, has_figures, is_figure, table_blocks, tidy
from pincite.ingest.convert.model import Conversion
from pincite.ingest.convert.titles import choose_title

_ROWS_PER_HEARTBEAT = 5000
_ROWS_TO_COMPARE = 5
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


def convert_sheets(kind: Format, sheets: Iterable[Sheet]) -> Conversion:
    blocks: list[str] = []
    warnings: list[str] = []
    title = None
    for sheet in sheets:
        content = [block for rows in _tables(sheet.rows) for block in table_blocks(rows)]
        content += filter(None, map(markup.paragraph, sheet.remarks))
        warnings += sheet.warnings
        if content and not blocks:
            title = choose_title(markup.join_blocks(content[:2]))
        if content:
            blocks += [markup.heading(sheet.name, 1), *content]
    return Conversion(kind, [markup.join_blocks(blocks)], title=title, warnings=warnings)


def _tables(rows: list[list[str]]) -> list[list[list[str]]]:
    """Splits where an empty row is followed by new column names. Alone, it is only spacing."""
    tables: list[list[list[str]]] = [[]]
    after_gap = False
    for position, row in enumerate(rows):
        if row:
            if after_gap and _starts_table(rows, position, tables[-1][-_ROWS_TO_COMPARE:]):
                tables.append([])
            tables[-1].append(row)
        after_gap = not row
    return tables


def _starts_table(rows: list[list[str]], position: int, above: list[list[str]]) -> bool:
    coming = rows[position : position + 2 * _ROWS_TO_COMPARE]
    wide = [row for row in coming if filled_count(row) > 1]
    body = [row for row in above if filled_count(row) > 1][1:]
    if len(wide) < 2 or not body or has_figures(wide[0]):
        return False
    names, first_row = wide[:2]
    return _names_figures(names, first_row) and (
        filled_count(coming[0]) == 1 or len(names) != len(body[-1]) or has_figures(body[-1])
    )


def _names_figures(names: list[str], row: list[str]) -> bool:
    """Whether every figure in `row` stands under a word, rather than a gap or an "n/a"."""
    above = [
        name for name, cell in zip_longest(names[1:], row[1:], fillvalue="") if is_figure(cell)
    ]
    return bool(above) and not any(map(_NO_VALUE.fullmatch, above))
