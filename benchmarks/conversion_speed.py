"""Measures how fast conversion is, and how its time and memory grow.

    python benchmarks/conversion_speed.py compare FOLDER MARKITDOWN_PYTHON
    python benchmarks/conversion_speed.py scale

Each measurement runs in a fresh process, on Linux or macOS. `compare` first converts one file
untimed, so that neither side is charged for its imports; `scale` includes them.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import openpyxl
from reportlab.pdfgen.canvas import Canvas

from pincite.errors import PinciteError
from pincite.ingest.convert.formats import convert
from pincite.ingest.convert.model import NeedsOcr, Source

PINCITE = """
from pincite.ingest.convert.formats import Source, convert
def read(path): return "".join(convert(Source(path, path.name, ocr=False)).pages)
"""
MARKITDOWN = """
from markitdown import MarkItDown
converter = MarkItDown()
def read(path): return converter.convert(path).text_content
"""
MEASURE = """
import json, os, pathlib, re, resource, sys, time
def cpu(): return sum(os.times()[2:4]) + time.process_time()
paths = [pathlib.Path(name) for name in sys.argv[2:]]
if sys.argv[1] == "warm": read(min(paths, key=os.path.getsize))
cpu_before, wall_before = cpu(), time.perf_counter()
characters = sum(len(read(path)) for path in paths)
seconds = [cpu() - cpu_before, time.perf_counter() - wall_before]
if sys.platform == "linux":  # its getrusage counts the parent's peak too
    peak = int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
else:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(json.dumps([*seconds, peak / 1024, characters]))
"""
WORDS = ["valve", "harbour", "notice", "deposit", "tide", "supplier", "the", "of", "is", "within"]


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float
    characters: int


def measure(python: str, reader: str, paths: list[Path], *, warm: bool) -> Cost:
    command = [python, "-c", reader + MEASURE, "warm" if warm else "cold", *map(str, paths)]
    return Cost(*json.loads(subprocess.check_output(command, text=True).splitlines()[-1]))


def text_pdfs(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each PDF that opens and needs no OCR, with its number of pages."""
    for path in sorted(folder.glob("*.pdf")):
        try:
            yield path, len(convert(Source(path, path.name, ocr=False)).pages)
        except (NeedsOcr, PinciteError) as reason:
            print(f"Left out {path.name}: {type(reason).__name__}", file=sys.stderr)


def compare(folder: Path, markitdown_python: str) -> None:
    files = dict(text_pdfs(folder))
    if not files:
        sys.exit(f"{folder} holds no text PDFs.")
    pages = sum(files.values())
    ours = measure(sys.executable, PINCITE, list(files), warm=True)
    theirs = measure(markitdown_python, MARKITDOWN, list(files), warm=True)
    print(f"{len(files):,} files, {pages:,} pages\n")
    print("| Converter | CPU seconds | Pages per CPU-second | Peak MB |\n|---|---|---|---|")
    for name, cost in [("Pincite", ours), ("markitdown", theirs)]:
        rate = pages / cost.cpu_seconds
        print(f"| {name} | {cost.cpu_seconds:.2f} | {rate:.1f} | {cost.peak_mb:.0f} |")
    print(f"\nRatio: {theirs.cpu_seconds / ours.cpu_seconds:.1f}")


def write_pdf(path: Path, pages: int) -> None:
    chance, canvas = random.Random(0), Canvas(str(path))
    for number in range(1, pages + 1):
        canvas.setFont("Helvetica-Bold", 16)
        canvas.drawString(72, 780, f"Section {number}")
        canvas.setFont("Helvetica", 10)
        for line in range(45):
            canvas.drawString(72, 750 - 14 * line, " ".join(chance.choices(WORDS, k=14)) + ".")
        canvas.showPage()
    canvas.save()


def sheet_rows(count: int) -> Iterator[list[object]]:
    chance = random.Random(0)
    yield ["Valve", "Supplier", "Checked", "Note", *(f"Reading {n}" for n in range(1, 7))]
    for number in range(count):
        yield [
            f"KV-{number}",
            f"Supplier {chance.randrange(500)}",
            date(2020, 1, 1) + timedelta(days=chance.randrange(2000)),
            " ".join(chance.choices(WORDS, k=4)),
            *(round(chance.uniform(0, 1000), 2) for _ in range(6)),
        ]


def write_xlsx(path: Path, rows: int) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet("Valves")
    for row in sheet_rows(rows):
        sheet.append(row)
    workbook.save(path)


def write_csv(path: Path, rows: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(sheet_rows(rows))


def scale(pages: list[int], rows: list[int]) -> None:
    kinds: list[tuple[str, str, Callable[[Path, int], None], list[int]]] = [
        ("PDF", "pages", write_pdf, pages),
        ("XLSX", "rows", write_xlsx, rows),
        ("CSV", "rows", write_csv, rows),
    ]
    print("| File | MB | MB of text | CPU seconds | Wall seconds | Peak MB |\n" + "|---" * 6 + "|")
    with TemporaryDirectory() as folder:
        for kind, unit, write, sizes in kinds:
            for size in sizes:
                path = Path(folder, f"sample.{kind.lower()}")
                write(path, size)
                cost = measure(sys.executable, PINCITE, [path], warm=False)
                print(
                    f"| {kind}, {size:,} {unit} | {path.stat().st_size / 2**20:.1f} "
                    f"| {cost.characters / 2**20:.1f} | {cost.cpu_seconds:.1f} "
                    f"| {cost.wall_seconds:.1f} | {cost.peak_mb:.0f} |",
                    flush=True,
                )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    comparing = commands.add_parser("compare", help="pages per CPU-second, beside markitdown")
    comparing.add_argument("folder", type=Path, help="a folder of text PDFs")
    comparing.add_argument("markitdown_python", help="a Python that has markitdown[pdf] installed")
    scaling = commands.add_parser("scale", help="time and peak memory on generated files")
    scaling.add_argument("--pages", type=int, nargs="*", default=[200, 1000, 5000])
    scaling.add_argument("--rows", type=int, nargs="*", default=[8000, 40_000, 200_000])
    arguments = parser.parse_args()
    if arguments.command == "compare":
        compare(arguments.folder, arguments.markitdown_python)
    else:
        scale(arguments.pages, arguments.rows)


if __name__ == "__main__":
    main()
