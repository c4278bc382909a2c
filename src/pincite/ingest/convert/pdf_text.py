"""The text that a PDF holds as text, with its place on the page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from liteparse import LiteParse, ParsedPage, TextItem

from pincite.ingest.convert.layout.page import Sheet
from pincite.ingest.convert.layout.rules import Rule
from pincite.ingest.convert.layout.spans import Span
from pincite.ingest.convert.limits import MAX_PAGES

Box = tuple[float, float, float, float]  # left, top, right, bottom

_PAGES_PER_RUN = 20
_SLANTED = -1
_THIN = 2.5  # points
_WHITE = "ffffffff"
_BOLD_FONT = re.compile(r"(?i:bold|black|heavy|demi|cmbx|[-.]bd?\b)|-Medi(?!um)")
_BLANKS = re.compile(r"[\x00-\x20\x7f-\xa0\u2000-\u200b\u2028\u2029\u3000\ufeff]+")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_STRAY_VOWEL = re.compile(r" ([\u064b-\u0652])(\w)")
# The Symbol and Wingdings fonts keep their bullets and check boxes at private code points.
_DINGBATS = str.maketrans(
    "\uf06c\uf06e\uf076\uf0a7\uf0b7\uf0d8\uf0fc\uf06f\uf0a8\uf078\uf0fd\uf0fe", "••••••✓☐☐☒☒☑"
)


@dataclass(frozen=True)
class TypedPage:
    number: int
    width: float
    height: float
    label: str | None
    sheets: dict[int, Sheet]  # by the angle at which their text stands
    boxes: list[Box]  # of all the text, on the page as it is shown
    extent: tuple[float, float]  # the top and bottom of all that the page holds
    garbled: bool  # the text was left out, as its fonts do not say which letters they show


def typed_runs(path: Path) -> Iterator[list[TypedPage]]:
    """A few pages at a time, so that memory stays flat. A damaged page is left out."""
    # Given a path, the parser would choose the format by its suffix.
    for batch in _parser().parse_batches(path.read_bytes(), _PAGES_PER_RUN):
        yield _set_upright(path, [_typed_page(page) for page in batch.result.pages])


def items_with_words(path: Path, number: int) -> list[TextItem]:
    pages = _parser(target_pages=str(number), emit_word_boxes=True).parse(path.read_bytes()).pages
    return [item for page in pages for item in page.text_items]


def _parser(**options: Any) -> LiteParse:
    return LiteParse(
        ocr_enabled=False,
        extract_annotations=True,
        extract_content_bounds=True,
        extract_vector_graphics=True,
        preserve_very_small_text=True,
        continue_on_page_error=True,
        max_pages=MAX_PAGES,
        quiet=True,
        **options,
    )


def _set_upright(path: Path, pages: list[TypedPage]) -> list[TypedPage]:
    """Parses turned pages again the right way up, or their words would be cut and shuffled."""
    turns = {page.number: angle for page in pages if (angle := _main_angle(page)) > 0}
    if not turns:
        return pages
    parser = _parser(
        target_pages=",".join(map(str, turns)), page_orientation_corrections=list(turns.items())
    )
    sheets = {
        page.page_num: {
            (angle + turns[page.page_num]) % 360: sheet
            for angle, sheet in _typed_page(page).sheets.items()
        }
        for page in parser.parse(path.read_bytes()).pages
    }
    return [replace(page, sheets=sheets.get(page.number, page.sheets)) for page in pages]


def _main_angle(page: TypedPage) -> int:
    if len(page.sheets) < 2:
        return next(iter(page.sheets), 0)
    return max(page.sheets, key=lambda angle: page.sheets[angle].characters)


def angle_of(item: TextItem) -> int:
    """The quarter turn at which the text stands, in degrees clockwise."""
    angle = round(item.rotation / 90) * 90
    return angle % 360 if abs(item.rotation - angle) < 15 else _SLANTED


def _typed_page(page: ParsedPage) -> TypedPage:
    garbled = _is_garbled(page)
    spans: dict[int, list[Span]] = defaultdict(list)
    boxes = []
    for item in [] if garbled else [*page.text_items, *_text_boxes(page)]:
        if text := "◦" if _is_hollow_bullet(item) else _clean(item.text):
            box = (item.x, item.y, item.x + item.width, item.y + item.height)
            boxes.append(box)
            angle = angle_of(item) if item.rotation else 0
            left, top, right, bottom = _turned(box, angle, page) if angle else box
            size, bold = max(round(bottom - top, 1), 1), _is_bold(item.font_name)
            spans[angle].append(Span(text, left, top, max(right, left + 1), top + size, size, bold))
    sheets = {angle: _sheet(page, angle, group) for angle, group in spans.items()}
    _, top, _, height = page.content_bounds or (0, 0, 0, 0)
    return TypedPage(
        page.page_num,
        page.width,
        page.height,
        page.page_label,
        sheets,
        boxes,
        (top, top + height),
        garbled,
    )


def _is_garbled(page: ParsedPage) -> bool:
    words = "".join(item.text for item in page.text_items if len(item.text) > 3)
    return not words.isprintable() and len(_UNMAPPED.findall(words)) > max(0.1 * len(words), 5)


def _is_hollow_bullet(item: TextItem) -> bool:
    """Word draws its second-level bullets as a letter."""
    return item.text == "o" and "Courier" in (item.font_name or "")


def _clean(text: str) -> str:
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    return _STRAY_VOWEL.sub(r"\2\1", _BLANKS.sub(" ", text).translate(_DINGBATS)).strip()


@lru_cache(maxsize=256)
def _is_bold(font: str | None) -> bool:
    return _BOLD_FONT.search(font or "") is not None


def _text_boxes(page: ParsedPage) -> Iterator[TextItem]:
    """Text typed onto the page in a viewer, as when a form without fields is filled in."""
    for note in page.annotations or []:
        if note.subtype.lower() == "freetext" and note.contents and (box := note.rect):
            yield TextItem(note.contents, box.x, box.y, box.width, min(box.height, 11))


def _sheet(page: ParsedPage, angle: int, spans: list[Span]) -> Sheet:
    sheet = Sheet(spans, page.width if angle in (90, 270) else page.height)
    for box in _strokes(page) if len(spans) > 3 and angle != _SLANTED else []:
        left, top, right, bottom = _turned(box, angle, page) if angle else box
        if bottom - top <= _THIN < right - left:
            sheet.level.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _THIN < bottom - top:
            sheet.upright.append(Rule((left + right) / 2, top, bottom))
    return sheet


def _strokes(page: ParsedPage) -> Iterator[Box]:
    """Lines, and boxes thin enough to pass for lines. The edges of shading are no rules."""
    if page.vector_graphics is None:
        return
    for line in page.vector_graphics.lines:
        if line.stroke:
            (left, right), (top, bottom) = sorted((line.x1, line.x2)), sorted((line.y1, line.y2))
            yield left, top, right, bottom
    for shape in page.vector_graphics.shapes:
        left, top, width, height = shape.bbox
        if (width <= _THIN) != (height <= _THIN) and shape.fill and shape.fill_color != _WHITE:
            yield left, top, left + width, top + height


def _turned(box: Box, angle: int, page: ParsedPage) -> Box:
    """The box once the page is turned so that text at this angle reads from left to right."""
    left, top, right, bottom = box
    if angle == 90:
        return top, page.width - right, bottom, page.width - left
    if angle == 180:
        return page.width - right, page.height - bottom, page.width - left, page.height - top
    if angle == 270:
        return page.height - bottom, left, page.height - top, right
    return box
