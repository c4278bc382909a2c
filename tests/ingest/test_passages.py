import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pincite.documents.passage import Kind
from pincite.encoders.languages import language_detector
from pincite.ingest.convert.model import Conversion
from pincite.ingest.reading import read_conversion, read_file
from pincite.settings import Settings
from tests.files import table_pdf, write

PIECES = [
    *[
        "The valve ",
        "holds 12 bar. ",
        "Dr. Lee agrees",
        "and then ",
        "仓库每周三进行盘点。",
        "😀 ",
        "é",
    ],
    *["\n", "\n\n", " ", "\n\n# Head\n\n", "\n- item ", "\n1. step ", "\n```\n", "**", "7", "\\|"],
    *["\n| a | 1 |\n", "| --- | --- |\n", "\n| Name | Size |\n| --- | --- |\n", "word " * 250],
]
markdown_pages = st.lists(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join),
    min_size=1,
    max_size=5,
).filter(lambda pages: any(c.isalnum() for c in "".join(pages).replace("```", "\0").split("\0")[0]))


def read(*pages, content_type="application/pdf"):
    conversion = Conversion(content_type, list(pages), paged=content_type == "application/pdf")
    return read_conversion(conversion, language_detector(Settings().cache))


def units(reading, kind):
    return {
        passage.text[unit.start : unit.end]: (passage, unit)
        for passage in reading.passages
        for unit in passage.units
        if unit.kind == kind
    }


def pages_of(found):
    passage, unit = found
    return [page.number for page in passage.pages_of(unit.start, unit.end)]


@settings(max_examples=300)
@given(markdown_pages)
def test_every_unit_stands_on_its_pages_and_no_word_is_lost(pages):
    reading = read(*pages)
    markdown = reading.text.markdown
    covered = set()

    for passage in reading.passages:
        assert markdown[passage.start :].startswith(passage.text)
        for unit in passage.units:
            text = passage.text[unit.start : unit.end]
            numbers = pages_of((passage, unit))
            assert text in "\n\n".join(pages[numbers[0] - 1 : numbers[-1]])
            assert text.split()[0] in pages[numbers[0] - 1]
            assert text.split()[-1] in pages[numbers[-1] - 1]
            assert all(pages[number - 1].strip() for number in numbers)
            covered.update(range(passage.start + unit.start, passage.start + unit.end))
    assert [i for i, c in enumerate(markdown) if c.isalnum() and i not in covered] == []


def test_sentences_list_items_and_form_lines_are_units():
    reading = read(
        "Dr. Lee signed the lease on a Monday and\nthen left. It runs for two years.\n\n"
        "1. Pay first\n2. Move in\n\nTenant: Ada\nOwner: Grace",
        content_type="text/plain",
    )

    assert list(units(reading, Kind.SENTENCE)) == [
        "Dr. Lee signed the lease on a Monday and\nthen left.",
        "It runs for two years.",
        "1. Pay first",
        "2. Move in",
        "Tenant: Ada",
        "Owner: Grace",
    ]


def test_passages_stay_small_and_know_their_headings():
    long = " ".join(f"Sentence number {n} says little." for n in range(200))
    reading = read(f"# Lease\n\n## Rent\n\n{long}\n\n## Keys\n\nThere are two.")

    assert max(len(passage.text) for passage in reading.passages) < 900
    assert [passage.heading for passage in reading.passages[-2:]] == ["Lease\nRent", "Lease\nKeys"]


def test_a_sentence_runs_on_past_the_footer_and_the_header():
    reading = read(
        "Acme lease\n\nThe rent is due monthly.\n\nThe tenant must give\n\nPage 1",
        "Acme lease\n\nsixty days of notice. Keys are returned.\n\nPage 2",
    )

    sentences = units(reading, Kind.SENTENCE)
    joined = "The tenant must give\n\nPage 1\n\nAcme lease\n\nsixty days of notice."
    assert pages_of(sentences[joined]) == [1, 2]
    assert pages_of(sentences["Keys are returned."]) == [2]


def test_a_table_keeps_its_head_on_the_next_page():
    reading = read(
        "It rained. Nothing else happened.\n\n**Valves (pressure in bar)**\n\n"
        "| Valve | Pressure |\n| --- | --- |\n| Inlet | 12 |\n\n1",
        "| Outlet | 14 |\n| --- | --- |\n| Drain | 9 |\n\n2",
    )

    for row in ("| Inlet | 12 |", "| Outlet | 14 |", "| Drain | 9 |"):
        passage, _ = units(reading, Kind.ROW)[row]
        assert passage.header == "| Valve | Pressure |"
        assert passage.caption == "**Valves (pressure in bar)**"


def test_column_names_are_found_above_a_table_that_has_none():
    headless = "|  |  |  |\n|---|---|---|\n"
    reading = read(
        "Our results improved in every region where we do business, as the table shows.\n\n"
        f"($ in millions) 2022 2021\n\n{headless}| Sales | 1,200 | 1,100 |\n| Costs | 700 | 650 |"
        f"\n\nGross profit 500 450\n\n{headless}| Tax | (50) | (40) |"
    )

    rows = units(reading, Kind.ROW)
    assert [row.split()[1] for row in rows] == ["Sales", "Costs", "Tax"]
    assert {passage.header for passage, _ in rows.values()} == {"($ in millions) 2022 2021"}


def test_a_row_of_figures_taken_for_the_header_is_quoted_with_the_lines_above():
    reading = read("($ in millions) 2022\n\n| Sales | 1,200 |\n|---|---|\n| Costs | 700 |")

    rows = units(reading, Kind.ROW)
    assert list(rows) == ["| Sales | 1,200 |", "| Costs | 700 |"]
    assert {passage.caption for passage, _ in rows.values()} == {"($ in millions) 2022"}


@pytest.mark.parametrize(
    ("between", "header"),
    [("", "| Name | Town |"), ("## Hoses", "| Hose | 10 mm |"), ("", "| Metric | 2024A |")],
)
def test_a_new_table_does_not_inherit_the_last_ones_head(between, header):
    first = "| Valve | Bar |\n|---|---|\n| Inlet | 12 |"

    reading = read(f"{first}\n\n{between}\n\n{header}\n|---|---|\n| Ada | 35 |")

    assert units(reading, Kind.ROW)["| Ada | 35 |"][0].header == header


@pytest.mark.parametrize("runs_on", [True, False])
def test_a_table_of_words_goes_on_only_after_a_full_page(tmp_path, runs_on):
    names = ["".join(letters).title() for letters in itertools.product("bdklm", "aeio", "nrs")]
    staff = [["Employee", "Office"], *([name, f"{name}ton"] for name in names)]
    tables = [staff] if runs_on else [staff[:4], [["Chemical", "Storage"], *staff[-3:]]]
    (path,) = write(tmp_path, {"a.pdf": table_pdf(*tables)})

    passage, _ = units(read_file(path, path.name, False, Settings().cache), Kind.ROW)[
        "| Mos | Moston |"
    ]

    assert passage.pages[0].number == 2
    assert passage.header == ("| Employee | Office |" if runs_on else "| Chemical | Storage |")


def test_a_marked_up_header_of_figures_is_trusted():
    table = "Prices\n\n| Size | 10 | 20 |\n|---|---|---|\n| Bolt | 0.5 | 0.9 |"

    (passage, _), *others = units(read(table, content_type="text/csv"), Kind.ROW).values()

    assert (passage.header, others) == ("| Size | 10 | 20 |", [])


def test_neither_a_long_row_nor_a_row_of_dashes_breaks_a_table():
    long = "| 1 | " + "Many words are here. " * 200 + "|"
    table = f"| Id | Note |\n|---|---|\n{long}\n| 2 | short |\n| - | - |\n| 3 | last |"

    rows = units(read(table, content_type="text/csv"), Kind.ROW)

    assert list(rows) == [long, "| 2 | short |", "| 3 | last |"]
    assert {passage.header for passage, _ in rows.values()} == {"| Id | Note |"}


def test_lines_without_words_do_not_swell_a_passage():
    reading = read("A drawing.\n\n" + "+--+--+\n" * 5000 + "\nIts end.", content_type="text/plain")

    assert max(len(passage.text) for passage in reading.passages) < 1000


def test_each_passage_has_its_own_language_but_names_change_nothing():
    english = "The tenant pays the rent on the first day of every month, without any reminder."
    german = "Der Mieter zahlt die Miete am ersten Tag jedes Monats, ohne dass er erinnert wird."
    names = "Kowalski, Nguyen, Müller, García, Rossi, Tanaka, Okafor"

    reading = read(*[english * 5] * 4, german, names)

    assert reading.language == "en"
    assert [passage.language for passage in reading.passages[-2:]] == ["de", "en"]


def test_the_summary_is_short_and_made_of_the_documents_sentences():
    sentences = [f"The harbour ferry number {n} crosses the harbour daily." for n in range(30)]

    summary = read("# Ferries\n\nv2\n\n" + " ".join(sentences)).summary

    assert len(summary) <= 320
    assert {f"{part.rstrip('.')}." for part in summary.split(". ")} <= set(sentences)
