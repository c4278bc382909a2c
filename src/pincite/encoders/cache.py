"""The per-user folder of things that are slow to make and safe to lose."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from pincite.errors import Unavailable


def make_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """Have `fill` write the folder, unless it exists. It appears whole or not at all."""
    if folder.is_dir():
        return
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    except OSError as error:
        raise Unavailable(
            f"The model cache {folder.parent} cannot be written: {error.strerror}. "
            "Set PINCITE_CACHE to a folder that you can write to."
        ) from None
