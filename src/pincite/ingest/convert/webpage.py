"""HTML to Markdown.

The parser's events are folded straight into Markdown. With no tree and no recursion, the deep
nesting that unclosed tags produce costs nothing and loses nothing.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from lxml import etree

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.html_tables import Cell, html_table_blocks
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.titles import choose_title

_UNSEEN = frozenset({
    "annotation", "datalist", "iframe", "ix:header", "nav", "noembed", "noframes", "rp", "script",
    "style", "template", "xml",
})  # fmt: skip
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr",
    "legend", "li", "main", "ol", "option", "p", "pre", "section", "summary", "table", "td", "text",
    "th", "title", "tr", "ul",
}  # fmt: skip
_CONTROLS = frozenset({"button", "input", "label", "textarea"})
_STRUCK = frozenset({"del", "s", "strike"})
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_FEED_CHARACTERS = 2**20


def convert_html(source: Source, text: str) -> Conversion:
    markdown, declared_title = read_html(text, source.heartbeat)
    return Conversion(Format.HTML, [markdown], title=choose_title(markdown, declared_title))


def read_html(text: str, heartbeat: Callable[[], None]) -> tuple[str, str]:
    """The page as Markdown, and its `<title>`."""
    writer = _Writer()
    parser = etree.HTMLParser(target=cast(Any, writer), huge_tree=True)
    for start in range(0, len(text) + 1, _FEED_CHARACTERS):
        parser.feed(text[start : start + _FEED_CHARACTERS])
        heartbeat()
    return cast(str, parser.close()), writer.title


@dataclass
class _Box:
    """An open block element and what has been read of it."""

    tag: str
    attributes: Mapping[str, str]
    blocks: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    items: int = 0

    def end_paragraph(self) -> None:
        if self.words:
            text = "".join(self.words)
            self.add(markup.code_block(text) if self.tag == "pre" else markup.paragraph(text))
            self.words = []

    def add(self, *blocks: str) -> None:
        self.blocks.extend(filter(None, blocks))

    def number(self, attribute: str) -> int:
        value = self.attributes.get(attribute, "").strip()
        return int(value) if value.isdecimal() and len(value) < 10 else 1


class _Writer:
    """An lxml parser target."""

    def __init__(self) -> None:
        self.title = ""
        self._boxes = [_Box("body", {})]
        self._inline_starts: list[int] = []
        self._unseen_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        box = self._boxes[-1]
        if self._unseen_depth or _is_unseen(tag, attributes):
            self._unseen_depth += 1
        elif tag in _BLOCKS:
            if box.tag != "pre":
                box.end_paragraph()
            self._boxes.append(_Box(tag, attributes))
        elif tag == "br":
            box.words.append("\n")
        elif tag in _CONTROLS:
            box.words.append(" ")
        elif tag == "img":
            box.words.append(markup.picture(attributes.get("alt", "")))
        elif tag == "sup" or tag in _STRUCK:
            self._inline_starts.append(len(box.words))

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            box = self._boxes[-1]
            box.words.append(text if box.tag == "pre" else text.replace("\n", " "))

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif tag in _BLOCKS:
            self._close_box()
        elif tag == "sup" or tag in _STRUCK:
            words, start = self._boxes[-1].words, self._inline_starts.pop()
            text = "".join(words[start:])
            words[start:] = [markup.raised(text) if tag == "sup" else markup.struck(text)]

    def close(self) -> str:
        while len(self._boxes) > 1:
            self._close_box()
        self._boxes[0].end_paragraph()
        return markup.join_blocks(self._boxes[0].blocks)

    def _close_box(self) -> None:
        box = self._boxes.pop()
        box.end_paragraph()
        parent = self._boxes[-1]
        if box.tag == "title":
            if len(self._boxes) == 1:  # in the body, a title labels an icon
                self.title = " ".join(box.blocks)
        elif parent.tag == "pre":
            parent.words.append("\n".join([*box.blocks, ""]))
        elif box.tag in ("td", "th") and (row := self._enclosing("tr", "table")):
            row.cells.append(Cell(box.blocks, box.number("colspan"), box.number("rowspan")))
        elif box.tag == "tr" and (table := self._enclosing("table")):
            table.rows.append(box.cells)
            table.add(*box.blocks)
        elif box.tag == "li":
            parent.items += 1
            number = parent.number("start") + parent.items - 1
            parent.add(markup.list_item(f"{number}." if parent.tag == "ol" else "-", box.blocks))
        else:
            parent.add(*_blocks_of(box))

    def _enclosing(self, *tags: str) -> _Box | None:
        return next((box for box in reversed(self._boxes) if box.tag in tags), None)


def _blocks_of(box: _Box) -> list[str]:
    if box.tag in _HEADINGS:
        return [markup.heading(" ".join(box.blocks), int(box.tag[1]))]
    if box.tag in ("ul", "ol"):
        return [markup.join_items(box.blocks)]
    if box.tag == "blockquote":
        return [markup.quotation(box.blocks)]
    if box.tag in ("table", "tr"):
        return [*box.blocks, *html_table_blocks([*box.rows, box.cells])]
    return box.blocks


def _is_unseen(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in _UNSEEN or attributes.get("role") == "navigation":
        return True
    # A page hidden as a whole, or a closed tab, is waiting for a script to show it.
    if tag in ("html", "body") or attributes.get("role") == "tabpanel":
        return False
    return attributes.get("hidden", "until-found") != "until-found" or bool(
        _HIDDEN_STYLE.search(attributes.get("style", ""))
    )
