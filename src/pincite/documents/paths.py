"""File paths as the database holds them and as people read them."""

import hashlib
import os
import unicodedata
from pathlib import Path


def readable(name: str | Path) -> str:
    """A name that any JSON or terminal can carry, even if its bytes are not UTF-8."""
    text = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)


def exclusion_digest(sha256: str, path: bytes) -> str:
    """A file is known by its content or, if that was never read, by its path."""
    return sha256 or hashlib.sha256(path).hexdigest()
