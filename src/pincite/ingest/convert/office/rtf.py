"""Rich Text Format."""

import re

from pincite.ingest.convert import markup
from pincite.ingest.convert.detection import Format
from pincite.ingest.convert.model import Conversion, Source
from pincite.ingest.convert.office.blocks import Renderer, parse
from pincite.ingest.convert.office.documents import Margins, assemble, read_body
from pincite.ingest.convert.refusals import CUT_SHORT

_RUN = re.compile(rb"(?s)(?<!\\)\{(?:[^{}\\]++|\\.)*+\}")
_UNSEEN = re.compile(rb"\\(deleted|v)(?![a-z0])")
_UNSEEN_ENDS = re.compile(rb"\\(deleted0|v0|s\d+\b.*;\}|cell)")
_SUPERSCRIPT = re.compile(rb"(\\super\b(?:\s*\\[a-z]+-?\d*+)*+\s+)(-?\d+)(?=\})")
_MARGIN = re.compile(rb"\{\\(header|footer)[lrf]?\b")
_BRACE = re.compile(rb"(?s)\\.|[{}]")
_FIRST_PARAGRAPH = re.compile(rb"\{\\(?:stylesheet|info)\b|\\(?:pard|sectd)\b")


def convert_rtf(source: Source) -> Conversion:
    data = source.path.read_bytes()
    data = _RUN.sub(_if_seen, _SUPERSCRIPT.sub(_raised, data[data.index(b"{") :]))
    # The font table, which the margins need for their character sets, comes first.
    prolog = data[: match.start()] if (match := _FIRST_PARAGRAPH.search(data)) else rb"{\rtf1"
    margins = Margins()
    groups = {(area[1], _group_content(data, area.end())): None for area in _MARGIN.finditer(data)}
    for side, content in groups:
        text = Renderer(parse(prolog + content + b"}", "rtf")).lines()
        (margins.above if side == b"header" else margins.below).extend(text)
    conversion = assemble(Format.RTF, read_body(data, "rtf"), margins)
    if not _group_content(data, 1):
        conversion.warnings.append(CUT_SHORT)
    return conversion


def _if_seen(run: re.Match[bytes]) -> bytes:
    """Drops a run that is hidden, or deleted with changes tracked."""
    return b"" if _UNSEEN.search(run[0]) and not _UNSEEN_ENDS.search(run[0]) else run[0]


def _raised(match: re.Match[bytes]) -> bytes:
    characters = markup.raised(match[2].decode())
    return match[1] + rb"\uc1" + b"".join(rb"\u%d?" % ord(character) for character in characters)


def _group_content(data: bytes, start: int) -> bytes:
    """From `start` to the end of the group that it lies in; nothing if that never closes."""
    depth = 1
    for token in _BRACE.finditer(data, start):
        depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 0:
            return data[start : token.start()]
    return b""
