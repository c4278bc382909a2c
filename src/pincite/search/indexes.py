"""The indexes that this process has open. Organizations share none, nor any statistic."""

from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from pincite.search.keyword_index import KeywordIndex
from pincite.search.vector_index import VectorIndex
from pincite.storage.store import Store

_OPEN_ORGANIZATIONS = 64


@dataclass(frozen=True)
class Index:
    keywords: KeywordIndex
    vectors: VectorIndex


class Indexes:
    def __init__(self, store: Store, vector_space: str) -> None:
        @lru_cache(_OPEN_ORGANIZATIONS)
        def of(org_id: UUID) -> Index:
            return Index(KeywordIndex(store, org_id), VectorIndex(store, org_id, vector_space))

        self.of = of
