"""Finding the lines of text in a picture."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from pincite.ingest.convert.ocr import models
from pincite.ingest.convert.ocr.models import Grey

LINE_HEIGHT = 48  # pixels, as the recognizer wants them

_FIRST_LOOK_PIXELS = 1_600_000
_SMALLEST_CLEAR_LINE = 13  # pixels
_TILE = 512
_TILE_MARGIN = 32
# Out of 255, as a byte for each pixel is precise enough.
_TEXT_LIKELIHOOD = 76
_LINE_LIKELIHOOD = 127
_REGROWTH = 1.6  # the detector marks only the core of a line

cv2.setNumThreads(1)


@dataclass(frozen=True)
class Strip:
    """The place of a line: its centre, its size, and its direction in degrees clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    def point(self, along: float) -> tuple[float, float]:
        """The point on the midline at a share of the way from start to end."""
        reach, angle = (along - 0.5) * self.length, math.radians(self.angle)
        return self.x + reach * math.cos(angle), self.y + reach * math.sin(angle)

    def turned(self, quarters: int) -> "Strip":
        """The same place, read in another direction."""
        length, height = (self.height, self.length) if quarters % 2 else (self.length, self.height)
        return replace(self, length=length, height=height, angle=self.angle + 90 * quarters)


def find_strips(picture: Grey, heartbeat: Callable[[], None]) -> list[Strip]:
    """Every line, directed as nearly rightward as it can be. Small print gets a closer look."""
    scale = min(math.sqrt(_FIRST_LOOK_PIXELS / picture.size), 1.5)
    strips = _strips_at(picture, scale, heartbeat)
    thickness = median([min(s.length, s.height) for s in strips] or [0]) * scale
    if thickness < _SMALLEST_CLEAR_LINE and scale < 1:
        return _strips_at(picture, min(scale * 2.5, 1.2), heartbeat)
    return strips


def join_overlapping(strips: list[Strip]) -> list[Strip]:
    """A line found in two overlapping halves would have the word at the seam read twice."""
    joined: list[Strip] = []
    for strip in sorted(strips, key=lambda strip: -strip.length):
        for at, longer in enumerate(joined):
            if whole := _union(longer, strip):
                joined[at] = whole
                break
        else:
            joined.append(strip)
    return joined


def _union(longer: Strip, strip: Strip) -> Strip | None:
    offset = complex(strip.x - longer.x, strip.y - longer.y)
    if abs(offset) > (longer.length + strip.length) / 2:
        return None
    offset /= cmath.rect(1, math.radians(longer.angle))
    if abs(offset.imag) > 0.25 * longer.height or not 0.7 < strip.height / longer.height < 1.3:
        return None
    start = min(-longer.length / 2, offset.real - strip.length / 2)
    end = max(longer.length / 2, offset.real + strip.length / 2)
    x, y = longer.point(0.5 + (start + end) / 2 / longer.length)
    return replace(longer, x=x, y=y, length=end - start)


def cut_out(picture: Grey, strip: Strip) -> Grey:
    """The line, level and at the recognizer's height."""
    width, height = max(round(strip.length), 1), max(round(strip.height), 1)
    matrix = cv2.getRotationMatrix2D((strip.x, strip.y), strip.angle, 1)
    matrix[:, 2] += np.array([width / 2 - strip.x, height / 2 - strip.y])
    line = cv2.warpAffine(
        picture, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return _resized(np.asarray(line, np.uint8), LINE_HEIGHT / height)


def _resized(picture: Grey, scale: float) -> Grey:
    height, width = (max(round(side * scale), 1) for side in picture.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), np.uint8)


def _strips_at(picture: Grey, scale: float, heartbeat: Callable[[], None]) -> list[Strip]:
    likelihood = _text_likelihood(_resized(picture, scale), heartbeat)
    cores = cv2.dilate((likelihood > _TEXT_LIKELIHOOD).astype(np.uint8), np.ones((2, 2), np.uint8))
    strips = []
    for outline in cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        (x, y), (length, height), angle = cv2.minAreaRect(outline)
        if min(length, height) < 3 or _mean_within(likelihood, outline) < _LINE_LIKELIHOOD:
            continue
        growth = _REGROWTH * length * height / (length + height)
        strip = Strip(
            x / scale, y / scale, (length + growth) / scale, (height + growth) / scale, angle
        )
        strips.append(strip.turned(-round(angle / 90)))
    return strips


def _mean_within(likelihood: Grey, outline: cv2.typing.MatLike) -> float:
    left, top, width, height = cv2.boundingRect(outline)
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [outline], 1, offset=(-left, -top))
    return float(likelihood[top : top + height, left : left + width][mask > 0].mean())


def _text_likelihood(picture: Grey, heartbeat: Callable[[], None]) -> Grey:
    """Worked out a tile at a time, so that memory does not grow with the picture."""
    height, width = picture.shape
    tall, wide = (32 * math.ceil(side / math.ceil(side / _TILE) / 32) for side in picture.shape)
    margin = _TILE_MARGIN
    padding = ((margin, margin + -height % tall), (margin, margin + -width % wide))
    padded = np.pad(picture, padding, constant_values=np.median(picture[::4, ::4]))
    likelihood = np.zeros(padded.shape, np.uint8)
    for top in range(0, height, tall):
        for left in range(0, width, wide):
            tile = padded[top : top + tall + 2 * margin, left : left + wide + 2 * margin]
            if np.ptp(tile) > 16:
                found = models.run(models.DETECTOR, tile)[0, margin:-margin, margin:-margin]
                likelihood[top : top + tall, left : left + wide] = found * 255
            heartbeat()
    return likelihood[:height, :width]
