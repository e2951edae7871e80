"""The names of people in one call: from its records, from what introduces them, and by a model."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from textwrap import wrap

from scoring.privacy.digits import NUMBER_WORDS
from scoring.privacy.name_model import LONGEST_TEXT, is_uncased, name_model
from scoring.privacy.spans import Span
from scoring.speech.words import folded, word_set
from scoring.typed_values import DAY_NAMES, MONTH_NAMES

NAME = "NAME"
MISHEARD = 0.82
"""How alike a capitalised word must be to a known name to be masked as another one."""

_LETTERS = r"[^\W\d_]+"
_PART = rf"(?:(?i:[od])['’])?{_LETTERS}"
_UP_TO_THREE = rf"{_PART}(?:[ -]{_PART}){{0,2}}"
_WORD = re.compile(_LETTERS)
NO_NAMES = word_set(
    "mr mrs ms miss dr doctor sir madam jr sr and the of id ok okay yes no yeah yep sure hi hello "
    "hey thanks thank sorry please um uh oh well so it its is my that this name last first unknown "
    "none null customer caller guest user agent spelled spelt just not on under"
)
_INTRODUCED = re.compile(
    rf"\b(?:(?:my|first|last|full|sur) ?name(?: is|['’]s|:)|me llamo|mi nombre es|je m['’]appelle"
    rf"|mein name ist|ich heiße|meu nome é|mi chiamo|mrs?\.?|ms\.)[ *]+({_UP_TO_THREE})\b",
    re.I,
)
_ASKS_NAME = re.compile(
    r"\b(?:your|the) (?:\w+ ){0,4}(?:sur)?name\b|\bspeaking (?:with|to)\b", re.I
)
_ANSWER = re.compile(
    r"^(?:(?:\w+,|yes\.|sure\.|ok(?:ay)?\.) )?"
    rf"(?:(?:it|that)['’]?s |it is |i['’]m )?({_UP_TO_THREE})(?:[.,!]|$)",
    re.I,
)
_HANDLE = re.compile(r"\b([a-z]{2,})_([a-z]{2,})_\d+\b")
_LETTER = r"[^\W\d_](?![\w'’])(?:,? (?:as in|for) \w+)?"
_SPELLED = re.compile(rf"(?<![\w'’])(?:{_LETTER}[-,. ]{{1,3}}){{1,30}}{_LETTER}")
_SENTENCES = re.compile(r"(?<!\b[MD][rs]\.)(?<!Mrs\.)(?<=[.?!])\s+|\n+")
_DAY, _MONTH = (f"(?:{'|'.join(names).title()})" for names in (DAY_NAMES, MONTH_NAMES))
_DATE = re.compile(
    rf"\b(?:{_DAY},? )?{_MONTH} \d\d?(?:st|nd|rd|th)?\b(?![ .-]\d)|\b(?:on|next) {_DAY}\b"
)
_BEGINS_CLAUSE = re.compile(r"(?:^|[.?!:\n])\W*$")


def introductions_in(text: str, asked: str) -> Iterator[tuple[str, bool]]:
    """Words that begin with a name, and whether the first is sure to be one."""
    yield from ((found[1], True) for found in _INTRODUCED.finditer(text))
    if _ASKS_NAME.search(asked) and (answer := _ANSWER.match(text)):
        yield answer[1], " " not in text.strip()


def spellings_in(text: str) -> Iterator[Span]:
    for found in _SPELLED.finditer(text):
        yield Span(*found.span(), NAME, folded(re.sub(r"(?:as in|for) \w+", "", found[0])))


class Names:
    """Each word of a name stands alone, so that `Ms Lee` is still seen to be `Jo Lee`."""

    def __init__(self) -> None:
        self._model = name_model()
        self._words: set[str] = set()

    def add(self, name: str) -> None:
        words = map(folded, _WORD.findall(name))
        self._words.update(word for word in words if len(word) > 1 and word not in NO_NAMES)

    def add_handles(self, text: str) -> None:
        """A user id such as `sofia_kim_7287` may be the only place that gives the name."""
        for first, last in _HANDLE.findall(text):
            if not (self._model.is_everyday(first) and self._model.is_everyday(last)):
                self.add(f"{first} {last}")

    def hear(self, text: str, asked: str = "") -> None:
        """`asked` is the turn that this one answers."""
        self.add_handles(text)
        for words, is_sure in introductions_in(text, asked):
            self._add_leading(words, is_sure=is_sure)
        for sentence in _SENTENCES.split(text):
            for part in wrap(sentence, LONGEST_TEXT) if self._may_name_someone(sentence) else ():
                for start, end in self._model.names_in(part):
                    # The model sometimes takes words like `IAH` and `standby` for names.
                    if _is_capitalised(part[start:end]) or is_uncased(part):
                        self.add(part[start:end])

    def spans_in(self, text: str) -> Iterator[Span]:
        words = [(found, folded(found[0])) for found in _WORD.finditer(text)]
        for at, (found, word) in enumerate(words):
            around = words[max(0, at - 1) : at] + words[at + 1 : at + 2]
            if found[0].isupper() and re.match(r"\d", text[found.end() : found.end() + 1]):
                continue
            if word in self._words:
                beside = (one for one, other in around if other in self._words)
                is_joined = any(_are_adjacent(found, one) for one in beside)
                if is_joined or self._is_used_as_a_name(found, text):
                    yield Span(*found.span(), NAME, word)
            elif found[0].istitle() and len(word) > 3 and self._is_misheard(word):
                yield Span(*found.span(), NAME, word)

    def spelled_in(self, text: str, asked: str, codes: str) -> Iterator[Span]:
        """Letters that are part of one of the call's `codes` spell no name."""
        is_about_names = re.search(r"name\b|\bspel", f"{asked} {text}", re.I)
        for span in spellings_in(text):
            word = span.value
            beside = (*text[: span.start].split()[-1:], *text[span.end :].split()[:1])
            is_code = word in codes or any(
                one.isdigit() or one in NUMBER_WORDS for one in map(folded, beside)
            )
            is_known = word in self._words or any(
                word[:cut] in self._words and word[cut:] in self._words for cut in range(len(word))
            )
            if is_known or (is_about_names and len(word) > 2 and not is_code):
                yield span

    def _add_leading(self, words: str, *, is_sure: bool) -> None:
        for at, word in enumerate(_WORD.findall(words)):
            if word.isupper() and not words.isupper():
                return
            is_plain = word.islower() and self._model.is_everyday(word) and (at or not is_sure)
            if is_plain or word.lower() in NO_NAMES or word.lower() in NUMBER_WORDS:
                return
            self.add(word)

    def _may_name_someone(self, sentence: str) -> bool:
        """Most sentences cannot, and the model is slow."""
        words = _WORD.findall(_DATE.sub("", sentence))
        if not is_uncased(sentence):
            later = (word for word in words[1:] if _is_capitalised(word))
            if any(folded(word) not in self._words for word in later):
                return True
            words = words[:1]
        return any(not self._model.is_everyday(word) for word in words)

    def _is_used_as_a_name(self, found: re.Match[str], text: str) -> bool:
        """As `Will` is not in "Will that do?", nor `May` in "May 20"."""
        if not self._model.is_everyday(found[0]) or found[0] == text.strip(" .!"):
            return True
        before, after = text[max(0, found.start() - 20) : found.start()], text[found.end() :][:2]
        if re.search(
            r"(?:name(?: is|['’]s)|this is|i['’]m|mrs?\.?|ms\.?|thanks?(?: you)?,?) $", before, re.I
        ):
            return True
        is_date = re.match(r" \d", after) and found[0] in ("April", "May", "June", "August")
        is_first_word = _BEGINS_CLAUSE.search(before) and re.match(r" \w", after)
        return found[0][0].isupper() and not (is_date or is_first_word)

    def _is_misheard(self, word: str) -> bool:
        is_rare = not self._model.is_everyday(word)
        return is_rare and bool(get_close_matches(word, self._words, 1, MISHEARD))


def _is_capitalised(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _are_adjacent(one: re.Match[str], other: re.Match[str]) -> bool:
    return 1 in (one.start() - other.end(), other.start() - one.end())
