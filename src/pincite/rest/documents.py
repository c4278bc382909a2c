"""/v1/doc: search, and pictures of pages."""

import json
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path, Query, Response

from pincite.documents.catalog import Filter
from pincite.documents.places import Place, read_place
from pincite.rest.routing import App, ScopedTenant, route
from pincite.search.hits import SearchResult
from pincite.search.searcher import MAX_QUERY_LENGTH, MAX_RESULTS

router = APIRouter()


@route(router, "GET", "/doc/search")
def search(
    tenant: ScopedTenant,
    services: App,
    q: str,
    corpus_ids: Annotated[list[UUID] | None, Query(alias="corpusId")] = None,
    document_ids: Annotated[list[UUID] | None, Query(alias="docId")] = None,
    tags: Annotated[list[str] | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 10,
    rerank: bool = True,
) -> SearchResult:
    which = Filter(corpus_ids or (), document_ids or (), tags or ())
    return services.searcher.search(tenant, q, which, limit, rerank)


@route(router, "GET", "/doc/{document_id}/page/{page}")
def page_picture(
    tenant: ScopedTenant,
    services: App,
    document_id: UUID,
    page: Annotated[int, Path(ge=1)],
    quote: Annotated[str | None, Query(max_length=MAX_QUERY_LENGTH)] = None,
) -> Response:
    picture = services.pictures.draw(tenant, read_place(tenant, Place(document_id)), page, quote)
    boxes = json.dumps([[round(side, 4) for side in box] for box in picture.boxes[:100]])
    return Response(picture.png, media_type="image/png", headers={"X-Quote-Boxes": boxes})
