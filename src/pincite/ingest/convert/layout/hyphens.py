"""Deciding whether a hyphen at the end of a line belongs to the word."""

import re
import string

LINE_END_HYPHEN = "\u00ad"

_BROKEN_WORD = re.compile(rf"\b([^\W\d_]+){LINE_END_HYPHEN}([^\W\d_]+)")
_PUNCTUATION = string.punctuation + "“”‘’„«»"
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # as in "short- and long-term"


def settle_hyphens(pages: list[str]) -> list[str]:
    """Spells each broken word as the document does elsewhere, or else follows its habit."""
    broken = {word for page in pages for word in _broken_words(page)}
    if not broken:
        return [page.replace(LINE_END_HYPHEN, "") for page in pages]
    tokens: set[str] = set()
    for page in pages:
        tokens.update(page.lower().split())
    words = {token if token.isalpha() else token.strip(_PUNCTUATION) for token in tokens}
    stems = {word.partition("-")[0] for word in words if "-" in word}
    closed = sum((start + end).lower() in words for start, end in broken)
    hyphenated = sum(f"{start}-{end}".lower() in words for start, end in broken)

    def joint(start: str, end: str) -> str:
        capitals, start, end = start.isupper(), start.lower(), end.lower()
        if start + end in words:
            return ""
        if end in _CONJUNCTIONS:
            return "- "
        known = len(start) > 2 and len(end) > 2 and start in words and end in words
        compound = known or capitals or (len(start) > 3 and len(end) > 4 and start in stems)
        return "-" if compound or f"{start}-{end}" in words or hyphenated > closed else ""

    joints = {(start, end): joint(start, end) for start, end in broken}
    return [_mended(page, joints) for page in pages]


def _broken_words(page: str) -> list[tuple[str, str]]:
    """Searches from the space before each hyphen, as the pattern is slow over a whole page."""
    words, done = [], 0
    while (hyphen := page.find(LINE_END_HYPHEN, done)) >= 0:
        word = _BROKEN_WORD.search(page, max(done, page.rfind(" ", done, hyphen)))
        if word is None:
            break
        words.append((word[1], word[2]))
        done = word.end()
    return words


def _mended(page: str, joints: dict[tuple[str, str], str]) -> str:
    for start, end in _broken_words(page):
        page = page.replace(start + LINE_END_HYPHEN + end, start + joints[start, end] + end, 1)
    return page.replace(LINE_END_HYPHEN, "")
