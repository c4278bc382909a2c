"""The data folder: a database, the original files, and room for the index and the locks."""

from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL

from pincite.errors import Unavailable
from pincite.storage.blobs import Blobs
from pincite.storage.database import Database


@dataclass(frozen=True)
class Store:
    folder: Path
    db: Database
    blobs: Blobs

    @property
    def index_folder(self) -> Path:
        return self.folder / "index"

    def lock(self, name: str) -> FileLock:
        """A lock among the processes that share the folder. Death releases it."""
        return FileLock(self.folder / "locks" / name, thread_local=False)


def open_store(folder: Path, database_url: URL | str | None = None) -> Store:
    database_file = folder / "pincite.db"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(folder.iterdir()):  # a folder with other uses keeps its permissions
            folder.chmod(0o700)
        for part in ("files", "index", "locks"):
            (folder / part).mkdir(mode=0o700, exist_ok=True)
        # Closing any descriptor of an open database would drop SQLite's locks on it.
        if database_url is None and not database_file.exists():
            database_file.touch(mode=0o600)  # SQLite gives its side files the same mode
    except OSError as error:
        raise Unavailable(
            f"The data folder {folder} cannot be used: {error.strerror}. "
            "Set PINCITE_DATA to a folder that you can write to."
        ) from None
    url = database_url or URL.create("sqlite", database=str(database_file))
    store = Store(folder, Database(url), Blobs(folder / "files"))
    with store.lock("migration"):
        store.db.migrate()
    return store
