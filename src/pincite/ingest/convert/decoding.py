"""Bytes to text."""

import re

import chardet

# Those of today's programs, and what Excel writes as "CSV (Macintosh)" and "CSV (MS-DOS)".
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le big5hkscs cp932 "
    "cp949 euc_jis_2004 euc_kr gb18030 iso2022_jp_2 iso2022_jp_2004 iso2022_jp_ext shift_jis_2004 "
    "cp874 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 koi8-r koi8-u tis-620 "
    "mac_roman cp850"
)
_SEPARATORS_TO_SPACES = bytes.maketrans(b",;\t\r\n", b"     ")
_SIGN_BY_FIGURE = re.compile(
    rb"[\xa3\xa5\xb1\xb5](?<![\x80-\xffA-Za-z].)(?:(?=[0-9 )])|(?<=[0-9 ]\xb5)(?=[gmsAFL]\b))",
    re.DOTALL,
)


def decode(data: bytes) -> str | None:
    """The text of `data` with "\\n" line ends, or None if it is not text."""
    encoding = chardet.detect(
        _as_prose(data),
        include_encodings=_ENCODINGS.split(),
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if encoding is None:
        return None
    return unix_line_ends(data.decode(encoding, errors="replace").removeprefix("\ufeff"))


def _as_prose(data: bytes) -> bytes:
    """The detector's models know prose: separators, and £ ¥ ± µ by a figure, mislead them."""
    if data.isascii():
        return data  # Japanese mail spells its letters with these bytes
    return _SIGN_BY_FIGURE.sub(b" ", data.translate(_SEPARATORS_TO_SPACES))


def unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
