"""Makes a corpus match its folder.

Each pass compares the whole folder with the database, so nothing depends on having seen an
event, and changes made while Pincite was down are no special case.
"""

import logging
import os
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from sqlalchemy import select, update

from pincite.access.caller import Tenant
from pincite.documents.corpora import readable_corpus_ids
from pincite.documents.intake import (
    LocalFile,
    StillBeingWritten,
    follow_rename,
    inspect_file,
    take_file,
)
from pincite.documents.paths import path_digest, readable
from pincite.documents.removal import remove_vanished
from pincite.ingest.convert.limits import MAX_FILE_BYTES
from pincite.ingest.folders import Listing, list_folder
from pincite.storage.tables import corpora, documents, excluded_files, revisions

log = logging.getLogger(__name__)

SETTLE_SECONDS = 2.0  # a file must stay as it is, or stay away, this long


@dataclass(frozen=True)
class _Known:
    id: UUID
    stamp: str
    sha256: str
    synced: bool


class FolderSync:
    def __init__(
        self,
        tenant: Tenant,
        corpus_id: UUID,
        folder: Path,
        excluded: Collection[Path],
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.folder = folder
        self.cancelled = False
        self._tenant = tenant
        self._corpus_id = corpus_id
        self._excluded = excluded
        self._on_change = on_change
        self._unsettled: dict[tuple[str, str | None], float] = {}  # (path, stamp): since when
        self._kept_out: dict[str, str] = {}  # deleted by a user; the stamp saves hashing again
        self._warned: set[Path] = set()

    def run_once(self) -> bool:
        """Returns whether the corpus now matches; if not, some files have yet to settle."""
        known, deleted, identity = self._read_database()
        listing = list_folder(self.folder, self._excluded)
        self._warn(listing.unreadable)
        missing = self._missing(known, listing, identity)
        changed = {
            path: seen
            for path, seen in listing.files.items()
            if seen.stamp != (known[path].stamp if path in known else self._kept_out.get(path))
        }
        clock = time.monotonic()
        states = [(path, seen.stamp) for path, seen in changed.items()]
        self._unsettled = {
            state: self._unsettled.get(state, clock)
            for state in [*states, *((path, None) for path in missing)]
        }
        settled = {
            state for state, since in self._unsettled.items() if clock - since >= SETTLE_SECONDS
        }
        settled |= {s for s in states if time.time() - changed[s[0]].changed_at >= SETTLE_SECONDS}

        moved = {
            (doc.sha256, Path(path).suffix): path for path, doc in missing.items() if doc.sha256
        }
        for path, stamp in sorted(set(states) & settled):
            if self.cancelled:
                return False
            with suppress(StillBeingWritten):
                file = inspect_file(Path(path), self.folder, MAX_FILE_BYTES)
                if file.stamp not in (stamp, ""):
                    continue
                if path not in known and (old := moved.pop((file.sha256, file.path.suffix), None)):
                    follow_rename(self._tenant, self._corpus_id, missing.pop(old).id, file)
                    del self._unsettled[old, None]
                else:
                    self._take(file, deleted)
                del self._unsettled[path, stamp]
                self._on_change()

        if gone := [path for path in missing if (path, None) in settled]:
            remove_vanished(self._tenant, [missing[path].id for path in gone])
            for path in gone:
                del self._unsettled[path, None]
            self._on_change()
        return not self._unsettled

    def _take(self, file: LocalFile, deleted: dict[str, str]) -> None:
        if deleted.get(path_digest(os.fsencode(file.path))) == file.sha256:
            self._kept_out[str(file.path)] = file.stamp
        else:
            take_file(self._tenant, self._corpus_id, file, synced=True)

    def _missing(
        self, known: dict[str, _Known], listing: Listing, identity: str | None
    ) -> dict[str, _Known]:
        """Documents whose file was removed, as opposed to being out of reach."""
        if self.folder in listing.unreadable:
            return {}
        status = self.folder.stat()
        present = f"{status.st_dev}:{status.st_ino}"
        if present != identity:
            if known and not listing.files:  # an empty mount point, not the folder we knew
                self._warn({self.folder: "it was replaced by an empty one"})
                return {}
            with self._tenant.store.db.write() as db:
                own = corpora.c.id == self._corpus_id
                db.execute(update(corpora).where(own).values(folder_identity=present))
        return {
            path: document
            for path, document in known.items()
            if document.synced
            and path not in listing.files
            and not any(map(Path(path).is_relative_to, listing.unreadable))
            and not _was_unmounted(Path(path), document.stamp)
        }

    def _read_database(self) -> tuple[dict[str, _Known], dict[str, str], str | None]:
        columns = documents.c.id, documents.c.source_stamp, revisions.c.sha256, documents.c.synced
        query = (
            self._tenant.documents(documents.c.source_path, *columns)
            .join(revisions, revisions.c.id == documents.c.latest_revision_id)
            .where(documents.c.corpus_id == self._corpus_id, documents.c.source_path.is_not(None))
        )
        deleted = select(excluded_files.c.path_sha256, excluded_files.c.sha256)
        deleted = deleted.where(excluded_files.c.corpus_id == self._corpus_id)
        identity = select(corpora.c.folder_identity).where(corpora.c.id == self._corpus_id)
        with self._tenant.store.db.read() as db:
            readable_corpus_ids(db, self._tenant, [self._corpus_id])
            known = {os.fsdecode(row[0]): _Known(*row[1:]) for row in db.execute(query)}
            return known, dict(db.execute(deleted).all()), db.scalar(identity)

    def _warn(self, unreadable: dict[Path, str]) -> None:
        for folder in unreadable.keys() - self._warned:
            why = unreadable[folder]
            log.warning("%s cannot be read (%s). Its documents are kept.", readable(folder), why)
        self._warned |= unreadable.keys()


def _was_unmounted(path: Path, stamp: str) -> bool:
    """Whether the file lay on another device, where there now is an empty folder."""
    try:
        nearest = next(parent for parent in path.parents if parent.is_dir())
        elsewhere = bool(stamp) and not stamp.startswith(f"{nearest.stat().st_dev}:")
        return elsewhere and not any(nearest.iterdir())
    except OSError:
        return True
