"""Runs a folder's sync whenever the folder changes, and now and then in case events were lost."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Self
from uuid import UUID

import watchfiles

from pincite.access.caller import Tenant
from pincite.errors import NotFound
from pincite.ingest.sync import SETTLE_SECONDS, FolderSync
from pincite.loops import Loop

log = logging.getLogger(__name__)

_RESCAN_SECONDS = 5.0
_SCAN_SHARE = 100  # a large folder is scanned for at most one part in this many of the time


class FolderWatcher:
    def __init__(
        self,
        tenant: Tenant,
        corpus_id: UUID,
        folder: Path,
        excluded: Collection[Path],
        on_change: Callable[[], None],
    ) -> None:
        self.first_pass_done = threading.Event()
        self._sync = FolderSync(tenant, corpus_id, folder, excluded, on_change)
        self._excluded = excluded
        self._stopping = threading.Event()
        self._passes = Loop(f"sync of {folder}", self._pass, _RESCAN_SECONDS)
        self._events = Loop(f"watch on {folder}", self._watch, _RESCAN_SECONDS)
        self._started = time.monotonic()

    def __enter__(self) -> Self:
        self._events.start()
        self._passes.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._events.join()
        self._passes.join()

    def _stop(self) -> None:
        self._sync.cancelled = True
        self._stopping.set()
        self._events.stop()
        self._passes.stop()

    def _pass(self) -> bool:
        began = time.monotonic()
        matches = True
        try:
            matches = self._sync.run_once()
        except NotFound:
            log.warning("The corpus of %s was removed, so its sync has stopped.", self._sync.folder)
            self._stop()
        finally:
            # A file that never stops changing must not keep the start waiting.
            if matches or began - self._started > 2 * SETTLE_SECONDS:
                self.first_pass_done.set()
        rest = min(max(_RESCAN_SECONDS, _SCAN_SHARE * (time.monotonic() - began)), 60.0)
        self._passes.pause = rest if matches else SETTLE_SECONDS / 2
        return False

    def _watch(self) -> bool:
        def matters(_: watchfiles.Change, path: str) -> bool:
            return not any(map(Path(path).is_relative_to, self._excluded))

        with suppress(FileNotFoundError):
            for _ in watchfiles.watch(
                self._sync.folder,
                watch_filter=matters,
                stop_event=self._stopping,
                ignore_permission_denied=True,
                raise_interrupt=False,
            ):
                self._passes.wake()
        return False
