"""The schema. Each change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    Uuid,
)


class Status(StrEnum):
    """What users are told about a document."""

    PENDING = "PENDING"
    PROCESSING = "PROCESSING"
    READY = "READY"
    FAILED = "FAILED"


class Stage(StrEnum):
    """What a revision is waiting for."""

    CONVERT = "convert"
    OCR = "ocr"
    EMBED = "embed"
    DONE = "done"
    FAILED = "failed"
    RETIRED = "retired"  # replaced, or its document was deleted


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets the zone and PostgreSQL answers in its own; this is UTC on both."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


schema = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
_Json = JSON(none_as_null=True)
_RowNumber = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys


def _id() -> Column[Any]:
    return Column("id", Uuid, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _parent(name: str, table: str, **options: Any) -> Column[Any]:
    return _required(name, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


organizations = Table(
    "organizations",
    schema,
    _id(),
    _required("name", Text, unique=True),
    _required("created_at", UtcTime),
    Column("welcomed_at", UtcTime),  # when its first token was shown
    # The indexes follow these two counters; see documents/changes.py.
    _required("text_change", BigInteger, default=0),
    _required("vector_change", BigInteger, default=0),
)

public_keys = Table(
    "public_keys",
    schema,
    _id(),
    _parent("org_id", "organizations", index=True),
    _required("pem", Text),
    _required("created_at", UtcTime),
)

access_tokens = Table(
    "access_tokens",
    schema,
    _id(),
    _parent("org_id", "organizations", index=True),
    _required("digest", Text, unique=True),
    _required("prefix", Text),
    _required("scopes", _Json),
    Column("corpus_ids", _Json),  # null: every corpus
    Column("issuer", Text),
    Column("user_id", Text),
    Column("email", Text),
    _required("created_at", UtcTime),
    _required("expires_at", UtcTime),
)

corpora = Table(
    "corpora",
    schema,
    _id(),
    _parent("org_id", "organizations", index=True),
    _required("name", Text),
    _required("description", Text, default=""),
    _required("metadata", _Json, default={}),
    Column("folder", LargeBinary),  # a synced corpus's path; paths need not be valid Unicode
    Column("folder_identity", Text),  # its device and inode when it last held files
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    Column("deleted_at", UtcTime),
    Column("purged_at", UtcTime),
)

documents = Table(
    "documents",
    schema,
    _id(),
    _parent("org_id", "organizations"),
    _parent("corpus_id", "corpora"),
    _required("filename", Text),
    _required("subfolder", Text, default=""),  # below the folder that it was added from
    _required("status", Text),
    Column("status_message", Text),
    Column("live_revision_id", Uuid, unique=True),  # the one that is searched and served
    Column("latest_revision_id", Uuid),  # the one that `status` speaks of
    Column("source_path", LargeBinary),
    Column("source_stamp", Text),  # changes whenever the file does
    _required("synced", Boolean, default=False),
    _required("text_change", BigInteger, default=0),
    _required("vector_change", BigInteger, default=0),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    Column("deleted_at", UtcTime),
    Column("purged_at", UtcTime),
    Index(None, "corpus_id", "source_path", unique=True),
    Index(None, "corpus_id", "created_at"),
    Index(None, "org_id", "status"),
    Index(None, "org_id", "text_change"),
    Index(None, "org_id", "vector_change"),
)

document_tags = Table(
    "document_tags",
    schema,
    _parent("document_id", "documents", primary_key=True),
    Column("tag", Text, primary_key=True, index=True),
)

# Content that a user deleted from a synced corpus. A rename must not bring it back.
excluded_files = Table(
    "excluded_files",
    schema,
    _parent("corpus_id", "corpora", primary_key=True),
    Column("digest", Text, primary_key=True),
)

revisions = Table(
    "revisions",
    schema,
    _id(),
    _parent("org_id", "organizations"),
    _parent("document_id", "documents", index=True),
    _required("sha256", Text),  # "" if the file was refused unread
    _required("size", BigInteger),
    _required("created_at", UtcTime),
    # The job.
    _required("stage", Text),
    _required("attempts", Integer, default=0),
    _required("fence", Integer, default=0),
    Column("leased_until", UtcTime),
    Column("retired_at", UtcTime),
    # What conversion found.
    Column("content_type", Text),
    Column("title", Text),
    Column("summary", Text),
    Column("language", Text),
    Column("warnings", _Json),
    _required("page_count", Integer, default=0),
    _required("passage_count", Integer, default=0),
    # The vector backlog.
    Column("vector_space", Text),
    _required("embedded_count", Integer, default=0),
    Index(None, "stage", "org_id", "created_at"),
    Index(None, "stage", "org_id", "passage_count"),
)

# Apart from `revisions`, so that lists and the queue never wade through megabytes.
texts = Table(
    "texts",
    schema,
    _parent("revision_id", "revisions", primary_key=True),
    _required("page_starts", _Json),
    Column("page_labels", _Json),
    _required("ocr_layout", _Json),
    _required("markdown", Text),
)

passages = Table(
    "passages",
    schema,
    Column("id", _RowNumber, primary_key=True),
    _parent("revision_id", "revisions"),
    _required("ordinal", Integer),
    _required("start", Integer),
    _required("text", Text),
    _required("heading", Text),
    _required("caption", Text),
    _required("header", Text),
    _required("language", Text),
    _required("units", _Json),
    _required("pages", _Json),
    Index(None, "revision_id", "ordinal", unique=True),
    sqlite_autoincrement=True,  # a stale index entry must never name another passage
)

vectors = Table(
    "vectors",
    schema,
    Column(
        "passage_id", _RowNumber, ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True
    ),
    _required("vector", LargeBinary),
)

threads = Table(
    "threads",
    schema,
    _id(),
    _parent("org_id", "organizations"),
    Column("user_id", Text),
    _required("metadata", _Json),
    _required("created_at", UtcTime),
    _required("updated_at", UtcTime),
    Column("deleted_at", UtcTime),
    Index(None, "org_id", "created_at"),
)

thread_corpora = Table(
    "thread_corpora",
    schema,
    _parent("thread_id", "threads", primary_key=True),
    _parent("corpus_id", "corpora", primary_key=True, index=True),
)

posts = Table(
    "posts",
    schema,
    _id(),
    _parent("thread_id", "threads"),
    _required("agent_id", Uuid),
    _required("owner", Text),
    _required("body", Text),  # never a quote: those are citations, so that a delete reaches them
    _required("language", Text),
    _required("metadata", _Json),
    _required("created_at", UtcTime),
    Index(None, "thread_id", "created_at"),
)

citations = Table(
    "citations",
    schema,
    _parent("post_id", "posts", primary_key=True),
    Column("rank", Integer, primary_key=True),
    _parent("document_id", "documents", index=True),
    Column("revision_id", ForeignKey("revisions.id", ondelete="SET NULL"), index=True),
    _required("start", Integer),
    _required("end", Integer),
    Column("quote", _Json),  # null once its document is purged
)
