"""Bytes to text."""

import chardet


def decode(data: bytes) -> str | None:
    """The text of `data` with "\\n" line ends, or None if it is not text."""
    encoding = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        return None
    return unix_line_ends(data.decode(encoding, errors="replace").removeprefix("\ufeff"))


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
