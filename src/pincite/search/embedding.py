"""Passages as the int8 vectors that are stored and compared."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pincite.documents.passage import Passage
from pincite.encoders.languages import ENGLISH
from pincite.encoders.models import Models
from pincite.search.model_input import for_embedder
from pincite.settings import Settings

# Components of unit vectors rarely pass ±0.25, which this scale maps to ±127.
SCALE = 500


def quantize(unit_vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.clip(np.rint(unit_vectors * SCALE), -127, 127).astype(np.int8)


def embed_passages(settings: Settings, batch: list[Passage]) -> list[bytes]:
    """Runs in the embedder's sandbox."""
    embedded = [b""] * len(batch)
    for english in (True, False):
        chosen = [i for i, passage in enumerate(batch) if (passage.language == ENGLISH) == english]
        if chosen:
            rows = _models(settings).embed([for_embedder(batch[i]) for i in chosen], english)
            for index, row in zip(chosen, quantize(rows), strict=True):
                embedded[index] = row.tobytes()
    return embedded


@cache
def _models(settings: Settings) -> Models:
    return Models(settings)
