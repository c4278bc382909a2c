"""Rows of cells to a pipe table headed by its real column names."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest

from pincite.ingest.convert.markup import one_line, paragraph

Row = Sequence[str]

_ROWS_TO_JUDGE = 40
_FIGURE = re.compile(r"\W*+\d[\d\W]*+")
_YEAR = re.compile(r"(19|20)\d\d")


def table_blocks(rows: Iterable[Row], *, headed: bool = False) -> list[str]:
    """The table, after any titles above it. `headed` says the first row is known to be its head."""
    filled = [row for row in map(tidy, rows) if row]
    if not filled:
        return []
    start = 0 if headed else _header_position(filled[:_ROWS_TO_JUDGE])
    notes = [paragraph(" ".join(filter(None, row))) for row in filled[:start]]
    header, *body = filled[start:]
    while not headed and len(body) > 1 and _subdivides(header, body[0]):
        header = _merge_headers(header, body.pop(0))
    return [*notes, _pipe_table([header, *body])]


def tidy(row: Row) -> list[str]:
    """Each cell on one line, and no empty cells at the end."""
    cells = [one_line(cell) if cell else "" for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def filled_count(row: Row) -> int:
    return len(row) - row.count("")


def is_figure(cell: str) -> bool:
    """A number, amount or date. Years are left out, as they often name columns."""
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def has_figures(row: Row) -> bool:
    return any(map(is_figure, row))


def _header_position(rows: Sequence[Row]) -> int:
    """The row that names the columns, below any title, date or "Account: 12" line."""
    counts = sorted(count for count in map(filled_count, rows) if count > 1)
    if not counts:
        return 0
    usual = counts[len(counts) * 3 // 4]
    for position, row in enumerate(rows[:-1]):
        if not _is_note(row, rows[position + 1 :], usual):
            return position
    return 0


def _is_note(row: Row, below: Sequence[Row], usual: int) -> bool:
    count = filled_count(row)
    if count == 1:
        # A lone name above the second of two columns is a header with an empty corner.
        first = _first_filled(row)
        return not (filled_count(below[0]) == usual == 2 and first > _first_filled(below[0]))
    if count >= usual or _subdivides(row, below[0]):
        return False
    wider = next((at for at, other in enumerate(below) if filled_count(other) > count), None)
    if wider is None or has_figures(below[wider]):
        return False
    heads_figures = any(map(has_figures, below[wider + 1 : wider + 2]))
    return count * 2 <= usual or (len(row) < len(below[wider]) and heads_figures)


def _first_filled(row: Row) -> int:
    return next(column for column, cell in enumerate(row) if cell)


def _subdivides(header: Row, below: Row) -> bool:
    """Whether `below` splits groups that `header` names, as quarters under years."""
    if filled_count(below) < 2 or has_figures(below):
        return False
    pairs = [pair for pair in zip_longest(header, below, fillvalue="") if any(pair)]
    corner, under_corner = pairs[0]
    if corner and under_corner and corner != under_corner:
        return False
    return any(
        name and first and not gap and second for (name, first), (gap, second) in pairwise(pairs)
    )


def _merge_headers(groups: Row, names: Row) -> list[str]:
    merged, group = [], ""
    for above, name in zip_longest(groups, names, fillvalue=""):
        group = above or group
        merged.append(f"{group} {name}".strip() if name and name != above else above)
    return merged


def _pipe_table(rows: Sequence[Row]) -> str:
    columns = sorted({column for row in rows for column, cell in enumerate(row) if cell})

    def line(row: Row) -> str:
        cells = (row[column].replace("|", r"\|") if column < len(row) else "" for column in columns)
        return f"| {' | '.join(cells)} |"

    return "\n".join([line(rows[0]), "|" + " --- |" * len(columns), *map(line, rows[1:])])
