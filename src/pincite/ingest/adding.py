"""Adds the files and folders that a person names. Unlike sync, it removes nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from pincite.access.caller import Tenant
from pincite.documents.intake import Outcome, StillBeingWritten, inspect_file, take_file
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


def add_paths(
    tenant: Tenant,
    corpus_id: UUID,
    paths: Sequence[Path],
    tags: Collection[str],
    excluded: Collection[Path],
) -> Iterator[Added | Missed]:
    """`paths` are resolved. A file that cannot be taken does not stop the others."""
    roots: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            listing = list_folder(path, excluded)
            roots = dict.fromkeys(map(Path, sorted(listing.files)), path) | roots
            for folder, why in listing.unreadable.items():
                yield Missed(folder, f"The folder cannot be read: {why}.")
        else:
            roots.setdefault(path, path.parent)
    for path, root in roots.items():
        try:
            file = inspect_file(path, root, MAX_FILE_BYTES)
            yield Added(path, *take_file(tenant, corpus_id, file, synced=False, tags=tags))
        except StillBeingWritten as error:
            yield Missed(path, str(error))
