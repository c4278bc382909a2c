"""Drives the features in process, as the doors do."""

import time

from pincite.access.caller import Caller
from pincite.access.organizations import create_organization
from pincite.answers.asking import Question, ask
from pincite.documents.catalog import Filter, list_documents
from pincite.documents.corpora import ensure_corpus
from pincite.documents.progress import tally
from pincite.ingest.adding import add_files
from pincite.schema import EVERYTHING
from tests.files import write


def eventually(condition):
    """Poll until `condition` gives something true. The bound only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)
    return result


def quotes(answer):
    return [quote.text for source in answer.sources for quote in source.quotes]


class Library:
    """One organization's documents."""

    def __init__(self, services, inbox, name="acme"):
        self.services = services
        self.store = services.store
        self.inbox = inbox
        self.tenant = services.tenant(Caller(create_organization(self.store, name).id))

    def neighbour(self, name="globex"):
        return Library(self.services, self.inbox.with_name(name), name)

    def corpus(self, name="main"):
        return ensure_corpus(self.tenant, name).id

    def queue(self, files, corpus="main", tags=()):
        roots = {path: path.parent for path in write(self.inbox, files)}
        return list(add_files(self.tenant, self.corpus(corpus), roots, tags))

    def index(self):
        with self.services.worker():
            eventually(lambda: tally(self.tenant, Filter()).at_rest)

    def add(self, files, corpus="main", tags=()):
        added = self.queue(files, corpus, tags)
        self.index()
        return [each.document_id for each in added]

    def documents(self):
        return {each.path: each for each in list_documents(self.tenant, Filter(), EVERYTHING)[0]}

    def ask(self, question, **narrowing):
        asked = Question(question, "test", Filter(**narrowing))
        return ask(self.services.searcher, self.tenant, asked)

    def search(self, query, limit=10, rerank=True, **narrowing):
        searcher = self.services.searcher
        return searcher.search(self.tenant, query, Filter(**narrowing), limit, rerank).items

    def keyword_search(self, query, **narrowing):
        return self.services.searcher.find_by_keyword(self.tenant, query, Filter(**narrowing))
