"""Takes a file in: stores its bytes and queues a revision, unless nothing has changed."""

import hashlib
import os
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Connection, Row, delete, insert, update

from pincite.access.caller import Tenant
from pincite.documents.changes import record_change
from pincite.documents.corpora import readable_corpus_ids
from pincite.documents.paths import path_digest, readable
from pincite.documents.revisions import failure_message, retire_revisions
from pincite.errors import PinciteError
from pincite.schema import now
from pincite.storage.tables import (
    Stage,
    Status,
    document_tags,
    documents,
    excluded_files,
    revisions,
)

Known = Row[*tuple[Any, ...]]


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"


class StillBeingWritten(PinciteError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{readable(path)} changed while it was being read. Add it again.")


@dataclass(frozen=True)
class LocalFile:
    path: Path  # resolved
    subfolder: str
    stamp: str
    size: int
    sha256: str = ""
    refusal: str | None = None  # why it cannot be taken at all

    def columns(self) -> dict[str, Any]:
        return {
            "filename": readable(self.path.name),
            "subfolder": self.subfolder,
            "source_path": os.fsencode(self.path),
            "source_stamp": self.stamp,
        }


def file_stamp(status: os.stat_result) -> str:
    # ctime catches an edit whose tool put the old modification time back.
    return f"{status.st_dev}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def inspect_file(path: Path, root: Path, max_bytes: int) -> LocalFile:
    subfolder = "/".join(map(readable, path.parent.relative_to(root).parts))
    stamp, size = "", 0
    try:
        status = path.stat()
        stamp, size = file_stamp(status), status.st_size
        if size <= max_bytes:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            return LocalFile(path, subfolder, stamp, size, digest)
        refusal = f"The file is larger than the limit of {max_bytes >> 20} MB. Split it."
    except FileNotFoundError:
        raise StillBeingWritten(path) from None
    except OSError as error:
        refusal = f"The file cannot be opened: {error.strerror}."
    return LocalFile(path, subfolder, stamp, size, refusal=refusal)


def take_file(
    tenant: Tenant, corpus_id: UUID, file: LocalFile, *, synced: bool, tags: Collection[str] = ()
) -> tuple[UUID, Outcome]:
    """Sync leaves a failed file alone until it changes; a person's `add` tries it again."""

    def is_current(known: Known) -> bool:
        retry = known.status == Status.FAILED and not (synced and file.sha256)
        return known.sha256 == file.sha256 and not retry

    store = tenant.store
    revision_id = uuid4()
    with store.db.read() as db:
        known = _known(db, tenant, corpus_id, file)
    changed = not (known and is_current(known))
    if changed and not file.refusal:
        _store_bytes(tenant, revision_id, file)

    with store.db.write() as db:
        readable_corpus_ids(db, tenant, [corpus_id])
        known = _known(db, tenant, corpus_id, file)  # another process may have taken it meanwhile
        if known and is_current(known):
            document_id, outcome = known.id, Outcome.UNCHANGED
            _update(db, document_id, source_stamp=file.stamp)
        elif not changed:
            raise StillBeingWritten(file.path)
        elif known:
            document_id, outcome = known.id, Outcome.UPDATED
            _replace(db, known, revision_id, file)
        else:
            document_id, outcome = uuid4(), Outcome.ADDED
            ids = {"id": document_id, "org_id": tenant.org_id, "corpus_id": corpus_id}
            _create(db, ids | {"synced": synced}, revision_id, file)
        if outcome is not Outcome.UNCHANGED:
            _queue(db, tenant, document_id, revision_id, file)
        if tags:
            db.execute(delete(document_tags).where(document_tags.c.document_id == document_id))
            db.execute(
                insert(document_tags), [{"document_id": document_id, "tag": t} for t in tags]
            )
    if changed and outcome is Outcome.UNCHANGED:
        store.blobs.delete(tenant.org_id, revision_id)
    return document_id, outcome


def follow_rename(tenant: Tenant, corpus_id: UUID, document_id: UUID, file: LocalFile) -> None:
    with tenant.store.db.write() as db:
        if _known(db, tenant, corpus_id, file) is None:
            which = (documents.c.id == document_id) & documents.c.deleted_at.is_(None)
            db.execute(update(documents).where(which).values(updated_at=now(), **file.columns()))
            record_change(db, tenant.org_id, which, "text_change")  # names are searched too


def _known(db: Connection, tenant: Tenant, corpus_id: UUID, file: LocalFile) -> Known | None:
    query = (
        tenant.documents(*documents.c["id", "status", "live_revision_id"], revisions.c.sha256)
        .join(revisions, revisions.c.id == documents.c.latest_revision_id)
        .where(documents.c.corpus_id == corpus_id)
        .where(documents.c.source_path == os.fsencode(file.path))
    )
    return db.execute(query).first()


def _store_bytes(tenant: Tenant, revision_id: UUID, file: LocalFile) -> None:
    blobs = tenant.store.blobs
    try:
        blobs.put(tenant.org_id, revision_id, file.path)
        steady = file_stamp(file.path.stat()) == file.stamp
    except FileNotFoundError:
        steady = False
    if not steady:
        blobs.delete(tenant.org_id, revision_id)
        raise StillBeingWritten(file.path)


def _create(db: Connection, row: dict[str, Any], revision_id: UUID, file: LocalFile) -> None:
    state = _state(revision_id, file, live_revision_id=None)
    db.execute(insert(documents), row | file.columns() | state | {"created_at": now()})
    db.execute(
        delete(excluded_files).where(
            excluded_files.c.corpus_id == row["corpus_id"],
            excluded_files.c.path_sha256 == path_digest(os.fsencode(file.path)),
        )
    )


def _replace(db: Connection, known: Known, revision_id: UUID, file: LocalFile) -> None:
    overtaken = (revisions.c.document_id == known.id) & (revisions.c.id != known.live_revision_id)
    retire_revisions(db, overtaken)
    _update(db, known.id, **_state(revision_id, file, known.live_revision_id))


def _state(revision_id: UUID, file: LocalFile, live_revision_id: UUID | None) -> dict[str, Any]:
    return {
        "latest_revision_id": revision_id,
        "source_stamp": file.stamp,
        "status": Status.FAILED if file.refusal else Status.PENDING,
        "status_message": file.refusal and failure_message(file.refusal, live_revision_id),
        "updated_at": now(),
    }


def _queue(
    db: Connection, tenant: Tenant, document_id: UUID, revision_id: UUID, file: LocalFile
) -> None:
    row = {
        "id": revision_id,
        "org_id": tenant.org_id,
        "document_id": document_id,
        "sha256": file.sha256,
        "size": file.size,
        "stage": Stage.FAILED if file.refusal else Stage.CONVERT,
        "created_at": now(),
    }
    db.execute(insert(revisions), row)


def _update(db: Connection, document_id: UUID, **values: Any) -> None:
    db.execute(update(documents).where(documents.c.id == document_id), values)
