"""Word 97–2003 files. Names and offsets are those of [MS-DOC]."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from olefile import OleFileIO

from pincite.errors import UnsupportedFormat
from pincite.ingest.convert import markup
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
_DELETED, _HIDDEN, _SCRIPT, _RISE = 0x0800, 0x083C, 0x2A48, 0x4845
_SUPERSCRIPT = 1
_ACCENTED_LETTERS = "".join(map(chr, range(0xFF, 0xBF, -1)))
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
    runs = list(_formatted_runs(document, table))
    for start, end, properties in runs:
        if (properties.get(_DELETED, 0) | properties.get(_HIDDEN, 0)) & 1:
            _blank(document, _parts(pieces, start, end))
    raised = [
        part
        for start, end, properties in runs
        if properties.get(_SCRIPT) == _SUPERSCRIPT or properties.get(_RISE, 0) > 0
        for part in _parts(pieces, start, end)
    ]
    restore = _raise(document, raised, _text(document, pieces))
    storage.write_stream("WordDocument", bytes(document))

    stories = _stories(document, _text(document, pieces).translate(restore))
    comments = [f"Comment: {text}" for text in stories["comments"]]
    margins = Margins(stories["headers"] + stories["header boxes"], stories["boxes"] + comments)
    return assemble(Format.DOC, read_body(file.getvalue(), "doc").translate(restore), margins)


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


def _formatted_runs(document: bytearray, table: bytes) -> Iterator[tuple[int, int, dict[int, int]]]:
    """The byte range of each run of text with properties of its own, and those by their codes."""
    index = _structure(document, table, _CHARACTER_RUNS_AT)
    count = max(len(index) - 4, 0) // 8
    for number in struct.unpack_from(f"<{count}I", index, len(index) - 4 * count):
        page = document[number * _PAGE_SIZE : (number + 1) * _PAGE_SIZE]
        runs = page[-1] if page else 0
        bounds = struct.unpack_from(f"<{runs + 1}I", page) if runs else ()
        for run, (start, end) in enumerate(pairwise(bounds)):
            if at := 2 * page[4 * (runs + 1) + run]:
                yield start, end, dict(_properties(page[at + 1 : at + 1 + page[at]]))


def _properties(packed: bytearray) -> Iterator[tuple[int, int]]:
    while len(packed) > 2:
        code, first = struct.unpack_from("<HB", packed)
        end = 2 + (_OPERAND_SIZES[code >> 13] or first + 1)
        yield code, int.from_bytes(packed[2:end], "little", signed=True)
        packed = packed[end:]


def _parts(pieces: list[_Piece], start: int, end: int) -> list[_Piece]:
    return [
        _Piece(max(start, piece.start), min(end, piece.end), piece.encoding)
        for piece in pieces
        if max(start, piece.start) < min(end, piece.end)
    ]


def _blank(document: bytearray, parts: list[_Piece]) -> None:
    """Positions must not move, and control characters carry the structure."""
    for start, end, encoding in parts:
        blank = _OPTIONAL_HYPHEN.encode(encoding)
        for at in range(start, end, len(blank)):
            if int.from_bytes(document[at : at + len(blank)], "little") >= ord(" "):
                document[at : at + len(blank)] = blank


def _raise(document: bytearray, parts: list[_Piece], whole_text: str) -> dict[int, str]:
    """Writes superscripts in place, and returns the table that translates their stand-ins.

    Most have no one-byte code, so letters that the document does not use stand in for them.
    """
    spare = (letter for letter in _ACCENTED_LETTERS if letter not in whole_text)
    stand_ins = dict(zip(markup.RAISED_CHARACTERS, spare, strict=False))
    for part in parts:
        text = _text(document, [part])
        raised = markup.raised(text)
        if raised != text and set(raised) - set(text) <= stand_ins.keys():
            written = raised.translate(str.maketrans(stand_ins))
            document[part.start : part.end] = written.encode(part.encoding, "replace")
    return {ord(letter): character for character, letter in stand_ins.items()} if parts else {}


def _text(document: bytearray, pieces: list[_Piece]) -> str:
    return "".join(document[start:end].decode(code, "replace") for start, end, code in pieces)


def _stories(document: bytearray, whole_text: str) -> dict[str, list[str]]:
    """The paragraphs of each part of the text, which are stored one part after another."""
    text = whole_text.encode("utf-16-le")
    bounds = accumulate(struct.unpack_from("<8I", document, _STORY_LENGTHS_AT), initial=0)
    return {
        name: _paragraphs(text[2 * start : 2 * end].decode("utf-16-le", "replace"))
        for name, (start, end) in zip(_STORIES, pairwise(bounds), strict=True)
    }


def _paragraphs(story: str) -> list[str]:
    story = _FIELD_CODE.sub("", story).replace("\x1e", "-")
    paragraphs = (re.sub("[\0-\x08\x0e-\x1f]", "", text) for text in re.split("[\r\x07]", story))
    return [text for text in paragraphs if text.strip()]
