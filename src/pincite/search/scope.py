"""What an index is asked to search, and what it answers."""

from dataclasses import dataclass
from uuid import UUID

Scores = dict[int, float]  # by passage id


@dataclass(frozen=True)
class Scope:
    """Applied before ranking. None does not narrow; an empty set matches nothing."""

    corpus_ids: frozenset[UUID] | None = None
    document_ids: frozenset[UUID] | None = None
