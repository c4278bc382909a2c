"""Choosing a title for a document that is not a PDF or an image."""

import re

from pincite.ingest.convert.markup import one_line

_OPENING_CHARACTERS = 2000
_OPENING_BLOCKS = 4
_MAX_CHARACTERS = 200
_MAX_PLAIN_LINE_WORDS = 14
_JUNK = re.compile(
    r"""
      (untitled|unknown|no\ title|new|title|document|presentation|powerpoint|slide|sheet|page|book
        |index|home|default|cover|contents|table\ of\ contents|introduction|overview|summary
        |abstract|agenda|draft|confidential|executive|preface|foreword|welcome|support|help|menu
        |[\W\d_])+
    | microsoft\ (word|excel|powerpoint)\b.*
    | \S*(\.(docx?|xlsx?|pptx?|pdf|html?|txt|rtf|od[tsp])|://\S*)
    | (\d{1,2}(\.\d+)*[.)]|\d\.\d\S*|chapter\ \w+|page\ \d+)(\s.*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


def choose_title(markdown: str, declared: str = "") -> str | None:
    """What the opening shows as a title, or else the title that the file declares."""
    blocks = markdown[:_OPENING_CHARACTERS].split("\n\n")[:_OPENING_BLOCKS]
    declared = believable(declared) or ""
    if declared and declared in (one_line(block).lstrip("# ") for block in blocks):
        return declared
    top = _first_heading(blocks, "# ")
    if top and top.casefold() in declared.casefold():
        return top
    if declared:
        return declared
    return _title_line(blocks) or top or _first_heading(blocks[:1], "#")


def believable(title: str) -> str | None:
    title = one_line(title)
    if not title or len(title) > _MAX_CHARACTERS or _JUNK.fullmatch(title):
        return None
    return title


def _first_heading(blocks: list[str], mark: str) -> str | None:
    line = next((block.partition("\n")[0] for block in blocks if block.startswith(mark)), "")
    return believable(line.lstrip("#"))


def _title_line(blocks: list[str]) -> str | None:
    """A short first line that stands alone and is no sentence, label or greeting."""
    line = blocks[0].strip()
    if len(blocks) < 2 or "\n" in line or len(line.split()) > _MAX_PLAIN_LINE_WORDS:
        return None
    if not line[:1].isalnum() or line[-1] in ".,:;!。，：":
        return None
    return believable(line)
