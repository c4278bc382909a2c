"""Groups a document's units into passages that fit the models' windows."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from pincite.documents.passage import Kind, Passage, Unit, plain
from pincite.documents.text import Text
from pincite.ingest.tables import TableHead, find_table_heads
from pincite.ingest.units import split_units

_FULL = 800  # in Latin characters: about 180 tokens
_ENOUGH = 400  # from here on, a passage ends with its paragraph
_CAPTION = 250  # shorter prose stays with the table below it
_MAX_HEADINGS = 3
_DENSE_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_NO_TABLE = TableHead("", "")


@dataclass
class _Draft:
    units: list[Unit] = field(default_factory=list)
    heading: str = ""
    table: TableHead | None = None
    size: int = 0
    has_body: bool = False  # more than headings, margins and column names


def cut_passages(
    text: Text, language: str, guessed_tables: bool, language_of: Callable[[str], str]
) -> Iterator[Passage]:
    for draft in _drafts(text, split_units(text, language), guessed_tables):
        start, end = draft.units[0].start, draft.units[-1].end
        table = draft.table or _NO_TABLE
        body = text.markdown[start:end]
        yield Passage(
            start=start,
            text=body,
            heading=draft.heading,
            caption=table.caption,
            header=table.header,
            language=language_of(body),
            units=[
                Unit(unit.start - start, unit.end - start, int(unit.kind)) for unit in draft.units
            ],
            pages=text.pages_of(start, end),
        )


def _drafts(text: Text, units: list[Unit], guessed_tables: bool) -> Iterator[_Draft]:
    heads = find_table_heads(text.markdown, units, guessed_tables)
    headings: dict[int, str] = {}
    draft = _Draft()
    for index, unit in enumerate(units):
        line = text.markdown[unit.start : unit.end]
        size = len(line) if line.isascii() else len(line) + 2 * len(_DENSE_SCRIPT.findall(line))
        if draft.units and _starts_passage(text, draft, unit, size, heads.get(index)):
            yield draft
            draft = _Draft()
        if unit.kind == Kind.HEADING:
            level = len(line) - len(line.lstrip("#"))
            headings = {n: name for n, name in headings.items() if n < level} | {level: plain(line)}
        if not draft.has_body:
            draft.heading = "\n".join(list(headings.values())[-_MAX_HEADINGS:])
        draft.units.append(unit)
        draft.size += size + (unit.start - draft.units[-2].end if len(draft.units) > 1 else 0)
        draft.table = heads.get(index, draft.table)
        draft.has_body |= unit.is_body
    if draft.units:
        yield draft


def _starts_passage(
    text: Text, draft: _Draft, unit: Unit, size: int, table: TableHead | None
) -> bool:
    previous = draft.units[-1]
    if bisect_right(text.page_starts, previous.end - 1) < bisect_right(
        text.page_starts, unit.start
    ):
        return True
    if (table and draft.table and table != draft.table) or unit.start - previous.end > _FULL:
        return True
    if unit.kind == Kind.MARGIN:
        return False
    if not draft.has_body:
        return draft.size > _FULL
    if unit.kind == Kind.HEADING or draft.size + size > _FULL:
        return True
    if table:
        return draft.table is None and draft.size > _CAPTION
    new_paragraph = "\n\n" in text.markdown[previous.end : unit.start]
    return new_paragraph and draft.size >= _ENOUGH
