"""Tells which language a text is in."""

import json
from collections.abc import Collection
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from pincite.encoders.cache import make_once

ENGLISH = "en"
# Close cousins of these (Malay, Galician, Afrikaans) would only take votes from them.
_LANGUAGES = (
    "am ar bg bn ca cs da de el en es et fa fi fr gu he hi hr hu hy id it ja ka km kn ko lo lt lv "
    "ml my nl no pa pl pt ro ru si sk sl sq sv sw ta te th tl tr uk ur vi zh"
)
_ARRAYS = ("nb_ptc", "nb_pc", "tk_nextmove", "tk_output", "tk_row")


class LanguageDetector:
    def __init__(self, cache_folder: Path) -> None:
        # Unpacking py3langid's model takes half a second and 70 MB; mapping a copy takes neither.
        folder = cache_folder / "models" / f"languages-{version('py3langid')}-{len(_LANGUAGES)}"
        make_once(folder, _unpack)
        weights, priors, moves, outputs, rows = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS
        )
        self._identifier = LanguageIdentifier(
            weights,
            np.zeros_like(priors),
            json.loads((folder / "languages.json").read_bytes()),
            moves.data,
            outputs.data,
            tk_row=rows.data,
        )

    def detect(self, text: str, expected: Collection[str], margin: float) -> str:
        """The likeliest of `expected`, unless another is likelier by `margin` in log-odds."""
        ranking: list[tuple[str, float]] = self._identifier.rank(text)
        return max(ranking, key=lambda r: (r[1] + margin * (r[0] in expected), r[0] in expected))[0]


@cache
def language_detector(cache_folder: Path) -> LanguageDetector:
    return LanguageDetector(cache_folder)


def _unpack(folder: Path) -> None:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(_LANGUAGES.split())
    for name in _ARRAYS:
        np.save(folder / f"{name}.npy", np.ascontiguousarray(getattr(identifier, name)))
    (folder / "languages.json").write_text(json.dumps(identifier.nb_classes))
