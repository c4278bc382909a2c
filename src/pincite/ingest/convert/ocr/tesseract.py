"""Tesseract, where it is installed, for the scripts that the bundled model lacks."""

import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image, ImageOps

from pincite.ingest.convert.ocr.models import Grey
from pincite.ingest.convert.ocr.recognition import Line, Piece

# Each entry is one script, with Tesseract's names for the languages written in it.
_SCRIPTS = (
    "rus ukr bul srp bel mkd kaz kir mon tgk", "ara fas urd pus", "kor", "hin mar nep san",
    "tha", "heb yid", "ell", "vie", "ben asm", "tam", "tel", "kan", "mal", "guj", "pan", "ori",
    "sin", "khm", "lao", "mya", "kat", "hye", "amh tir", "bod",
)  # fmt: skip
_LANGUAGES_PER_SCRIPT = 3
_LINES_PER_CALL = 40
_TIMEOUT_SECONDS = 90
_MIN_CONFIDENCE = 0.7
_CERTAIN = 0.88
_DIRECTION_MARKS = dict.fromkeys([0x200E, 0x200F])


def choose_languages(samples: list[Grey], heartbeat: Callable[[], None]) -> tuple[str, bool] | None:
    """The installed languages that read these lines best, and whether they are upside down."""
    both_ways = samples + [np.rot90(sample, 2) for sample in samples]
    best, best_confidence = None, _MIN_CONFIDENCE
    for languages in _installed_scripts():
        lines = read_lines(both_ways, languages, heartbeat)
        for inverted, half in enumerate([lines[: len(samples)], lines[len(samples) :]]):
            confidence = fmean(0 if line.text.isascii() else line.confidence for line in half)
            if confidence > best_confidence:
                best, best_confidence = (languages, bool(inverted)), confidence
        if best_confidence > _CERTAIN:
            break
    return best


def read_lines(lines: list[Grey], languages: str, heartbeat: Callable[[], None]) -> list[Line]:
    read = []
    for start in range(0, len(lines), _LINES_PER_CALL):
        some = lines[start : start + _LINES_PER_CALL]
        try:
            read += _read_together(some, languages)
        except subprocess.SubprocessError:
            read += [Line([], 0)] * len(some)  # the page is then named as unread
        heartbeat()
    return read


def read_mixed_lines(
    lines: list[Grey], languages: str, heartbeat: Callable[[], None]
) -> list[Line]:
    """Lets English in only where it reads better: unchecked, it turns good words into Latin."""
    read = read_lines(lines, languages, heartbeat)
    unsure = [at for at, line in enumerate(read) if line.confidence < _CERTAIN]
    if unsure and "eng" in _installed():
        again = read_lines([lines[at] for at in unsure], f"{languages}+eng", heartbeat)
        for at, line in zip(unsure, again, strict=True):
            read[at] = max(read[at], line, key=lambda reading: reading.confidence)
    return read


def _installed() -> list[str]:
    return _tesseract("--list-langs").split() if shutil.which("tesseract") else []


def _installed_scripts() -> list[str]:
    installed = _installed()
    scripts = [[name for name in script.split() if name in installed] for script in _SCRIPTS]
    return ["+".join(names[:_LANGUAGES_PER_SCRIPT]) for names in scripts if names]


def _read_together(lines: list[Grey], languages: str) -> list[Line]:
    """Each line is a frame of one file, as starting Tesseract costs more than reading a line."""
    first, *others = (
        ImageOps.expand(Image.fromarray(line), 12, int(np.median(line))) for line in lines
    )
    with tempfile.TemporaryDirectory() as folder:
        frames, output = Path(folder, "lines.tif"), Path(folder, "lines")
        first.save(frames, save_all=True, append_images=others, dpi=(300, 300))
        _tesseract(str(frames), str(output), "-l", languages, "--psm", "7", "txt", "tsv")
        texts = output.with_suffix(".txt").read_text("utf-8").split("\f")
        table = output.with_suffix(".tsv").read_text("utf-8").splitlines()[1:]
    confidences: dict[int, list[float]] = defaultdict(list)
    for row in table:
        _, frame, *_, confidence, word = row.split("\t")
        confidences[int(frame) - 1] += [float(confidence) / 100] * len(word.strip())
    cleaned = [" ".join(text.translate(_DIRECTION_MARKS).split()) for text in texts]
    return [
        Line([Piece(cleaned[at])], fmean(confidences[at])) if confidences[at] else Line([], 0)
        for at in range(len(lines))
    ]


def _tesseract(*arguments: str) -> str:
    return subprocess.run(
        ["tesseract", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        encoding="utf-8",
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        timeout=_TIMEOUT_SECONDS,
    ).stdout
