"""A replacement, and the shorter and other forms in which its value may turn up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from scoring.frozen import Frozen
from scoring.judges.local.details import PHONE_LENGTH
from scoring.privacy.contacts import ENDINGS
from scoring.speech.words import folded, word_set

Kind = Literal["name", "phone", "email", "address", "unit", "zip", "id", "birth_date", "other"]

SHORTEST_NUMBER = 4
"""In speech, a shorter one is more often a price or a time."""
STREET_ENDINGS = ENDINGS | word_set("pass path bend run ridge ter")
_A_DATE = re.compile(r"20[0-3]\d(?:(?:0[1-9]|1[0-2])[0-3]\d)?")
# Names that are also everyday words. They count only where they are used as a name.
EVERYDAY = word_set(
    "will may june april august march bill mark pat sue rob bob jack frank grant chase chip drew "
    "art ray guy gene max miles rich rose lily daisy ivy holly hope joy grace faith dawn summer "
    "autumn winter spring sunny sandy penny carol don van mac brown white black green gray grey "
    "young long short little small strong price cash king hall hill wood woods stone field fields "
    "ford park parks lane street rivers waters wells banks cook baker porter carpenter plumber "
    "day week weeks noon early best good love bell fox bird west north south east new page case "
    "key story more moore can son sun her she the and you man tan low lee cross burns frost snow "
    "cold heat drain pipe water main friday monday sunday booking lead job book "
    "unknown customer caller test guest none home service"
)


class Detail(NamedTuple):
    kind: Kind
    value: str


class Replacement(Frozen):
    kind: Kind
    original: str
    stand_in: str


@dataclass(frozen=True)
class Form:
    text: str
    stand_in: str
    replacement: Replacement | None
    """None for the business's own words, which stay."""
    is_ambiguous: bool = False


def forms_of(replacement: Replacement) -> Iterator[Form]:
    derive = _DERIVATIONS.get(replacement.kind, _whole)
    for text, stand_in in derive(replacement.original, replacement.stand_in):
        key = folded(text)
        is_one_word = key.isalpha() and len(text.split()) == 1
        is_ambiguous = is_one_word and (
            key in EVERYDAY or len(key) < 3 or replacement.kind == "address"
        )
        if len(key) >= (SHORTEST_NUMBER if key.isdigit() else 2):
            yield Form(text, re.sub(r"^\W+|\W+$", "", stand_in), replacement, is_ambiguous)


def street_parts(street: str) -> tuple[str, str, str]:
    """`27 Larkspur Lane` gives its number, its name and its ending. Any may be empty."""
    words = street.split()
    number = words.pop(0) if len(words) > 1 and re.fullmatch(r"\d+[A-Za-z]?", words[0]) else ""
    ending = words.pop() if len(words) > 1 and folded(words[-1]) in STREET_ENDINGS else ""
    return number, " ".join(words), ending


def name_parts(name: str) -> list[str]:
    return [part for part in re.split(r"[\s,_-]+", name) if folded(part)]


def _whole(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    yield original, stand_in


def _names(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    yield original, stand_in
    for part, other in zip(name_parts(original), name_parts(stand_in), strict=False):
        yield part, other
        if len(part) > 3 and folded(part) not in EVERYDAY:
            yield f"{part}s", f"{other}s"  # The Hallorans, or a possessive with no apostrophe.


def _phones(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    digits, other = folded(original), folded(stand_in)
    yield digits, other
    national, local = slice(-PHONE_LENGTH, None), slice(-7, None)
    for prefix in ("1", "0"):
        yield prefix + digits[national], prefix + other[national]
    # People give a number in pieces, over several turns, or only say how it ends.
    for part in (national, local, slice(-PHONE_LENGTH, -4), slice(-4, None)):
        yield digits[part], other[part]


def _emails(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    yield original, stand_in
    if len(mailbox := original.partition("@")[0]) > 6 or not mailbox.isalpha():
        yield mailbox, stand_in.partition("@")[0]


def _addresses(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    (number, name, ending), (new_number, new_name, added) = map(street_parts, (original, stand_in))
    if added and not ending:
        new_name = f"{new_name} {added}"
    if number:
        yield f"{number} {name}", f"{new_number} {new_name}"
        yield number, new_number
    if ending:
        yield f"{name} {ending}", f"{new_name} {ending}"
    yield name, new_name
    # "North Lamar" is also called "Lamar".
    if found := re.fullmatch(r"(?i:[NSEW]\.?|north|south|east|west) (.+)", name):
        yield found[1], new_name
        yield f"{number} {found[1]}", f"{new_number} {new_name}"


def _ids(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    if len(folded(original)) >= SHORTEST_NUMBER:
        yield original, stand_in
    runs = (re.findall(r"\d{4,}", text) for text in (original, stand_in))
    # Ids often hold a year or a day, and every date in the call would be rewritten with it.
    yield from (pair for pair in zip(*runs, strict=False) if not _A_DATE.fullmatch(pair[0]))


def _birth_dates(original: str, stand_in: str) -> Iterator[tuple[str, str]]:
    yield original, stand_in
    try:
        born, other = date.fromisoformat(original), date.fromisoformat(stand_in)
    except ValueError:
        return
    for month in ("{0:%B}", "{0:%b}"):
        for layout in (f"{month} {{0.day}}, {{0.year}}", f"{{0.day}} {month} {{0.year}}"):
            yield layout.format(born), layout.format(other)
    for layout in ("{0:%m/%d/%Y}", "{0:%d/%m/%Y}", "{0.month}/{0.day}/{0.year}", "{0:%B %d, %Y}"):
        yield layout.format(born), layout.format(other)


_DERIVATIONS = {
    "name": _names,
    "phone": _phones,
    "email": _emails,
    "address": _addresses,
    "id": _ids,
    "birth_date": _birth_dates,
}
