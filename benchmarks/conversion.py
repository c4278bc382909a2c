"""Checks conversion against a folder of documents and its expect.jsonl.

    python benchmarks/conversion.py FOLDER

Each line of expect.jsonl names a `file` and may give:

    pages     the number of pages
    contains  phrases (`text`) that the Markdown must hold, on their `page` if one is given
    row       texts that must stand in separate cells of one table row, in this order
    order     phrases that must appear in this order
    refused   a word that the refusal of the file must hold
"""

import argparse
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pincite.errors import PinciteError
from pincite.ingest.convert.formats import convert
from pincite.ingest.convert.model import Source

LINK_TARGET_OR_TAG = re.compile(r"(?<=\])\([^)\s]*\)|</?[A-Za-z][^<>]*>")


def comparable(text: str) -> str:
    """Only the letters and digits, with case and compatibility forms folded."""
    text = unicodedata.normalize("NFKC", LINK_TARGET_OR_TAG.sub("", text)).casefold()
    return "".join(filter(str.isalnum, text))


def has_row(markdown: str, texts: list[str]) -> bool:
    for line in markdown.split("\n"):
        if line.startswith("|"):
            cells = map(comparable, re.split(r"(?<!\\)\|", line))
            if all(any(comparable(text) in cell for cell in cells) for text in texts):
                return True
    return False


def in_order(markdown: str, phrases: list[str]) -> bool:
    rest = comparable(markdown)
    for phrase in phrases:
        _, found, rest = rest.partition(comparable(phrase))
        if not found:
            return False
    return True


def faults(path: Path, expected: dict[str, Any]) -> Iterator[str]:
    try:
        pages = convert(Source(path, path.name)).pages
    except PinciteError as error:
        if "refused" not in expected or expected["refused"] not in str(error):
            yield f"refused: {error}"
        return
    if "refused" in expected:
        yield "not refused"
    if expected.get("pages", len(pages)) != len(pages):
        yield f"{len(pages)} pages instead of {expected['pages']}"
    markdown = "\n\n".join(pages)
    for phrase in expected.get("contains", []):
        number = phrase.get("page")
        text = "".join(pages[number - 1 : number]) if number else markdown
        if comparable(phrase["text"]) not in comparable(text):
            yield f"missing {phrase['text']!r}" + (f" on page {number}" if number else "")
    if "row" in expected and not has_row(markdown, expected["row"]):
        yield f"no row {expected['row']}"
    if not in_order(markdown, expected.get("order", [])):
        yield f"not in the order {expected['order']}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", metavar="REGEX", help="check only matching names")
    arguments = parser.parse_args()
    lines = (arguments.folder / "expect.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    cases = [case for case in cases if re.search(arguments.only, case["file"])]
    passed = 0
    for case in cases:
        found = list(faults(arguments.folder / case["file"], case))
        passed += not found
        print("FAIL" if found else "pass", case["file"], "; ".join(found), flush=True)
    print(f"{passed} of {len(cases)} files pass")


if __name__ == "__main__":
    main()
