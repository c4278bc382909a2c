"""/v1/thread, which also answers under its former name, /v1/session."""

from uuid import UUID

from fastapi import APIRouter

from pincite.answers import threads
from pincite.answers.threads import Thread
from pincite.rest.routing import Page, ScopedTenant, route
from pincite.schema import Reply

router = APIRouter()


class ThreadList(Reply):
    org_id: UUID
    page_index: int
    page_size: int
    total: int
    items: list[Thread]


@route(router, "GET", "/thread/", "/session/")
def list_threads(tenant: ScopedTenant, paging: Page) -> ThreadList:
    items, total = threads.list_threads(tenant, paging)
    return ThreadList(
        org_id=tenant.org_id,
        page_index=paging.index,
        page_size=paging.size,
        total=total,
        items=items,
    )
