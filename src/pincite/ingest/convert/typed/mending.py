"""Putting right the letters that PDFium gives otherwise than the page shows them."""

import re
import unicodedata
from itertools import groupby

import numpy as np

from pincite.ingest.convert.layout.spans import RIGHT_TO_LEFT
from pincite.ingest.convert.typed.artwork import Artwork
from pincite.ingest.convert.typed.glyphs import Glyphs

_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_IS_ACCENT = np.isin(np.arange(2**16), list(map(ord, _ACCENTS)))
_LEADER = re.compile(r"\. ?(?:\. ?){4,}\.|………+")
_TEX_FONT = re.compile(rb"(?:\w+\+)?(?:CM|LM|SF)")
_MIRRORED = dict(zip("()[]", ")(][", strict=True))
_BRACKET_FACING_AWAY = re.compile(
    rf"(?<!\S)[)\]](?={RIGHT_TO_LEFT.pattern})|(?<={RIGHT_TO_LEFT.pattern})[(\[](?!\w)"
)
_LEFTWARD_LETTER = "[\u05d0-\u05ea\u0621-\u063a\u0641-\u064a\u0671-\u06d3]"
_SCRIPT_END = re.compile(rf"[A-Za-z0-9](?={_LEFTWARD_LETTER})|{_LEFTWARD_LETTER}(?=[A-Za-z])")
_LAM_ALEF = ("لا", "لأ", "لإ", "لآ")
# The places of the ligatures in TeX's two text encodings.
_TEX_LIGATURES = {11: "ff", 12: "fi", 14: "ffi", 15: "ffl"}
_TEX_LIGATURES |= {27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl"}


def mend_letters(glyphs: Glyphs, artwork: Artwork) -> None:
    for at in np.flatnonzero(_IS_ACCENT.take(glyphs.codes)).tolist():
        _place_accent(glyphs, at)
    for at in np.flatnonzero((glyphs.codes < 32) & glyphs.inked).tolist():
        _spell_ligature(glyphs, at)
    _drop_leaders(glyphs)
    if RIGHT_TO_LEFT.search(glyphs.text):
        _turn_arabic_ligatures(glyphs)
        _turn_brackets(glyphs)
        _part_scripts(glyphs)
    _restore_double_f(glyphs, artwork)


def _place_accent(glyphs: Glyphs, at: int) -> None:
    """TeX draws an accent as a glyph of its own, over the letter."""
    centre = glyphs.boxes[::2, at].mean()
    for base in (at + 1, at - 1):
        letter = "".join(glyphs.letters[base : base + 1])
        if not letter.isalpha() or letter in _ACCENTS:
            continue
        if glyphs.boxes[0, base] < centre < glyphs.boxes[2, base] and not glyphs.setting(at).angle:
            accented = letter.replace("ı", "i") + _ACCENTS[glyphs.letters[at]]
            glyphs.letters[base] = unicodedata.normalize("NFC", accented)
            glyphs.letters[at], glyphs.inked[at] = "", False
            return


def _spell_ligature(glyphs: Glyphs, at: int) -> None:
    """A glyph with no letter in the midst of a word must not pass for a space."""
    before, after = ("".join(glyphs.letters[near : near + 1]) for near in (at - 1, at + 1))
    if after.islower() and glyphs.codes[at] in _TEX_LIGATURES and glyphs.is_unmapped(at):
        glyphs.letters[at] = _TEX_LIGATURES[glyphs.codes[at]]
    elif before.isalpha() and after.islower():
        left, top, right, bottom = glyphs.boxes[:, at]
        triple = right - left > 0.75 * (bottom - top) and _TEX_FONT.match(glyphs.font(at))
        glyphs.letters[at] = ("ffl" if after in "aeuy" else "ffi") if triple else "\ufffd"


def _drop_leaders(glyphs: Glyphs) -> None:
    """A row of dots is the gap between a label and its figure."""
    for leader in _LEADER.finditer(glyphs.text):
        start, end = leader.span()
        if glyphs.text[end - 2] == " " and glyphs.text[end : end + 1].isdigit():
            end -= 1  # a decimal point
        glyphs.inked[start:end] = False
        glyphs.letters[start:end] = " " * (end - start)


def _turn_arabic_ligatures(glyphs: Glyphs) -> None:
    """In turning a line round, PDFium also turns the letters that share one glyph."""
    arabic = np.flatnonzero((glyphs.codes >= 0x621) & (glyphs.codes <= 0x6FF)).tolist()
    shared = (
        list(places) for _, places in groupby(arabic, lambda at: glyphs.boxes[:, at].tolist())
    )
    ligatures = [slice(places[0], places[-1] + 1) for places in shared if len(places) > 1]
    if not any("".join(glyphs.letters[ligature]) in _LAM_ALEF for ligature in ligatures):
        for ligature in ligatures:
            glyphs.letters[ligature] = glyphs.letters[ligature][::-1]


def _turn_brackets(glyphs: Glyphs) -> None:
    """PDFium mirrors those in leftward text, even if the PDF has them the right way round."""
    for bracket in _BRACKET_FACING_AWAY.finditer(glyphs.text):
        glyphs.letters[bracket.start()] = _MIRRORED[bracket[0]]


def _part_scripts(glyphs: Glyphs) -> None:
    """The space beside a rightward word in a leftward line can land on its other side."""
    for end in _SCRIPT_END.finditer(glyphs.text):
        glyphs.letters[end.start()] += " "


def _restore_double_f(glyphs: Glyphs, artwork: Artwork) -> None:
    """Two italic f overlap so far that PDFium takes the second for an overprint, and a space."""
    left, top, right, bottom = glyphs.boxes
    wide = (glyphs.codes == ord("f")) & (right - left > 0.45 * (bottom - top))
    for at in np.flatnonzero(wide[:-2] & (left == right)[1:-1]).tolist():
        shift = artwork.shift_of_twin(glyphs.text_object(at))
        size = bottom[at] - top[at]
        if 0.15 * size < shift < 0.4 * size:
            glyphs.letters[at] = "ff"
            if 0 < left[at + 2] - left[at] < right[at] - left[at] + shift - 0.08 * size:
                glyphs.letters[at + 1] = ""
