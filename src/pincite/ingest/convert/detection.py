"""Telling a file's format from its content."""

import json
import re
from pathlib import PurePath

_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image",
    b"\xff\xd8\xff": "image",
    b"II*\x00": "image",
    b"MM\x00*": "image",
    b"II+\x00": "image",
    b"MM\x00+": "image",
    b"PK\x03\x04": "zip",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "ole",
}
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s*(%|\d+ \d+ obj)")
_TEXT_SUFFIXES = {
    ".csv": "csv", ".tsv": "csv", ".tab": "csv", ".md": "markdown", ".markdown": "markdown",
    ".mdx": "markdown", ".html": "html", ".htm": "html", ".xhtml": "html", ".xml": "xml",
    ".json": "json", ".jsonl": "json", ".ndjson": "json", ".eml": "eml", ".txt": "text",
}  # fmt: skip
_PROLOG = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->)\s*+)*+"
_HTML = re.compile(_PROLOG + r"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_HTML_FRAGMENT = re.compile(r"<(div|p|table|h[1-6]|meta|ul|br|span)[\s>/]", re.IGNORECASE)
_XML = re.compile(r"\s*(<\?xml\s|<([\w:.-]+)[\s>].*</\2>\s*\Z)", re.DOTALL)
_MAIL_HEAD = re.compile(r"(From \S.*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++\n")
_MAIL_FIELD = re.compile(r"^(mime-version|message-id|received):", re.IGNORECASE | re.MULTILINE)
HEAD_BYTES = 1024


def suffix_of(filename: str) -> str:
    return PurePath(filename).suffix.lower()


def signature_kind(head: bytes) -> str | None:
    """ "pdf", "image", "rtf", or the container "zip" or "ole"."""
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            return kind
    opening = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    if opening.startswith(rb"{\rtf"):
        return "rtf"
    # Readers accept a PDF whose header follows some junk.
    return "pdf" if opening.startswith(b"%PDF-") or _PDF_HEADER.search(head) else None


def text_kind(text: str, filename: str) -> str:
    """The name settles only what the text leaves open."""
    named = _TEXT_SUFFIXES.get(suffix_of(filename))
    if _HTML.match(text):
        return "html"
    if (head := _MAIL_HEAD.match(text)) and _MAIL_FIELD.search(head[0]):
        return "eml"
    if named in ("markdown", "html"):
        return named
    if text.lstrip().startswith("<") and not text.lstrip().startswith("<?xml") and named != "xml":
        if _HTML_FRAGMENT.search(text[:HEAD_BYTES]):
            return "html"
    if _XML.match(text):
        return "xml"
    if named != "json" and _opens_with_json(text):
        return "json"
    return named or "text"


def _opens_with_json(text: str) -> bool:
    text = text.strip()
    if not text.startswith(("{", "[")) or not text.endswith(("}", "]")):
        return False
    try:
        _, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        return False
    return text[end:].lstrip()[:1] in ("", "{", "[")
