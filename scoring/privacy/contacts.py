"""The phone numbers, email addresses and street addresses in one call."""

import re
from collections.abc import Iterator

from scoring.phones import is_possible, national_digits, same_number
from scoring.privacy import labels
from scoring.privacy.digits import NUMBER_WORDS, Run, runs_in
from scoring.privacy.secrets import is_quantity
from scoring.privacy.spans import Span
from scoring.speech.words import folded, word_set

PHONE, PHONE_PART, EMAIL, ADDRESS, STREET = "PHONE", "DIGITS", "EMAIL", "ADDRESS", "STREET"
SHORTEST_PHONE, LONGEST_PHONE = 7, 15

_NUMBER = rf"(?:\d+|(?i:{'|'.join(NUMBER_WORDS)}|hundred|thousand))\b"
_SIGNS = {
    " at ": "@",
    " arroba ": "@",
    " dot ": ".",
    " punto ": ".",
    " underscore ": "_",
    " dash ": "-",
}
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|\b(?:\w[ -]){0,30}\w{1,64}(?:(?:[.-]| dot | punto | underscore | dash )\w{1,64}){0,6}"
    rf"(?: {_NUMBER}){{0,6}},? (?:at|arroba) \w{{1,63}}"
    r"(?:(?: (?:dot|punto) \w{2,63}){1,3}|\.(?:com|net|org|edu|gov|co\.uk))\b",
    re.I,
)
ENDINGS = word_set(
    "street st avenue ave road rd lane ln drive dr court ct boulevard blvd way place pl circle cir "
    "trail trl parkway pkwy terrace cove crescent close highway hwy square loop alley plaza row "
    "gardens grove mews"
)
_PLAIN_ENDINGS = (
    "street|avenue|road|lane|drive|boulevard|parkway|terrace|crescent|court|circle|trail"
)
_NO_STREETS = word_set(
    "a an the my your our this that to of on in at for and or is minute minutes hour hours mile "
    "miles down up across hard test flash"
)
_STREET_WORDS = "calle|avenida|rue|rua|viale|piazza"
_SUFFIXES = "stra(?:ß|ss)e|weg|platz|allee|straat|laan"
_HAS_STREET_WORD = re.compile(rf" (?:{'|'.join(ENDINGS)})\b|(?:{_STREET_WORDS}|{_SUFFIXES}) ")
_PROPER = r"(?:[A-ZÀ-Þ][\w'’-]*\.?|\d+(?:st|nd|rd|th))"
_HOUSE = rf"\b(?:\d{{1,6}}[A-Za-z]|{_NUMBER}(?:[ -]{_NUMBER}){{0,5}})"
_STREETS = tuple(
    map(
        re.compile,
        (
            rf"(?P<house>{_HOUSE}),? (?P<name>(?:{_PROPER} ){{1,4}})(?i:{'|'.join(ENDINGS)})\b",
            rf"(?P<house>{_HOUSE}) (?P<name>(?:[^\W\d]+ ){{1,2}})(?i:{_PLAIN_ENDINGS})\b",
            rf"(?P<house>)\b(?P<name>(?:{_PROPER} ){{1,2}})(?:{_PLAIN_ENDINGS.title()})\b",
            rf"(?:(?P<house>\b\d{{1,5}}),? )?\b(?i:{_STREET_WORDS}) "
            r"(?P<name>(?:(?:de|del|des|du|da|do|la|los|las) ){0,2}"
            rf"{_PROPER}(?: {_PROPER}){{0,2}})"
            r"(?:,? (?P<after>\d{1,5})\b)?",
            rf"\b(?P<name>[A-ZÄÖÜ][\w-]+(?: Straße|{_SUFFIXES}))"
            r" (?P<house>\d{1,4}[a-z]?)\b",
        ),
    )
)


def emails_in(text: str) -> Iterator[Span]:
    for found in _EMAIL.finditer(text) if re.search(r"@| (?:at|arroba) ", text, re.I) else ():
        value = found[0].lower()
        for said, written in _SIGNS.items():
            value = value.replace(said, written)
        mailbox, _, domain = value.partition("@")
        typed = (
            str(NUMBER_WORDS.get(word, word)) if len(word) > 1 else word
            for word in re.split("[ ,]", mailbox)
        )
        yield Span(*found.span(), EMAIL, f"{''.join(typed)}@{domain}")


class Streets:
    def __init__(self) -> None:
        self._names: set[str] = set()

    def add(self, address: str) -> None:
        """From a record, where it need not end in a word such as Street."""
        words = [word for word in address.split(",")[0].split() if not word.strip("#").isdigit()]
        if len(words) > 1 and folded(words[-1]) in ENDINGS:
            words.pop()
        if len(name := " ".join(words)) > 2 and name.lower() not in ("unknown", "none", "n/a"):
            self._names.add(name)

    def hear(self, text: str) -> None:
        self._names.update(found["name"].strip() for found in streets_in(text))

    def spans_in(self, text: str) -> Iterator[Span]:
        known = (
            found
            for name in sorted(self._names, key=lambda name: (-len(name), name))
            if name.lower() in text.lower()
            for found in re.finditer(
                rf"(?:(?P<house>{_HOUSE}),? )?\b(?P<name>(?i:{re.escape(name)}))\b"
                rf"(?P<ending> (?i:{'|'.join(ENDINGS)})\b)?",
                text,
            )
            # Alone, the `Main` of `Main Street` is a street only in "on Main".
            if found["house"] or found["ending"] or _is_a_place(found, text)
        )
        for found in (*streets_in(text), *known):
            house = found["house"] or found.groupdict().get("after") or ""
            value = house_number(house) + folded(found["name"])
            yield Span(*found.span(), ADDRESS if house else STREET, value)


def house_number(said: str) -> str:
    return "".join(run.digits for run in runs_in(said)) or folded(said)


def streets_in(text: str) -> Iterator[re.Match[str]]:
    # The shapes try every number word at every word, so most texts are ruled out first.
    for shape in _STREETS if _HAS_STREET_WORD.search(text.lower()) else ():
        for found in shape.finditer(text):
            if _NO_STREETS.isdisjoint(found["name"].lower().split()):
                yield found


def _is_a_place(found: re.Match[str], text: str) -> bool:
    follows_on = text[: found.start()].endswith((" on ", " at ", " off "))
    return found[0] == text or (found[0][0].isupper() and (follows_on or " " in found[0]))


class Phones:
    def __init__(self, country: str | None = None) -> None:
        self._country = country or "US"
        self._known: list[str] = []
        self.references: set[str] = set()
        """Digits that the call's records give as something else, such as an order's id."""

    def add(self, number: str) -> str:
        """Return the spelling that stands for all of this number's."""
        digits = national_digits(number, self._country)
        for known in self._known:
            other = national_digits(known, self._country)
            # With no area code, it is the number that ends so.
            is_local = min(len(digits), len(other)) < 9 and (
                other.endswith(digits) or digits.endswith(other)
            )
            is_bare = "+" not in number + known or ("+" in number) != ("+" in known)
            if (
                is_local
                or same_number(number, known, self._country)
                or (is_bare and digits == other)
            ):
                return known
        self._known.append(number)
        return number

    def spans_in(self, text: str, asked: str | None = None) -> Iterator[Span]:
        """`asked` is the label of the question that the text answers, or of its key."""
        since = 0
        for run in runs_in(text):
            if len(run.digits) > 2 and not is_quantity(text, run):
                label = labels.label_of(text, run.start, run.end, since=since) or asked
                yield from self._in_run(text, run, label)
                since = run.end

    def _in_run(self, text: str, run: Run, label: str | None) -> Iterator[Span]:
        if len(run.digits) < SHORTEST_PHONE:
            if label == labels.PHONE:
                known = next((one for one in self._known if run.digits in folded(one)), None)
                yield Span(run.start, run.end, PHONE if known else PHONE_PART, known or run.digits)
            return
        first = 0
        while first < len(run.groups):
            parts = run.parts(first, LONGEST_PHONE)
            part = next((one for one in parts if self._is_phone(text, one, run, label)), None)
            if part:
                start = part.start - len(re.search(r"\+?\(?$", text[: part.start][-2:])[0])  # type: ignore[index]
                yield Span(start, part.end, PHONE, self.add(_dialled(text, part)))
            first += len(part.groups) if part else 1

    def _is_phone(self, text: str, part: Run, run: Run, label: str | None) -> bool:
        number, spelt = _dialled(text, part), text[part.start : part.end]
        if len(part.digits) < SHORTEST_PHONE or re.search(r"\b\d\d?-\d\d?-(?:19|20)\d\d\b", spelt):
            return False
        digits = national_digits(number, self._country)
        if any(national_digits(known, self._country) == digits for known in self._known):
            return True
        if label == labels.PHONE and part == run:
            return True
        is_laid_out = re.fullmatch(r"(?:1\W)?(?:\d{3}\W{1,3})?\d{3}[-.]\d{4}", spelt)
        if part.digits in self.references or (label == labels.OTHER and not is_laid_out):
            return False
        if is_possible(number, self._country):
            return part == run or len(part.groups) > 1
        is_dictated = len(part.groups) >= SHORTEST_PHONE
        return part == run and bool(is_laid_out or is_dictated or 9 <= len(part.digits) <= 12)


def _dialled(text: str, run: Run) -> str:
    before = text[max(0, run.start - 5) : run.start]
    return ("+" if before.endswith(("+", "%2B", "plus ")) else "") + run.digits
