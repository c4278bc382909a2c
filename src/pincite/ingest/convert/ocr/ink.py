"""A quick look at a picture, to tell whether OCR would find anything."""

from typing import cast

from PIL import Image, ImageChops, ImageStat

LOOK_PIXELS = 1_000_000  # about 100 dots an inch on a sheet of paper

_TILE = 32
_MIN_CONTRAST = 40
_ANY_STROKES = 0.7
_DENSE_STROKES = 2.0
_LINE_TILES = 5


def has_marks(picture: Image.Image) -> bool:
    """Whether a grey picture shows anything that may be writing, if only a word or two."""
    return bool(
        _tiles_in_runs(picture, _ANY_STROKES, 4)
        or _tiles_in_runs(picture, _DENSE_STROKES, 1)
        or _tiles_in_runs(picture.reduce(4), _DENSE_STROKES, 2)
    )


def lines_share(picture: Image.Image) -> float:
    """The share of a grey picture that looks like lines of words, not a chart or a logo."""
    return max(
        _tiles_in_runs(picture.reduce(factor), _DENSE_STROKES, _LINE_TILES)
        * (_TILE * factor) ** 2
        / (picture.width * picture.height)
        for factor in (1, 2)
    )


def _tiles_in_runs(picture: Image.Image, strokes: float, length: int) -> int:
    """Counts the tiles that lie in a run of written ones, across or down."""
    across, down = set(), set()
    for y, top in enumerate(range(0, picture.height, _TILE)):
        for x, left in enumerate(range(0, picture.width, _TILE)):
            right, bottom = min(left + _TILE, picture.width), min(top + _TILE, picture.height)
            met_across, met_down = _strokes_met(picture.crop((left, top, right, bottom)))
            if met_across > strokes and met_down > _ANY_STROKES:
                across.add((x, y))
            if met_down > strokes and met_across > _ANY_STROKES:
                down.add((y, x))
    return max(_in_runs(across, length), _in_runs(down, length))


def _in_runs(tiles: set[tuple[int, int]], length: int) -> int:
    runs = ([(along + step, lane) for step in range(length)] for along, lane in tiles)
    return len({tile for run in runs if tiles.issuperset(run) for tile in run})


def _strokes_met(tile: Image.Image) -> tuple[float, float]:
    """How many edges a path meets on average, going across and going down.

    Only on an even ground, which photographs lack.
    """
    darkest, lightest = cast(tuple[int, int], tile.getextrema())
    contrast = lightest - darkest
    if contrast < _MIN_CONTRAST:
        return 0, 0
    counts, near = tile.histogram(), contrast // 4
    ground = max(sum(counts[darkest : darkest + near]), sum(counts[lightest - near : lightest + 1]))
    if ground < 0.5 * tile.width * tile.height:
        return 0, 0
    across, down = (
        ImageStat.Stat(ImageChops.difference(tile, ImageChops.offset(tile, *step))).sum[0]
        / (contrast * _TILE)
        for step in ((1, 0), (0, 1))
    )
    return across, down
