"""Text as search compares it: without accents, and with plain punctuation.

Transcripts and queries both pass through `fold`. A change to it needs a migration that indexes the
stored calls again.
"""

import re
import unicodedata
from functools import cache, lru_cache

ACCENTS = "[\u0300-\u036f]"
"""Other combining marks, such as the vowels of Hindi, are part of a word's spelling."""

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_PLAIN = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u00b4\u2032", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\u2010\u2011", "-"),
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "\u0131": "i",
}
_ACCENTED_LETTERS = (*range(0xC0, 0x500), *range(0x1E00, 0x1F00))


def fold(text: str) -> str:
    if text.isascii():
        return text
    return _NOT_ASCII.sub(lambda found: _plain(found[0]), unicodedata.normalize("NFC", text))


def any_spelling(word: str) -> str:
    """A pattern, for Python or PostgreSQL, that finds a folded word however it is accented."""
    return "".join(f"[{letter}{_accented(letter)}]{ACCENTS}*" for letter in word.lower())


@lru_cache(maxsize=10_000)
def _plain(character: str) -> str:
    if plain := _PLAIN.get(character.lower()):
        return plain
    category = unicodedata.category(character)
    if category == "Cf":  # A soft hyphen or a joiner, which no reader sees.
        return ""
    if category[0] in "PSZC":
        return " "
    bare = re.sub(ACCENTS, "", unicodedata.normalize("NFKD", character).casefold())
    return unicodedata.normalize("NFC", bare)


@cache
def _letters() -> dict[str, str]:
    return {letter: _plain(letter) for letter in map(chr, _ACCENTED_LETTERS)}


@lru_cache(maxsize=1000)
def _accented(letter: str) -> str:
    return "".join(accented for accented, plain in _letters().items() if plain == letter)
