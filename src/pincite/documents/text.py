"""A document's Markdown and where its pages begin."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Self

from pincite.documents.passage import PageStart
from pincite.errors import InvalidInput

_PAGE_GAP = "\n\n"


@dataclass(frozen=True)
class Text:
    markdown: str
    page_starts: list[int]  # empty if the format has no pages
    page_labels: list[str] | None = None

    @classmethod
    def join(cls, pages: list[str], paged: bool, labels: list[str] | None = None) -> Self:
        starts = [0]
        for page in pages[:-1]:
            starts.append(starts[-1] + len(page) + len(_PAGE_GAP))
        return cls(_PAGE_GAP.join(pages), starts if paged else [], labels)

    def page(self, number: int) -> str:
        last = number == len(self.page_starts)
        end = None if last else self.page_starts[number] - len(_PAGE_GAP)
        return self.markdown[self.page_starts[number - 1] : end]

    def page_range(self, first: int | None, last: int | None) -> str:
        """Pages `first` to `last`, both included. A range may run past the end."""
        if first is None and last is None:
            return self.markdown
        count = len(self.page_starts)
        if not count:
            raise InvalidInput("This document's format has no pages. Leave the page range out.")
        first = first or 1
        if first > count:
            raise InvalidInput(f"There is no page {first}: the document has {count}.")
        if last is not None and last < first:
            raise InvalidInput(f"The last page, {last}, lies before the first, {first}.")
        return _PAGE_GAP.join(map(self.page, range(first, min(last or count, count) + 1)))

    def pages_of(self, start: int, end: int) -> list[PageStart]:
        """The pages that markdown[start:end] stands on, with offsets counted from `start`."""
        if not self.page_starts:
            return []
        first = bisect_right(self.page_starts, start)
        last = bisect_right(self.page_starts, end - 1)
        return [
            PageStart(max(0, self.page_starts[number - 1] - start), number, self._label(number))
            for number in range(first, last + 1)
            if number in (first, last) or self.page(number).strip()
        ]

    def _label(self, number: int) -> str:
        label = self.page_labels[number - 1] if self.page_labels else ""
        return "" if label == str(number) else label


def page_labels(pages: list[PageStart]) -> list[str] | None:
    """The printed numbers of these pages, or None if they are just their positions."""
    if not any(page.label for page in pages):
        return None
    return [page.label or str(page.number) for page in pages]
