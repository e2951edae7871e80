"""One spelling for each word, whatever the case, punctuation or contraction."""

import re
import unicodedata

_WORD = re.compile(r"[^\W\d_][^\W_]*(?:'[^\W_]+)*|\d+(?:[.:]\d+|,\d{3}(?!\d))*[^\W_]*|[$€£₹%]")
_COMMA_IN_A_NUMBER = re.compile(r",\d")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,:])(?<!-\d\d-)(\d{1,3}(?:\.\d{3})+|\d+),(\d\d?)(?![.,:]?\d)")
_NEGATED = "do does did is are was were has have had could would should"
_CONTRACTIONS = {
    **{f"{verb}n't": f"{verb} not" for verb in _NEGATED.split()},
    **{f"{who}'s": f"{who} is" for who in ("it", "that", "there", "what", "he", "she", "here")},
    **{f"{who}'s": f"{who} is" for who in ("where", "who", "how", "when", "everything")},
    **{f"{who}'ve": f"{who} have" for who in ("i", "you", "we", "they")},
    **{f"{who}'re": f"{who} are" for who in ("you", "we", "they")},
    **{f"{who}'d": f"{who} would" for who in ("i", "you", "we", "they", "that", "he", "she")},
    **{f"{who}'ll": f"{who} will" for who in ("i", "you", "we", "they", "it", "that", "he", "she")},
    "i'm": "i am",
    "let's": "let us",
    "can't": "can not",
    "won't": "will not",
    "ain't": "is not",
}
# Recognisers often drop the apostrophe; these would then be other words.
_AMBIGUOUS = frozenset({"were", "well", "ill", "id", "wed", "hell", "shell", "shed", "lets"})
_SPELLINGS = {
    word: tuple(full.split())
    for word, full in {
        **{short.replace("'", ""): full for short, full in _CONTRACTIONS.items()},
        **_CONTRACTIONS,
        "cannot": "can not",
        "wanna": "want to",
        "gonna": "going to",
        "gotta": "got to",
        "gimme": "give me",
        "lemme": "let me",
        "canceled": "cancelled",
        "canceling": "cancelling",
        "ok": "okay",
        "o'clock": "oclock",
        **dict.fromkeys(("um", "umm", "uh", "uhh", "er", "erm", "hmm"), ""),
    }.items()
    if word not in _AMBIGUOUS
}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def positions(words: str, start: int = 0) -> dict[str, int]:
    return {word: position for position, word in enumerate(words.split(), start)}


def unaccented(text: str) -> str:
    """Without case or accents, which recognisers place as they please."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    if letters.isascii():
        return letters
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] != "M")


def folded(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unaccented(text)))


def with_decimal_points(text: str) -> str:
    """`1.250,50` as `1250.50`."""
    if not _COMMA_IN_A_NUMBER.search(text):  # Far quicker to rule out.
        return text
    return _DECIMAL_COMMA.sub(lambda found: f"{found[1].replace('.', '')}.{found[2]}", text)


def words_of(text: str) -> list[str]:
    """`You're BOOKED, um, okay?` gives `you are booked okay`."""
    text = with_decimal_points(text.lower()).replace("’", "'").replace("‘", "'")
    found: list[str] = _WORD.findall(text)
    if "'" not in text and _SPELLINGS.keys().isdisjoint(found):
        return found
    words: list[str] = []
    for word in found:
        if word in _SPELLINGS:
            words += _SPELLINGS[word]
        elif word[-2:] == "'s":
            words += (word[:-2], "is")
        else:
            words.append(word)
    return words
