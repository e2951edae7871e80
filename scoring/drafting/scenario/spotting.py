"""Personal details that show by their shape, or by the words that introduce them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scoring.drafting.scenario.dictation import fold
from scoring.drafting.scenario.forms import STREET_ENDINGS, Kind
from scoring.judges.local.details import joined_digits
from scoring.speech.numbers import VALUES
from scoring.speech.words import word_set, words_of

SHORTEST_PHONE = 7
LONGEST_PHONE = 15

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
NOT_NAMES = word_set(
    "i a an the it is ok okay yes no not yeah yep sure hi hello hey thanks thank sorry please um "
    "uh oh well so and but my our your his her in on at to for of with about just still also "
    "really calling here there fine good great correct right wrong under sir madam am pm ac id "
    "mr mrs ms dr miss today tomorrow monday tuesday wednesday thursday friday saturday sunday "
    "what why that this same spelled spelt first last name user customer actually"
)

_CAPITAL = r"[A-ZÀ-ÖØ-Þ](?:['’][A-Z])?[^\W\d_]+(?:-[^\W\d_]+)?"
_NAME = rf"{_CAPITAL}(?:[^\S\n]{_CAPITAL}){{0,2}}"
_RELATIONS = (
    "wife|husband|partner|son|daughter|mother|father|mom|dad|brother|sister|friend|neighbou?r"
    "|tenant|landlord|roommate|technician|tech|plumber|passenger|companion"
)
_NAMES = re.compile(
    rf"\b(?i:(?:sur)?name(?: is|'s|’s|:)\**|mrs?\.?|ms\.?|miss|dr\.?|ask for|under"
    rf"|(?-i:{_RELATIONS})(?:,| is|'s name is)?)\s({_NAME})"
    r"|\b(?:my|first|last|full) name(?: is|'s) ([a-z]+(?: [a-z]+)?)"
)
_OWN_NAMES = re.compile(
    rf"\b(?i:this is|i am|i['’]m)\s({_NAME})|({_NAME}) (?:here|speaking|calling)\b"
)
_ASKS_NAME = re.compile(r"\b(your|the) (\w+ )?name\b|\bspeaking (with|to)\b", re.I)
_SPELLED = re.compile(r"(?<![\w'’])[A-Za-z](?:[-,. ]{1,2}[A-Za-z](?![\w'’])){3,}")
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
    r"|\b\w{1,64}(?:(?:\.| dot | underscore )\w{1,64}){0,4}"
    rf"(?: (?:{'|'.join(VALUES)}|\d+)){{0,6}} at \w{{1,63}}"
    r"(?:(?: dot \w{2,63}){1,3}|\.(?:com|net|org|edu|gov))\b",
    re.I,
)
_DIGIT = rf"(?:\d+|\b(?:{'|'.join(VALUES)}|oh|double|triple|hundred)\b)"
_NUMBERS = re.compile(rf"(?<![\w$.:/]){_DIGIT}(?:[ ,.()-]{{1,3}}{_DIGIT})*(?![\w:/])", re.I)
_NOT_PHONES = re.compile(r"\d{4}-\d\d-\d\d|\b\d\d?-\d\d?-\d{4}|\d,\d{3}\b|\d\.\d\d?\b")
_ENDING = "|".join(sorted(STREET_ENDINGS))
_STREET = re.compile(
    rf"\b\d{{1,6}}[A-Z]? (?:(?:{_CAPITAL}|[NSEW]\.?|\d+(?:st|nd|rd|th)) ){{1,3}}(?i:{_ENDING})\b"
    rf"|\b(?i:on|at|off) ((?:{_CAPITAL} ){{1,3}}(?=[A-Z])(?i:{_ENDING}))\b"
)
_SPOKEN_STREET = re.compile(
    rf"\b({_DIGIT}(?:[ -]{_DIGIT}){{0,5}}) ((?:[^\W\d]+ ){{1,2}}"
    r"(?:street|lane|road|avenue|drive|court|boulevard|circle|trail|parkway|terrace|cove))\b",
    re.I,
)
_NOT_STREETS = NOT_NAMES | word_set("minute minutes hour hours mile miles down up across")
_UNIT = re.compile(r"\b(?i:suite|apt\.?|apartment|unit|flat) #?\d{1,5}[A-Za-z]?\b")
_CODE = re.compile(
    r"\b(?=[A-Za-z_]*\d)(?=\d*[A-Za-z])(?!\d+(?:st|nd|rd|th|[ap]m|lbs?|kg|[GT]B)\b)\w{6,40}\b"
)
_LABELLED = re.compile(
    r"\b(?:(?P<zip>zip|postal|postcode)|ending|ends|last four|code|pin|number|account|invoice)\b"
    r"[^.?!\d]{0,20}$",
    re.I,
)
_BORN = re.compile(
    r"\b(?:born|birth|birthday|dob)\b[^.?!\d]{0,16}?(\d{4}-\d\d-\d\d|\d\d?[/-]\d\d?[/-]\d{2,4}"
    rf"|(?:\d\d?\w{{0,2}} (?:of )?)?(?:{'|'.join(MONTHS)})(?: \d\d?\w{{0,2}})?,? \d{{4}})",
    re.I,
)


class Detail(NamedTuple):
    kind: Kind
    value: str


def details_in(text: str, *, by_caller: bool = False, asked: str = "") -> Iterator[Detail]:
    """`asked` is the turn that this one answers."""
    for found in _EMAIL.finditer(text):
        yield Detail("email", _email(found[0]))
    rest = _EMAIL.sub(";", text)
    yield from (Detail("birth_date", found[1]) for found in _BORN.finditer(rest))
    yield from _streets(rest)
    yield from (Detail("unit", found[0]) for found in _UNIT.finditer(rest))
    yield from (Detail("id", found[0]) for found in _CODE.finditer(rest))
    yield from _numbers(_SPOKEN_STREET.sub(";", _STREET.sub(";", rest)), asked)
    names = [found[1] or found[2] for found in _NAMES.finditer(rest)]
    if by_caller:
        names += [found[1] or found[2] for found in _OWN_NAMES.finditer(rest)]
        if _ASKS_NAME.search(asked):
            names += _answer(rest)
    names += [fold(found[0]).title() for found in _SPELLED.finditer(rest)]
    for name in names:
        if words := _leading_name(name.split()):
            yield Detail("name", " ".join(words))


def _answer(text: str) -> list[str]:
    """The name in a reply to "what is your name?"."""
    clauses = [clause.split() for clause in re.split(r"[,.!?;]", text)]
    for words in clauses[:2]:
        rest = [word for word in words if fold(word) not in NOT_NAMES | {"its", "im", "thats"}]
        is_plain = text.islower() or all(word[0].isupper() for word in rest)
        if 0 < len(rest) <= 3 and is_plain and all(fold(word).isalpha() for word in rest):
            return [" ".join(rest)]
    return []


def _leading_name(words: list[str]) -> list[str]:
    end = next((at for at, word in enumerate(words) if fold(word) in NOT_NAMES), len(words))
    return words[:end]


def _email(said: str) -> str:
    written = said.lower()
    for word, sign in ((" at ", "@"), (" dot ", "."), (" underscore ", "_")):
        written = written.replace(word, sign)
    mailbox, _, domain = written.partition("@")
    return f"{''.join(joined_digits(mailbox.split())) if ' ' in mailbox else mailbox}@{domain}"


def _digits(said: str) -> str:
    return fold("".join(joined_digits(words_of(said.replace(".", " ")))))


def _streets(text: str) -> Iterator[Detail]:
    for found in _SPOKEN_STREET.finditer(text):
        if _NOT_STREETS.isdisjoint(found[2].lower().split()):
            yield Detail("address", f"{_digits(found[1])} {found[2].title()}")
    yield from (Detail("address", found[1] or found[0]) for found in _STREET.finditer(text))


def _numbers(text: str, asked: str) -> Iterator[Detail]:
    for found in _NUMBERS.finditer(text):
        digits = _digits(found[0])
        if _NOT_PHONES.search(found[0]) or not digits.isdigit():
            continue
        label = _LABELLED.search(text[max(0, found.start() - 40) : found.start()])
        if SHORTEST_PHONE <= len(digits) <= LONGEST_PHONE:
            yield Detail("phone", digits)
        elif len(digits) == 5 and ((label and label["zip"]) or "zip" in asked.lower()):
            yield Detail("zip", digits)
        elif len(digits) > LONGEST_PHONE or (label and len(digits) >= 4):
            yield Detail("id", digits)
