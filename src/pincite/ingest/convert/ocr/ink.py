"""A quick look at a picture, to tell whether OCR would find anything."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_Pixels = NDArray[np.uint8]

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
    bands = _whole_tiles_and_rest(np.asarray(picture), axis=0)
    met_across, met_down = np.block(
        [[_strokes_met(part) for part in _whole_tiles_and_rest(band, axis=1)] for band in bands]
    )
    across = (met_across > strokes) & (met_down > _ANY_STROKES)
    down = (met_down > strokes) & (met_across > _ANY_STROKES)
    return max(_in_runs(across, length), _in_runs(down.T, length))


def _in_runs(written: NDArray[np.bool_], length: int) -> int:
    edges = np.flatnonzero(np.diff(written, prepend=False, append=False))
    runs = edges[1::2] - edges[::2]
    return int(runs[runs >= length].sum())


def _whole_tiles_and_rest(pixels: _Pixels, axis: int) -> list[_Pixels]:
    """Parts whose tiles are all of one size."""
    whole = pixels.shape[axis] // _TILE * _TILE
    return [part for part in np.split(pixels, [whole], axis) if part.size]


def _strokes_met(pixels: _Pixels) -> NDArray[np.float64]:
    """For each tile, how many edges a path meets on average, going across and going down.

    Only on an even ground, which photographs lack.
    """
    height, width = (min(side, _TILE) for side in pixels.shape)
    tiles = pixels.reshape(len(pixels) // height, height, -1, width).swapaxes(1, 2).copy()
    darkest, lightest = tiles.min(axis=(2, 3)), tiles.max(axis=(2, 3))
    met = np.zeros((2, *darkest.shape))
    marked = lightest - darkest >= _MIN_CONTRAST
    tiles, darkest, lightest = tiles[marked], darkest[marked], lightest[marked]
    contrast = lightest - darkest
    dark = tiles < (darkest + contrast // 4)[:, None, None]
    light = tiles >= (lightest - contrast // 4)[:, None, None]
    even = np.maximum(_totals(dark), _totals(light)) >= 0.5 * width * height
    for direction, axis in enumerate((2, 1)):
        beside = np.roll(tiles, 1, axis)
        change = _totals(np.maximum(tiles, beside) - np.minimum(tiles, beside))
        met[direction, marked] = even * change / contrast / _TILE
    return met


def _totals(tiles: _Pixels | NDArray[np.bool_]) -> NDArray[np.uint32]:
    totals: NDArray[np.uint32] = tiles.sum(axis=(1, 2), dtype=np.uint32)
    return totals
