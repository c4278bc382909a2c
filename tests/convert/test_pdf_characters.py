"""A typed PDF gives each character as it is written, and only those that show."""

import pypdfium2 as pdfium
import pytest
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

from tests.convert.pages import (
    LEFT,
    flowing_pdf,
    grid,
    many_script_font,
    pdf,
    read_pdf,
    text,
    together,
)


def typeset(tmp_path, words):
    path = flowing_pdf(tmp_path, Paragraph(words, getSampleStyleSheet()["Normal"]))
    return read_pdf(path, ocr=False).pages[0]


def page_of(tmp_path, *parts, **options):
    return read_pdf(pdf(tmp_path, together(*parts), **options), ocr=False).pages[0]


def test_quotes_and_dashes_are_kept_as_written(tmp_path):
    words = """The “tenant’s” term—2023–24—is ‘fixed’, „fest“, "plain" and isn't half-paid…"""

    assert typeset(tmp_path, words) == words


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Sales were 1,234<super>5</super> in all.", "Sales were 1,234⁵ in all."),
        ("About 10<super>3</super> m<super>2</super>.", "About 10³ m²."),
        ("A rate of 10<super>-6</super> an hour", "A rate of 10⁻⁶ an hour"),
        ("It rose to 45<super>2,3</super> in May.", "It rose to 45²,³ in May."),
        ("It rose to 45<super>2a</super> in May.", "It rose to 45²a in May."),
        ("It rose to 45<super rise=3 size=10>2</super> in May.", "It rose to 45² in May."),
        ("<super>5</super>12 depots are closed.", "⁵12 depots are closed."),
        ("CO<sub>2</sub> on the 1<super>st</super> of May", "CO2 on the 1st of May"),
        ("The fee is <strike>300</strike> 450 euros.", "The fee is ~~300~~ 450 euros."),
        ("<strike>No pets are allowed.</strike>", "~~No pets are allowed.~~"),
        ("The fee is <u>450</u> euros.", "The fee is 450 euros."),
    ],
)
def test_raised_and_struck_text_keeps_its_meaning(tmp_path, written, read):
    assert typeset(tmp_path, written) == read


def test_a_charts_line_strikes_nothing_out(tmp_path):
    page = page_of(tmp_path, text("Target", x=200), lambda canvas: canvas.line(72, 663, 500, 663))

    assert page == "Target"


def test_long_dashes_stand_for_nil_in_a_table(tmp_path):
    rows = [["Depot", "2023", "2024"], ["North", "—", "–12"], ["South", "7", "–"]]

    assert page_of(tmp_path, grid(rows, [72, 300, 370])).splitlines()[2:] == [
        "| North | — | –12 |",
        "| South | 7 | – |",
    ]


def test_dotted_leaders_part_a_label_from_its_figure(tmp_path):
    page = page_of(tmp_path, text("Rent" + "." * 40 + "450", "Heat" + " ." * 20 + " .75"))

    assert page.splitlines()[2:] == ["| Rent | 450 |", "| Heat | .75 |"]


def test_text_that_is_cropped_away_or_off_the_page_is_left_out(tmp_path):
    def crop(canvas):
        frame = canvas.beginPath()
        frame.rect(60, 600, 300, 100)
        canvas.clipPath(frame, stroke=0)

    page = page_of(tmp_path, text("Off", y=-50), crop, text("Shown"), text("Cropped", y=300))

    assert page == "Shown"


def test_a_shadow_does_not_repeat_its_text(tmp_path):
    lines = [f"Locker {number} is free." for number in range(9)]

    page = page_of(tmp_path, text(*lines), text(*lines, x=72.6, y=659.4))

    assert [page.count(line) for line in lines] == [1] * 9


def test_an_accent_drawn_over_a_letter_joins_it(tmp_path):
    page = page_of(tmp_path, text("Caf´"), text("e Central", x=89.1))

    assert page == "Café Central"


def test_two_overlapping_italic_letters_are_both_read(tmp_path):
    def draw(canvas):
        canvas.setFont("Times-Italic", 12)
        for at, letter in enumerate("Staff Officer"):
            canvas.drawString(72 + canvas.stringWidth("Staff Officer"[:at]), 600, letter)

    assert page_of(tmp_path, draw) == "Staff Officer"


def test_japanese_set_in_columns_is_read_downward_from_the_right(tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
    columns = ["倉庫は毎週水曜日に棚卸しを行い", "ます。鍵は受付にあります。"]

    def draw(canvas):
        canvas.setFont("HeiseiMin-W3", 12)
        for column, line in enumerate(columns):
            for row, letter in enumerate(line):
                canvas.drawString(400 - 18 * column, 700 - 12 * row, letter)

    assert page_of(tmp_path, draw) == "".join(columns)


def test_a_field_is_read_beside_its_label_on_a_page_of_any_size(tmp_path):
    def fill(canvas):
        canvas.acroForm.textfield(name="tenant", value="Ada Lovelace", x=700, y=495, height=18)

    page = page_of(tmp_path, text("Tenant", x=660, y=500), fill, pagesize=landscape(A4))

    assert page == "Tenant Ada Lovelace"


def test_a_cropped_page_is_read_as_it_is_shown(tmp_path):
    document = pdfium.PdfDocument(pdf(tmp_path, together(text("Kept"), text("Trimmed", y=100))))
    page = document[0]
    page.set_cropbox(50, 400, 400, 750)
    document.save(tmp_path / "cropped")

    assert read_pdf(tmp_path / "cropped", ocr=False).pages == ["Kept"]


def test_a_figure_keeps_its_place_in_a_leftward_line(tmp_path):
    pdfmetrics.registerFont(TTFont("ManyScripts", many_script_font().path))

    def draw(canvas):
        canvas.setFont("ManyScripts", 11)
        canvas.drawString(72, 500, "החוזה נחתם בשנת 4202 בתל אביב"[::-1])

    page = page_of(tmp_path, text(*LEFT), draw)

    assert page.split("\n\n")[-1] == "החוזה נחתם בשנת 2024 בתל אביב"


def test_check_boxes_show_their_state(tmp_path):
    def boxes(canvas):
        canvas.acroForm.checkbox(name="pets", checked=True, x=72, y=498, size=11)
        canvas.acroForm.checkbox(name="smoking", checked=False, x=72, y=458, size=11)

    page = page_of(tmp_path, text("Pets", x=90, y=500), text("Smoking", x=90, y=460), boxes)

    assert page.split("\n\n") == ["☒ Pets", "☐ Smoking"]


def test_a_dash_opens_a_list_item_but_not_in_the_middle_of_a_sentence(tmp_path):
    lines = [
        "The pumps that serve the upper town are inspected each spring by two engineers",
        "– both from the northern depot – who check:",
    ]

    page = page_of(tmp_path, text(*lines, "– the casing", "– the bearings"))

    assert page.split("\n\n") == [" ".join(lines), "- the casing\n- the bearings"]
