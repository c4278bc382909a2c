"""Putting the lines of a table into rows and columns."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from pincite.ingest.convert.layout.prose import run_on
from pincite.ingest.convert.layout.spans import Row, Span, is_figure


@dataclass(slots=True)
class Column:
    left: float
    right: float


def columns_of(rows: list[Row]) -> list[Column]:
    """The fullest rows set the columns; the others may widen them but never join two."""
    columns: list[Column] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            hits = covered(cell, columns)
            if not hits:
                columns.append(Column(cell.left, cell.right))
                columns.sort(key=lambda column: column.left)
            elif len(hits) == 1:
                column = columns[hits[0]]
                column.left = min(column.left, cell.left)
                column.right = max(column.right, cell.right)
    return columns


def covered(cell: Span, columns: list[Column]) -> list[int]:
    left, right = cell.left, cell.right
    return [at for at, column in enumerate(columns) if column.left < right and left < column.right]


def read_table(head: list[Row], body: list[Row], columns: list[Column]) -> list[list[str]]:
    """The text of each cell. The first row names the columns, and is empty if nothing does."""
    names = [""] * len(columns)
    for row in reversed(head):
        placed = zip(row, _places_of_names(row, columns, names), strict=True)
        for cell, places in reversed(list(placed)):
            for place in places:
                names[place] = run_on(cell.text, names[place])
    return _without_split_columns([names, *_body_rows(body, columns)])


def _place(cell: Span, columns: list[Column]) -> int:
    if hits := covered(cell, columns):
        return hits[-1] if is_figure(cell.text) else hits[0]
    distances = [max(column.left - cell.right, cell.left - column.right) for column in columns]
    return distances.index(min(distances))


def _places_of_names(row: Row, columns: list[Column], below: list[str]) -> list[list[int]]:
    """The columns under each heading. A heading over a group is repeated for each member."""
    places = [covered(cell, columns) or [_place(cell, columns)] for cell in row]
    corner = 1 if row[0].left < columns[0].right else 0
    if corner:
        places[0] = [0]
    groups = len(row) - corner
    members, spare = divmod(len(columns) - 1, groups or 1)
    if not groups or spare or members < 2:
        return places
    shares = [list(range(1 + at * members, 1 + (at + 1) * members)) for at in range(groups)]
    repeated = groups > 1 and any(below[1:]) and below[1:] == below[1 : 1 + members] * groups
    centred = all(
        _stands_over(cell, columns, share, named=any(below), repeated=repeated)
        for cell, share in zip(row[corner:], shares, strict=True)
    )
    return places[:corner] + shares if centred else places


def _stands_over(
    cell: Span, columns: list[Column], share: list[int], *, named: bool, repeated: bool
) -> bool:
    """`named`: the columns have names already. `repeated`: each group has the same ones."""
    left, right = columns[share[0]].left, columns[share[-1]].right
    pitch = (right - left) / len(share)
    if repeated and len(share) < 4:
        return True
    if abs(cell.centre - (left + right) / 2) > 0.55 * pitch:
        return False
    own = covered(cell, columns)
    if repeated or not named or len(own) != 1:
        return True
    # A heading that is flush with one column, or centred on it alone, is that column's.
    column = columns[own[0]]
    off_own = min(abs(cell.right - column.right), abs(cell.left - column.left))
    if len(share) == 2:
        off_own = min(off_own, abs(cell.centre - (column.left + column.right) / 2))
    return off_own > cell.size / 2


def _body_rows(lines: list[Row], columns: list[Column]) -> list[list[str]]:
    gaps = [0.0] + [(b[0].top - a[0].bottom) / b[0].size for a, b in pairwise(lines)]
    fullest = max(map(len, lines))
    row_gap = median([g for g, line in zip(gaps, lines, strict=True) if len(line) == fullest][-9:])
    rows: list[list[str]] = []
    for line, above, gap in zip(lines, [None, *lines], gaps, strict=False):
        cells = [""] * len(columns)
        for cell in line:
            place = _place(cell, columns)
            cells[place] = f"{cells[place]} {cell.text}" if cells[place] else cell.text
        if above and gap < 0.8 and _wraps(rows[-1], cells, above, columns, gap < row_gap - 0.3):
            rows[-1] = [run_on(*texts) for texts in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return rows


def _wraps(
    row: list[str], cells: list[str], above: Row, columns: list[Column], tight: bool
) -> bool:
    """Whether a line goes on with the row above it."""
    if any(a and b and is_figure(a) and is_figure(b) for a, b in zip(row, cells, strict=True)):
        return False
    if not any(row[1:]):
        if row[0].endswith(":"):
            return False
        filled = above[0].width > 0.85 * (columns[0].right - columns[0].left) and len(row[0]) > 40
        return not cells[0] or cells[0][0].islower() or (filled and not above[0].bold)
    if not cells[0]:
        return tight or not any(map(is_figure, cells)) or not any(map(is_figure, row))
    partial = cells.count("") > row.count("")
    return partial and (cells[0][0].islower() or (tight and not cells[0].endswith(":")))


def _without_split_columns(rows: list[list[str]]) -> list[list[str]]:
    """Joins neighbours that no row fills both of: one column, aligned in two ways."""
    columns = [list(column) for column in zip(*rows, strict=True)]
    kept = columns[:2]
    for column in columns[2:]:
        last = kept[-1]
        both_used = any(last[1:]) and any(column[1:])
        one_name = (both_used and last[0] == column[0]) or not (last[0] and column[0])
        if one_name and not any(a and b for a, b in zip(last[1:], column[1:], strict=True)):
            kept[-1] = [a or b for a, b in zip(last, column, strict=True)]
        else:
            kept.append(column)
    return [list(row) for row in zip(*kept, strict=True)]
