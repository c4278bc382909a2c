"""Turns text into keyword terms, the same way for passages and for queries."""

import unicodedata
from collections.abc import Collection, Iterator
from functools import cache, lru_cache

import regex
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

VERSION = 1  # raise it when the terms change, and each index is rebuilt

_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip
_WITHOUT_STOP_LIST = {"ar", "el", "ro", "ta", "tr"}
# Richly inflected, and without a stemmer: a word's first letters stand in for its stem.
_TRUNCATED = {"bg", "cs", "et", "hr", "lt", "lv", "pl", "sk", "sl", "uk"}
_TRUNCATED_LENGTH = 6
_MORE_ENGLISH_STOP_WORDS = (
    "about also am been being could did do does from had has have having he her him his how i its "
    "me my our s she should so than them those us we were what when where which who whom whose "
    "why would you your"
)
_MAX_TERM = 64

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"  # of a script that spaces its words
_TOKEN = regex.compile(rf"[{_UNSPACED}]+|{LETTER}+(?:[-_./,&]{LETTER}+)*", regex.V1)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_SYLLABLE = regex.compile(r"\P{M}\p{M}*")
_IS_WORD_ALONE = regex.compile(r"[\p{Han}\p{Hangul}]")
_PART = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")
_NUMBER = regex.compile(r"\d[\d.,]*")
_UNIT = r" ?(?:[€$£%]|(?:\p{Ll}{3,}s|(?i:euro?|usd|gbp|chf|dollar|k[gmw]|[cm]?m|g|rpm))\b)"
_YEAR = regex.compile(rf"(?<![\d$€£]|\d[.,])(?:1[5-9]|20)\d\d(?![\ds]|[.,]\d|{_UNIT})")
_CODE = regex.compile(r"(?!FY)(?:(?=.*\d{3})[A-Z][A-Z\d-]*|[A-Z]{1,3}-\d\d[A-Z]?)")
_THOUSANDS = regex.compile(r"[.,](?=\d{3}(?!\d))")
# Soft hyphens, joiners and Arabic and Hebrew vowel marks split words that readers see as one.
_INVISIBLE = regex.compile("[\u00ad\u200c\u200d\u0591-\u05bd\u064b-\u0652\u0640]")
_RAISED = regex.compile("(?<=[0-9]|[a-z]{3})[⁰¹²³⁴-⁹]+")  # a footnote's mark or a power, not m²
_HYPHEN = regex.compile("[\u2010\u2011]")


def index_terms(text: str, language: str) -> list[str]:
    return [term for token in _tokens(text) for term in _terms(token, language)]


def query_terms(query: str, language: str, text_languages: Collection[str]) -> list[str]:
    """Each word in the form that it has in each language of the texts searched."""
    tokens = [token for token in _tokens(query) if not is_stop_word(token, language)]
    return list(
        dict.fromkeys(
            term for token in tokens for of in text_languages for term in _terms(token, of)
        )
    )


def identifiers(query: str) -> list[str]:
    """The terms of its years and codes, for which no near match will do."""
    codes = [token for token in _tokens(query) if _CODE.fullmatch(token)]
    rest = regex.sub("|".join(codes), " ", _HYPHEN.sub("-", query)) if codes else query
    return [*sorted(years(rest)), *(_word_terms(code, "")[0] for code in codes)]


def years(text: str) -> set[str]:
    return set(_YEAR.findall(text))


def is_stop_word(word: str, language: str) -> bool:
    return not _terms(word, language)


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        text = _RAISED.sub(r" \g<0>", _INVISIBLE.sub("", text))
        text = _HYPHEN.sub("-", unicodedata.normalize("NFKC", text))
    return _TOKEN.findall(text)


def _terms(token: str, language: str) -> tuple[str, ...]:
    if not token.isascii() and _IS_UNSPACED.match(token):
        return tuple(_syllable_pairs(token))
    return _word_terms(token[: 4 * _MAX_TERM], language)


@lru_cache(maxsize=2**15)
def _word_terms(token: str, language: str) -> tuple[str, ...]:
    if _NUMBER.fullmatch(token):
        return (_THOUSANDS.sub("", token).replace(",", ".")[:_MAX_TERM],)
    parts = _PART.findall(token)
    if len(parts) > 1:  # a code or a compound is found whole and by its parts
        whole = "".join(parts).casefold()[:_MAX_TERM]
        return (whole, *(term for part in parts for term in _word_terms(part, language)))
    word = token.replace("İ", "i").lower()[:_MAX_TERM]
    is_acronym = len(token) > 1 and token.isupper()  # IT, US, WHO
    if language in _TRUNCATED:
        word = word[:_TRUNCATED_LENGTH]
    return tuple(_analyzer(language, not is_acronym).analyze(word))


def _syllable_pairs(run: str) -> Iterator[str]:
    syllables = _SYLLABLE.findall(run)
    for index, syllable in enumerate(syllables):
        if len(syllables) == 1 or _IS_WORD_ALONE.match(syllable):
            yield syllable
        if index:
            yield syllables[index - 1] + syllable


@cache
def _analyzer(language: str, drop_stop_words: bool) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.raw())
    if name := _STEMMERS.get(language):
        if drop_stop_words and language not in _WITHOUT_STOP_LIST:
            builder = builder.filter(Filter.stopword(name))
        if drop_stop_words and language == "en":
            builder = builder.filter(Filter.custom_stopword(_MORE_ENGLISH_STOP_WORDS.split()))
        builder = builder.filter(Filter.stemmer(name))
    return builder.filter(Filter.ascii_fold()).build()
