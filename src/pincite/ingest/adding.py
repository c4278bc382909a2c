"""Adds the files and folders that a person names. Unlike sync, it removes nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from pincite.access.caller import Tenant
from pincite.documents.intake import Outcome, StillBeingWritten, inspect_file, take_file
from pincite.errors import InvalidInput
from pincite.ingest.convert.limits import MAX_FILE_BYTES
from pincite.ingest.folders import list_folder


@dataclass(frozen=True)
class Added:
    path: Path
    document_id: UUID
    outcome: Outcome


@dataclass(frozen=True)
class Missed:
    path: Path
    reason: str


def gather(
    paths: Sequence[Path], excluded: Collection[Path]
) -> tuple[dict[Path, Path], list[Missed]]:
    """Each file at or below the resolved `paths`, with the folder that it was reached from."""
    roots: dict[Path, Path] = {}
    missed: list[Missed] = []
    for path in paths:
        if path.is_dir():
            listing = list_folder(path, excluded)
            roots = dict.fromkeys(map(Path, sorted(listing.files)), path) | roots
            for folder, why in listing.unreadable.items():
                missed.append(Missed(folder, f"The folder cannot be read: {why}."))
        else:
            roots.setdefault(path, path.parent)
    if not roots and not missed:
        raise InvalidInput("There are no files there. Hidden and temporary ones are passed over.")
    return roots, missed


def add_files(
    tenant: Tenant, corpus_id: UUID, roots: dict[Path, Path], tags: Collection[str]
) -> Iterator[Added | Missed]:
    """A file that cannot be taken does not stop the others."""
    for path, root in roots.items():
        try:
            file = inspect_file(path, root, MAX_FILE_BYTES)
            yield Added(path, *take_file(tenant, corpus_id, file, synced=False, tags=tags))
        except StillBeingWritten as error:
            yield Missed(path, str(error))
