"""`pincite add`."""

from pathlib import Path
from typing import Annotated

import typer

from pincite.cli.options import DEFAULT_ORG, Json, Org
from pincite.cli.output import note, show, show_json
from pincite.errors import InvalidInput


def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False)],
    corpus: Annotated[
        str, typer.Option(metavar="NAME", help="The corpus to add to. It is made if need be.")
    ] = "default",
    tags: Annotated[
        list[str] | None,
        typer.Option("--tag", metavar="TAG", help="Replace the documents' tags. Repeatable."),
    ] = None,
    as_json: Json = False,
    org: Org = DEFAULT_ORG,
) -> None:
    """Add or update files and folders, and wait for them.

    The exit code is 1 if any failed.
    """
    from pincite.cli.opening import opened_services
    from pincite.cli.progress import IndexingBar, report
    from pincite.documents.catalog import Filter, checked_tags, list_documents
    from pincite.documents.corpora import ensure_corpus
    from pincite.documents.paths import readable
    from pincite.documents.progress import tally
    from pincite.ingest.adding import Added, add_paths
    from pincite.ingest.folders import own_folders, resolve_input
    from pincite.schema import EVERYTHING
    from pincite.storage.tables import Status

    with opened_services(org) as (services, tenant):
        settings, models = services.settings, services.models
        resolved = [resolve_input(path, settings) for path in paths]
        tags = checked_tags(tags or [])
        target = ensure_corpus(tenant, corpus)
        which = Filter(corpus_ids=[target.id])
        added, missed = {}, []

        with services.worker() as worker, IndexingBar(models) as bar:
            for result in add_paths(tenant, target.id, resolved, tags, own_folders(settings)):
                if isinstance(result, Added):
                    added[result.document_id] = result
                    worker.wake()
                else:
                    missed.append({"path": readable(result.path), "message": result.reason})
            bar.follow(lambda: tally(tenant, which, only=added), lambda count: count.at_rest)
        documents = [d for d in list_documents(tenant, which, EVERYTHING)[0] if d.id in added]

    if not added and not missed:
        raise InvalidInput("There are no files there. Hidden and temporary ones are passed over.")
    documents.reverse()
    for miss in missed:
        note(f"Failed: {miss['path']}: {miss['message']}")
    summary = report(documents)
    if as_json:
        items = [d.to_json() | {"outcome": added[d.id].outcome} for d in documents]
        show_json({"corpusId": str(target.id), "items": items, "missed": missed})
    else:
        for document in documents:
            ready = document.status == Status.READY
            state = added[document.id].outcome if ready else document.status.lower()
            show(f"{state:<11}{document.path}")
        show(f"{target.name}: {summary}")
    if missed or any(document.status != Status.READY for document in documents):
        raise typer.Exit(1)
