"""Marking the text that a line is drawn through."""

from bisect import bisect
from collections import defaultdict

from pincite.ingest.convert.layout.rules import Rule
from pincite.ingest.convert.typed.glyphs import Glyphs
from pincite.ingest.convert.typed.runs import Run

# In ems.
_LOWEST, _HIGHEST = 0.15, 0.45  # above the baseline
_OVERHANG = 0.7


def mark_struck(glyphs: Glyphs, runs: list[Run], level: list[Rule]) -> None:
    """Puts `~~` around struck-out letters. A line that runs on past the text strikes nothing."""
    level = sorted(level)
    heights = [rule.at for rule in level]
    crossed: dict[Rule, list[Run]] = defaultdict(list)
    for run in runs:
        _, em, _, baseline = run.setting
        highest, lowest = baseline - _HIGHEST * em, baseline - _LOWEST * em
        for rule in level[bisect(heights, highest) : bisect(heights, lowest)]:
            if rule.start < run.box[2] and run.box[0] < rule.end:
                crossed[rule].append(run)
    struck: dict[int, set[int]] = defaultdict(set)
    for rule, line in crossed.items():
        reach = _OVERHANG * line[0].setting.em
        left, right = min(run.box[0] for run in line), max(run.box[2] for run in line)
        if rule.end - rule.start > reach and left - reach < rule.start and rule.end < right + reach:
            for run in line:
                centres = glyphs.boxes[::2, run.first : run.last + 1].mean(axis=0).tolist()
                under = (at for at, x in enumerate(centres, run.first) if rule.start < x < rule.end)
                struck[run.first].update(under)
    for run in runs:
        if (places := struck.get(run.first)) and not _within_word(glyphs, places):
            _mark(glyphs, run, places)


def _within_word(glyphs: Glyphs, places: set[int]) -> bool:
    """As where a drawing's line happens to touch the text."""
    start, stop = min(places) - 1, max(places) + 2
    return start >= 0 and stop <= len(glyphs.text) and glyphs.text[start:stop].isalpha()


def _mark(glyphs: Glyphs, run: Run, struck: set[int]) -> None:
    inked = [at for at in range(run.first, run.last + 1) if glyphs.inked[at]]
    for before, at, after in zip([-1, *inked], inked, [*inked[1:], -1], strict=False):
        if at in struck:
            opening, closing = ("" if other in struck else "~~" for other in (before, after))
            glyphs.letters[at] = opening + glyphs.letters[at] + closing
