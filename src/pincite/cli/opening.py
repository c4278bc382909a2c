"""Opens the data folder as its operator, who may do anything within an organization."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING
from uuid import UUID

from pincite.access.caller import Caller, Tenant
from pincite.access.organizations import find_organization
from pincite.cli.output import note
from pincite.documents.corpora import find_corpus
from pincite.settings import Settings, load_settings
from pincite.storage.store import Store, open_store

if TYPE_CHECKING:
    from pincite.services import Services


class _Notes(logging.Handler):
    """Writes to whatever stderr is now, which a progress bar may have replaced."""

    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


@contextmanager
def opened_store(settings: Settings | None = None) -> Iterator[Store]:
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=[_Notes()])
    store = open_store((settings or load_settings()).data)
    with closing(store.db):
        yield store


@contextmanager
def opened_tenant(org: str, settings: Settings | None = None) -> Iterator[Tenant]:
    with opened_store(settings) as store:
        yield Tenant(store, Caller(find_organization(store, org).id))


@contextmanager
def opened_services(
    org: str, settings: Settings | None = None
) -> Iterator[tuple["Services", Tenant]]:
    from pincite.services import Services

    settings = settings or load_settings()
    with opened_tenant(org, settings) as tenant, Services(settings, tenant.store) as services:
        yield services, tenant


def corpus_ids(tenant: Tenant, names: list[str] | None) -> list[UUID]:
    return [find_corpus(tenant, name).id for name in names or []]
