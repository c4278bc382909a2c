"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.limits import MAX_FILE_BYTES
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.sheets.workbook import Sheet, convert_sheets

# A tie goes to the earlier one: commas also occur within values.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # for a single column
_SAMPLE_CHARACTERS = 2**18
_SAMPLE_ROWS = 200
_MAX_WORDS_PER_NAME = 4
_LINE = re.compile(r".*\n|.+")
_QUOTED = re.compile(r'(?<![^\n\t;,|]) *"(?:[^"]|"")*+"(?![^\n\t;,|])')
_SEPARATOR_HINT = re.compile(r'(?i)"?sep=(.)"?[,;\t]*\n')
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports keep a leading zero from Excel

csv.field_size_limit(MAX_FILE_BYTES)


def convert_delimited(source: Source, text: str) -> Conversion:
    if hint := _SEPARATOR_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = _separator(text)
    sheet = Sheet()
    has_formulas = '="' in text
    for row in _rows(text, separator):
        cells = map(_without_formula, row) if has_formulas else row
        sheet.add(list(cells), source.heartbeat)
    conversion = convert_sheets(Format.CSV, [sheet], source.heartbeat)
    if separator == "\t":
        return replace(conversion, content_type="text/tab-separated-values")
    return conversion


def is_delimited(text: str) -> bool:
    """Whether text that is not named as a table is one beyond doubt."""
    separator = _separator(text)
    rows = _sample(text, separator)
    if len(rows) < 3 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return False
    if not all(0 < len(name.split()) <= _MAX_WORDS_PER_NAME for name in rows[0]):
        return False
    # Prose and verse put a space after their punctuation.
    return separator == "\t" or f"{separator} " not in text.lstrip().partition("\n")[0]


def _separator(text: str) -> str:
    """The one that splits the most rows into an equal number of cells."""
    # What stands within quoted values is no evidence, whichever separator is tried.
    outline = _QUOTED.sub("x", _opening(text))

    def evidence(separator: str) -> int:
        rows = _sample(outline, separator)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        splits_header = separator == "," and rows and len(rows[0]) > 1
        if not splits_header and widths.total() < min(len(rows), max(2, len(rows) / 4)):
            return 0
        return max(widths.values(), default=0)

    return max(_NO_SEPARATOR + _SEPARATORS, key=evidence)


def _opening(text: str) -> str:
    opening = text[:_SAMPLE_CHARACTERS]
    return opening.rpartition("\n")[0] if len(opening) < len(text) else text


def _sample(text: str, separator: str) -> list[list[str]]:
    rows = (row for row in _rows(_opening(text), separator) if "".join(row).strip())
    return list(islice(rows, _SAMPLE_ROWS))


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """A stray quotation mark affects its own line, instead of swallowing those that follow."""
    row_start = position = 0

    def lines() -> Iterator[str]:
        nonlocal position
        while line := _LINE.match(text, position):
            position = line.end()
            yield line[0]

    while row_start < len(text):
        try:
            for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
                row_start = position
                yield row
        except csv.Error:
            position = row_start
            yield _loose_row(next(lines()), separator)
            row_start = position


def _loose_row(line: str, separator: str) -> list[str]:
    quote = None if line.count('"') % 2 else '"'
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True, quotechar=quote))


def _without_formula(cell: str) -> str:
    return formula[1] if (formula := _TEXT_FORMULA.fullmatch(cell)) else cell
