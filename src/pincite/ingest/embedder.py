"""The second stage of ingestion: vectors, after which a document is READY."""

import time
from collections.abc import Callable
from uuid import UUID

from pincite.documents.progress import STALLED
from pincite.encoders.models import ModelPending, Models
from pincite.errors import PinciteError, Unavailable
from pincite.ingest.backlog import BATCH, Backlog, Share
from pincite.sandbox import Sandbox
from pincite.search.embedding import embed_passages
from pincite.search.indexes import Indexes
from pincite.settings import Settings

_NICENESS = 19  # questions and conversion come first for the CPU
_IDLE_SECONDS = 2
_MAX_YIELD_SECONDS = 30


class Embedder:
    """Works the vector backlog off, a batch at a time."""

    def __init__(
        self,
        settings: Settings,
        models: Models,
        indexes: Indexes,
        backlog: Backlog,
        cores_taken: Callable[[], bool],
    ) -> None:
        self.sandbox = Sandbox(niceness=_NICENESS)
        self._settings = settings
        self._models = models
        self._indexes = indexes
        self._backlog = backlog
        self._cores_taken = cores_taken
        self._waiting: dict[UUID, float] = {}  # revisions that lack a model, and until when
        self._free_at = self._worked = time.monotonic()

    def step(self) -> bool:
        clock = time.monotonic()
        if not self._cores_taken():
            self._free_at = clock
        elif clock - self._free_at < _MAX_YIELD_SECONDS:
            return False  # it would only add its memory to the converters'
        self._waiting = {each: until for each, until in self._waiting.items() if until > clock}
        batch = self._backlog.next_batch(skip=list(self._waiting))
        if batch is None:
            if clock - self._worked > _IDLE_SECONDS:
                self.sandbox.release()
            return False
        org_id, shares = batch
        if shares := [share for share in shares if self._has_models(share)]:
            passages = [passage for share in shares for passage in share.passages]
            try:
                embedded = self.sandbox.call(embed_passages, self._settings, passages)
            except PinciteError as error:
                if not self.sandbox.aborted:
                    self._wait(shares, f"{STALLED} The embedding model failed. {error}")
                raise
            if any(share.last for share in shares):
                self._indexes.of(org_id).keywords.catch_up()  # READY promises both indexes
            self._backlog.store(org_id, shares, embedded)
            self._worked = time.monotonic()
            return len(passages) == BATCH or self._backlog.others_wait(org_id)
        return True

    def _has_models(self, share: Share) -> bool:
        """The reranker counts too: a READY document can be questioned at once."""
        models = self._models
        try:
            models.require(*(models.pair(english=True) if share.english_only else models.all()))
        except Unavailable as error:
            on_its_way = isinstance(error, ModelPending)
            self._wait([share], str(error) if on_its_way else f"{STALLED} {error}")
            return False
        return True

    def _wait(self, shares: list[Share], reason: str) -> None:
        self._backlog.report_wait(shares, reason)
        self._waiting |= {share.revision_id: time.monotonic() + 2 for share in shares}
