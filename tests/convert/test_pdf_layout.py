"""How the text on a page becomes headings, paragraphs, lists and tables."""

import re
import unicodedata

import pypdfium2 as pdfium
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, Table

from pincite.ingest.convert.layout.page import Sheet, read_blocks, to_markdown
from pincite.ingest.convert.layout.rules import Rule
from pincite.ingest.convert.layout.spans import Span
from tests.convert.pages import LEFT, RIGHT, flowing_pdf, grid, pdf, read_pdf, text, together

STYLES = getSampleStyleSheet()


def page_of(tmp_path, *parts):
    return read_pdf(pdf(tmp_path, together(*parts)), ocr=False).pages[0]


def paragraph(words, style="Normal", **options):
    return Paragraph(words, STYLES[style], **options)


def test_headings_paragraphs_and_lists_come_without_emphasis_marks(tmp_path):
    prose = "Pumps are <b>checked</b> each <i>spring</i> by two engineers from the depot. " * 4
    path = flowing_pdf(
        tmp_path,
        paragraph("Maintenance plan", "Title"),
        paragraph("Pumps", "Heading2"),
        paragraph(prose),
        paragraph("Drain the casing", "Bullet", bulletText="•"),
        paragraph("Grease the bearings", "Bullet", bulletText="•"),
    )

    assert read_pdf(path).pages[0].split("\n\n") == [
        "# Maintenance plan",
        "## Pumps",
        re.sub("<.*?>", "", prose).strip(),
        "- Drain the casing\n- Grease the bearings",
    ]


def test_a_heading_on_two_lines_is_one_heading(tmp_path):
    page = page_of(tmp_path, text("Maintenance Plan", "North Depot", size=22), text(*LEFT, y=500))

    assert page.split("\n\n") == ["# Maintenance Plan North Depot", " ".join(LEFT)]


def test_columns_are_read_one_after_the_other_between_header_and_footer(tmp_path):
    page = page_of(
        tmp_path,
        text("Depot news", y=760),
        text("Spring issue", x=460, y=760),
        text(*LEFT),
        text(*RIGHT, x=320),
        text("Printed in Leeds", y=40),
    )

    assert page.split("\n\n") == [
        "Depot news Spring issue",
        " ".join(LEFT + RIGHT),
        "Printed in Leeds",
    ]


def test_a_one_letter_word_at_the_start_of_a_line_is_no_bullet(tmp_path):
    lines = ["O contrato pode ser terminado quando", "o inquilino avisar o senhorio."]

    assert page_of(tmp_path, text(*lines)) == " ".join(lines)


def test_a_hyphen_at_the_end_of_a_line_is_kept_only_in_a_compound(tmp_path):
    page = page_of(
        tmp_path,
        text(
            "An inspection is due each year, and the next inspec-",
            "tion covers the long-term plan as well as the long-",
            "term budget for the pumps of the series called KV-",
            "2071 in the catalogue.",
        ),
    )

    assert "next inspection covers" in page
    assert "long-term budget" in page
    assert "KV-2071" in page


def test_each_figure_has_its_own_cell_under_its_full_column_name(tmp_path):
    rows = [
        ["($ million)", "2023", "2024", "2023", "2024"],
        ["Sales", "3,909", "3,673", "14,544", "14,694"],
        ["Cost of sales", "(3,115)", "(2,951)", "(11,724)", "-"],
        ["Costs of restructuring and of the"],
        ["closure of plants", "12", "", "40", "7.5%"],
    ]

    def shade(canvas):
        canvas.setFillGray(0.9)
        canvas.rect(70, 568, 470, 28, stroke=0, fill=1)
        canvas.setFillGray(0)

    page = page_of(
        tmp_path,
        shade,
        text("Quarter", x=305, y=614, size=10),
        text("Full year", x=462, y=614, size=10),
        grid(rows, [72, 300, 370, 460, 530]),
        text("$", x=245, y=586, size=10),
    )

    assert page.splitlines() == [
        "| ($ million) | Quarter 2023 | Quarter 2024 | Full year 2023 | Full year 2024 |",
        "| --- | --- | --- | --- | --- |",
        "| Sales | $ 3,909 | 3,673 | 14,544 | 14,694 |",
        "| Cost of sales | (3,115) | (2,951) | (11,724) | - |",
        "| Costs of restructuring and of the closure of plants | 12 |  | 40 | 7.5% |",
    ]


@pytest.mark.parametrize("rules", ["GRID", "LINEBELOW"])
def test_wrapped_cells_stay_in_their_row(tmp_path, rules):
    rows = [
        ["Risk", "Remedy"],
        ["The pump may run dry when the river is low in late summer", "Fit a float switch"],
        ["Frost", "Drain the casing before the first cold night of the year and cover it"],
        ["Thieves have taken copper pipe from the yard twice", "Lock the gate | set the alarm"],
    ]
    style = [
        (rules, (0, 0), (-1, -1), 0.5, "black"),
        ("LINEABOVE", (0, 0), (-1, 0), 0.5, "black"),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
    ]
    table = Table([[paragraph(cell) for cell in row] for row in rows], [160, 160], style=style)

    lines = read_pdf(flowing_pdf(tmp_path, table)).pages[0].splitlines()

    expected = [f"| {a} | {b.replace('|', chr(92) + '|')} |" for a, b in rows]
    assert lines == [expected[0], "| --- | --- |", *expected[1:]]


@pytest.mark.parametrize("style", [[], [("GRID", (0, 0), (-1, -1), 0.5, "black")]])
def test_a_table_that_runs_over_pages_keeps_every_row_whole(tmp_path, style):
    rows = [[f"KV-{2000 + n}", f"{n % 17}.5", f"Supplier {n % 7} Ltd"] for n in range(120)]
    table = Table([["Valve", "Pressure", "Supplier"], *rows], style=style)

    pages = read_pdf(flowing_pdf(tmp_path, table)).pages

    assert pages[0].startswith("| Valve | Pressure | Supplier |\n")
    # A later page has no header, and none of its rows is passed off as one.
    assert pages[1].startswith("|  |  |  |\n| --- |")
    found = [line for page in pages for line in page.splitlines() if "KV-" in line]
    assert found == [f"| {' | '.join(row)} |" for row in rows]


def test_justified_text_and_numbered_notes_are_not_tables(tmp_path):
    justified = STYLES["Normal"].clone("justified", alignment=4, rightIndent=330)
    words = "Internationally recognised manufacturers guarantee uninterrupted operation. " * 6
    path = flowing_pdf(
        tmp_path,
        Paragraph(words, justified),
        Table([["(1)", "Includes the northern depot."], ["(2)", "Excludes the spare pipes."]]),
    )

    assert read_pdf(path).pages[0].split("\n\n") == [
        words.strip(),
        "(1) Includes the northern depot.",
        "(2) Excludes the spare pipes.",
    ]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_is_read_in_its_own_direction(tmp_path, angle):
    def turn(canvas):
        canvas.translate(306, 396)
        canvas.rotate(angle)
        canvas.translate(-200, -600)

    rows = [["Valve", "Bar", "Stock"], ["KV-1", "4.5", "12"], ["KV-2", "6.0", "3"]]

    assert page_of(tmp_path, turn, grid(rows, [72, 200, 300])).splitlines() == [
        "| Valve | Bar | Stock |",
        "| --- | --- | --- |",
        "| KV-1 | 4.5 | 12 |",
        "| KV-2 | 6.0 | 3 |",
    ]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_page_that_is_shown_turned_keeps_its_words_in_order(tmp_path, angle):
    document = pdfium.PdfDocument(pdf(tmp_path, text(*LEFT)))
    document[0].set_rotation(angle)
    document.save(tmp_path / "turned")

    assert read_pdf(tmp_path / "turned").pages == [" ".join(LEFT)]


def test_a_note_up_the_margin_is_kept_apart_from_the_text(tmp_path):
    page = page_of(
        tmp_path,
        text(*LEFT),
        lambda canvas: canvas.rotate(90),
        text("Received 3 May", x=560, y=-40),
    )

    assert page.split("\n\n") == [" ".join(LEFT), "Received 3 May"]


def test_a_page_that_reads_leftward_starts_with_its_right_column():
    cells = [["שם", "עיר"], ["דנה", "חיפה"], ["יוסי", "אילת"]]
    spans = [
        Span(cell, 500 - 150 * column, 200 + 14 * row, 540 - 150 * column, 210 + 14 * row, 10)
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
    ]

    assert [block.table for block in read_blocks(Sheet(spans, 800))] == [cells]


PLACES = st.tuples(st.integers(0, 12), st.integers(0, 30), st.integers(1, 8), st.integers(8, 14))
WORDS = st.sampled_from(["{}", "({})", "$", "•", "1.", "Sales {}", "and so line {} runs on and on"])
RULES = st.lists(
    st.builds(Rule, st.integers(0, 10).map(lambda n: n * 40), st.just(0), st.integers(50, 500))
)


@settings(max_examples=300, deadline=None)
@given(st.lists(st.tuples(WORDS, PLACES), min_size=1, max_size=40), RULES, RULES)
def test_no_word_is_lost_however_the_page_is_arranged(pieces, level, upright):
    spans = [
        Span(word.format(serial), x * 40, y * 7, x * 40 + width * 18, y * 7 + size, size)
        for serial, (word, (x, y, width, size)) in enumerate(pieces, 100)
    ]

    markdown = to_markdown(read_blocks(Sheet(spans, 300, level, upright)), 10)

    serials = re.findall(r"\d{3}", " ".join(span.text for span in spans))
    assert [n for n in serials if n not in unicodedata.normalize("NFKC", markdown)] == []
