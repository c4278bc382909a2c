from dataclasses import replace

import pytest

from pincite.answers.threads import list_posts, list_threads
from pincite.errors import NotFound
from pincite.schema import Paging
from tests.library import quotes


def test_a_neighbour_does_not_even_move_the_scores(stored):
    stored.add({"a.txt": "The deposit is 300 euros.", "b.txt": "The rent is due in euros."})
    before = stored.search("deposit in euros")

    stored.neighbour().add({f"{n}.txt": f"Deposit {n} is a deposit." for n in range(9)})

    assert stored.search("deposit in euros") == before


def test_a_caller_limited_to_one_corpus_sees_nothing_of_the_others(stored):
    stored.queue({"open.txt": "The rent is 900 euros."}, corpus="open")
    closed, _ = stored.add({"closed.txt": "The deposit is 300 euros.", "x.bin": b"\0"}, "closed")
    open_id, closed_id = stored.corpus("open"), stored.corpus("closed")
    wide = stored.ask("How much is the deposit?")
    caller = replace(stored.tenant.caller, corpus_ids=frozenset([open_id]))
    stored.tenant = replace(stored.tenant, caller=caller)

    narrow = stored.ask("How much is the deposit?")

    assert "The deposit is 300 euros." not in quotes(narrow)
    assert (narrow.corpus_ids, narrow.failed_documents) == ([open_id], 0)
    assert [item.filename for item in stored.search("deposit")] == ["open.txt"]
    assert [thread.id for thread in list_threads(stored.tenant, Paging())[0]] == [narrow.thread_id]
    for off_limits in ({"corpus_ids": [closed_id]}, {"document_ids": [closed]}):
        with pytest.raises(NotFound):
            stored.search("deposit", **off_limits)
    with pytest.raises(NotFound):
        list_posts(stored.tenant, wide.thread_id, Paging(), oldest_first=True)
