"""Word 97–2003 files. Names and offsets are those of [MS-DOC]."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from olefile import OleFileIO

from pincite.errors import UnsupportedFormat
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.office.documents import Margins, assemble, read_body
from pincite.ingest.convert.refusals import locked

_FIRST_WORD_97_VERSION = 0xC0
_ENCRYPTED, _USES_TABLE_1 = 0x0100, 0x0200
_STORY_LENGTHS_AT, _CHARACTER_RUNS_AT, _PIECE_TABLE_AT = 0x4C, 0xFA, 0x1A2
_STORIES = ("body", "footnotes", "headers", "", "comments", "endnotes", "boxes", "header boxes")
_ONE_BYTE_CHARACTERS = 1 << 30
_PAGE_SIZE = 512
_DELETED, _HIDDEN = 0x0800, 0x083C
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, None, 3)
_OPTIONAL_HYPHEN = "\x1f"  # displays as nothing
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")


class _Piece(NamedTuple):
    start: int
    end: int
    encoding: str


def convert_doc(source: Source) -> Conversion:
    file = io.BytesIO(source.path.read_bytes())
    storage = OleFileIO(file)
    document = bytearray(storage.openstream("WordDocument").read())
    version, flags = struct.unpack_from("<2xH6xH", document)
    if flags & _ENCRYPTED:
        raise locked()
    if version < _FIRST_WORD_97_VERSION:
        raise UnsupportedFormat("The file is from Word 95 or earlier. Save it as DOCX.")
    table = storage.openstream("1Table" if flags & _USES_TABLE_1 else "0Table").read()
    pieces = list(_pieces(_structure(document, table, _PIECE_TABLE_AT)))
    for start, end in list(_unseen_runs(document, table)):
        _blank(document, pieces, start, end)
    storage.write_stream("WordDocument", bytes(document))

    stories = _stories(document, pieces)
    comments = [f"Comment: {text}" for text in stories["comments"]]
    margins = Margins(stories["headers"] + stories["header boxes"], stories["boxes"] + comments)
    return assemble(Format.DOC, read_body(file.getvalue(), "doc"), margins)


def _structure(document: bytearray, table: bytes, pointer: int) -> bytes:
    start, size = struct.unpack_from("<II", document, pointer)
    return table[start : start + size]


def _pieces(clx: bytes) -> Iterator[_Piece]:
    """Where the text lies in the stream, in reading order."""
    while clx[0] == 1:  # formatting that precedes the piece table
        clx = clx[3 + int.from_bytes(clx[1:3], "little") :]
    count = (int.from_bytes(clx[1:5], "little") - 4) // 12
    positions = struct.unpack_from(f"<{count + 1}I", clx, 5)
    for index, (first, last) in enumerate(pairwise(positions)):
        (offset,) = struct.unpack_from("<2xI", clx, 5 + 4 * (count + 1) + 8 * index)
        if offset & _ONE_BYTE_CHARACTERS:
            start = (offset - _ONE_BYTE_CHARACTERS) // 2
            yield _Piece(start, start + last - first, "cp1252")
        else:
            yield _Piece(offset, offset + 2 * (last - first), "utf-16-le")


def _unseen_runs(document: bytearray, table: bytes) -> Iterator[tuple[int, int]]:
    """The byte ranges of text that is hidden, or deleted with changes tracked."""
    index = _structure(document, table, _CHARACTER_RUNS_AT)
    count = max(len(index) - 4, 0) // 8
    for number in struct.unpack_from(f"<{count}I", index, len(index) - 4 * count):
        page = document[number * _PAGE_SIZE : (number + 1) * _PAGE_SIZE]
        runs = page[-1] if page else 0
        bounds = struct.unpack_from(f"<{runs + 1}I", page) if runs else ()
        for run, span in enumerate(pairwise(bounds)):
            at = 2 * page[4 * (runs + 1) + run]
            if at and _is_unseen(page[at + 1 : at + 1 + page[at]]):
                yield span


def _is_unseen(properties: bytearray) -> bool:
    while len(properties) > 2:
        code, operand = struct.unpack_from("<HB", properties)
        if code in (_DELETED, _HIDDEN) and operand & 1:
            return True
        properties = properties[2 + (_OPERAND_SIZES[code >> 13] or operand + 1) :]
    return False


def _blank(document: bytearray, pieces: list[_Piece], start: int, end: int) -> None:
    """Positions must not move, and control characters carry the structure."""
    for piece in pieces:
        span = slice(max(start, piece.start), min(end, piece.end))
        if span.start < span.stop:
            blank = _OPTIONAL_HYPHEN.encode(piece.encoding)
            for at in range(span.start, span.stop, len(blank)):
                if int.from_bytes(document[at : at + len(blank)], "little") >= ord(" "):
                    document[at : at + len(blank)] = blank


def _stories(document: bytearray, pieces: list[_Piece]) -> dict[str, list[str]]:
    """The paragraphs of each part of the text, which are stored one part after another."""
    text = b"".join(
        document[start:end].decode(encoding, "replace").encode("utf-16-le")
        for start, end, encoding in pieces
    )
    bounds = accumulate(struct.unpack_from("<8I", document, _STORY_LENGTHS_AT), initial=0)
    return {
        name: _paragraphs(text[2 * start : 2 * end].decode("utf-16-le", "replace"))
        for name, (start, end) in zip(_STORIES, pairwise(bounds), strict=True)
    }


def _paragraphs(story: str) -> list[str]:
    story = _FIELD_CODE.sub("", story).replace("\x1e", "-")
    paragraphs = (re.sub("[\0-\x08\x0e-\x1f]", "", text) for text in re.split("[\r\x07]", story))
    return [text for text in paragraphs if text.strip()]
