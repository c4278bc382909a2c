import pytest

from pincite.answers.checking import check_quote
from pincite.errors import InvalidInput


def check(shelf, quote, filename=None):
    document_id = shelf.documents()[filename].id if filename else None
    return check_quote(shelf.services.searcher, shelf.tenant, quote, document_id)


@pytest.mark.parametrize("filename", ["lease.pdf", None])
def test_a_real_quotation_is_placed(shelf, filename):
    result = check(shelf, "The deposit is 450 euros.", filename)

    assert (result.found, result.pages) == (True, [4])
    assert [(m.filename, m.exact) for m in result.matches] == [("lease.pdf", True)]


def test_a_quotation_over_a_page_break_names_both_pages(shelf):
    assert check(shelf, "must give sixty days", "lease.pdf").pages == [4, 5]


@pytest.mark.parametrize(
    "quote",
    [
        'The final fee - the "owner\'s share" - is 300.50 euros.',
        "“Subletting is unlawful.”",
        "The fine is high",
    ],
)
def test_spacing_markup_and_typography_may_differ(shelf, quote):
    (match,) = check(shelf, quote, "wording.md").matches

    assert not match.exact


@pytest.mark.parametrize(
    "quote",
    [
        "is 300",
        "is 30",
        "50 euros",
        "is 30050 euros",
        "lawful",
        "Subletting is lawful",
        "subletting is unlawful",
        "The fee is",
        ".*e",
    ],
)
def test_other_words_or_figures_are_not_found(shelf, quote):
    result = check(shelf, quote, "wording.md")

    assert (result.found, result.pages, result.matches) == (False, [], [])


@pytest.mark.parametrize(
    ("real", "changed"),
    [
        ("Use 2*3 bolts", "Use 23 bolts"),
        ("-5% in March", "5% in March"),
        ("The cap is 1 000 000", "The cap is 1 000"),
        ("Staff can't", "Staff can"),
        ("non-refundable", "refundable"),
    ],
)
def test_a_cut_that_changes_the_meaning_is_not_vouched_for(shelf, real, changed):
    assert check(shelf, real, "figures.txt").found
    assert not check(shelf, changed, "figures.txt").found


def test_a_quotation_of_stop_words_is_found_without_its_document(shelf):
    assert check(shelf, "To be or not to be").matches[0].filename == "figures.txt"


def test_unspaced_text_is_matched_across_a_line_end_but_not_into_one(library):
    library.add({"stock.txt": "仓库每周三\n进行盘点。\n\n周四休息。"})

    (at_line_end,) = check(library, "进行盘点。", "stock.txt").matches
    (wrapped,) = check(library, "每周三进行", "stock.txt").matches

    assert (at_line_end.text, at_line_end.exact) == ("进行盘点。", True)
    assert (wrapped.text, wrapped.exact) == ("每周三\n进行", False)


def test_a_table_row_is_found_with_or_without_its_bars(shelf):
    assert check(shelf, "| V-280 | 24 bar | Brunel |", "valves.csv").matches[0].exact
    assert check(shelf, "V-280 24 bar Brunel", "valves.csv").found


def test_a_quotation_without_words_is_refused(shelf):
    with pytest.raises(InvalidInput, match="no words"):
        check(shelf, "** | **", "wording.md")
