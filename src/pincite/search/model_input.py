"""What the models are given to read."""

import re
from pathlib import PurePosixPath

from pincite.documents.passage import Kind, Passage, Unit, cells, plain
from pincite.search.analysis import is_stop_word

_NUMBERS = re.compile(r"(?<!\S)[\W\d_]+(?!\S)")
_TITLE_LENGTH = 100
_CONTEXT_LENGTH = 240


def document_name(title: str | None, filename: str) -> str:
    """The title and the file's name: either may be the one that names the subject."""
    stem = " ".join(re.split(r"[\s_]+", PurePosixPath(filename).stem))
    if not title or stem.casefold() in title.casefold():
        return (title or stem)[:_TITLE_LENGTH]
    return f"{stem[:_TITLE_LENGTH]}, {title[:_TITLE_LENGTH]}"


def for_embedder(passage: Passage) -> str:
    """Fewer tokens are faster, and keywords already cover figures and exact wording."""
    heading = passage.heading.rsplit("\n", 1)[-1]
    text = plain(passage.text)
    if heading not in text:
        text = f"{heading}. {text}"
    if passage.header:
        text = f"{passage.context()[-_CONTEXT_LENGTH:]} {text}"
    words = _NUMBERS.sub("", text).split()
    if passage.header or passage.language == "en":
        words = [w for w in dict.fromkeys(words) if not is_stop_word(w, passage.language)]
    return " ".join(words) or text


def for_reranker(name: str, passage: Passage) -> str:
    return _under(name, passage.context(), plain(passage.text))


def unit_for_reranker(name: str, passage: Passage, unit: Unit) -> str:
    text = passage.text[unit.start : unit.end]
    heading = passage.heading.rsplit("\n", 1)[-1]
    if unit.kind != Kind.ROW:
        return _under(name, heading, plain(text))
    caption = plain(passage.caption) or heading
    names, values = cells(passage.header.rsplit("\n", 1)[-1]), cells(text)
    if len(names) != len(values):
        return _under(name, f"{caption} {plain(passage.header)}", plain(text))
    pairs = (
        f"{plain(n)}: {plain(v)}".lstrip(": ") for n, v in zip(names, values, strict=True) if v
    )
    return _under(name, caption, ", ".join(pairs))


def _under(name: str, context: str, text: str) -> str:
    context = context.strip()[-_CONTEXT_LENGTH:]
    return f"{name}. {context}: {text}" if context and context not in name else f"{name}: {text}"
