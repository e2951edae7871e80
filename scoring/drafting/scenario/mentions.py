"""The details that a text mentions. A scenario lasts, so it loses more than masking hides."""

import re
from collections.abc import Iterator
from itertools import takewhile

from scoring.drafting.scenario.forms import Detail
from scoring.privacy.contacts import SHORTEST_PHONE, Phones, emails_in, house_number, streets_in
from scoring.privacy.digits import runs_in
from scoring.privacy.names import NO_NAMES, introductions_in, spellings_in
from scoring.privacy.secrets import is_quantity
from scoring.privacy.spans import replaced
from scoring.speech.words import folded, word_set
from scoring.typed_values import MONTH_NAMES

# The model that masking finds names with is a large download, and a person reads every draft.
NOT_NAMES = NO_NAMES | word_set(
    "i im a an but our your his her in at to for with about still also really calling here there "
    "fine good great correct right wrong am pm ac today tomorrow monday tuesday wednesday "
    "thursday friday saturday sunday what why same actually"
)
_CAPITAL = r"[A-ZÀ-ÖØ-Þ](?:['’][A-Z])?[^\W\d_]+(?:-[^\W\d_]+)?"
_NAME = rf"{_CAPITAL}(?:[^\S\n]{_CAPITAL}){{0,2}}"
_OTHERS = re.compile(
    r"\b(?:(?i:name(?: is|['’]s|:)\**|miss|dr\.?|ask for|under)|(?:wife|husband|partner|son"
    r"|daughter|mother|father|mom|dad|brother|sister|friend|neighbou?r|tenant|landlord|roommate"
    rf"|technician|tech|plumber|passenger|companion)(?:,| is)?)\s({_NAME})"
)
_SELF = re.compile(rf"\b(?i:this is|i am|i['’]m)\s({_NAME})|({_NAME}) (?:here|speaking|calling)\b")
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
    rf"|(?:\d\d?\w{{0,2}} (?:of )?)?(?:{'|'.join(MONTH_NAMES)})(?: \d\d?\w{{0,2}})?,? \d{{4}})",
    re.I,
)


def details_in(text: str, *, by_caller: bool = False, asked: str = "") -> Iterator[Detail]:
    """`asked` is the turn that this one answers."""
    emails = list(emails_in(text))
    yield from (Detail("email", span.value) for span in emails)
    text = replaced(text, ((span, ";") for span in emails))
    yield from (Detail("birth_date", found[1]) for found in _BORN.finditer(text))
    yield from (Detail("unit", found[0]) for found in _UNIT.finditer(text))
    yield from (Detail("id", found[0]) for found in _CODE.finditer(text))
    for found in streets_in(text):
        street = found.string[found.start("name") : found.end()] if found["house"] else found[0]
        number = house_number(found["house"] or "")
        yield Detail(
            "address", f"{number} {street.title() if street.islower() else street}".strip()
        )
        text = text.replace(found[0], ";")
    yield from _numbers(text, asked)
    for words in _names(text, by_caller, asked):
        if name := " ".join(takewhile(lambda word: folded(word) not in NOT_NAMES, words)):
            yield Detail("name", name)


def _numbers(text: str, asked: str) -> Iterator[Detail]:
    spans = list(Phones().spans_in(text))
    for run in runs_in(text):
        if is_quantity(text, run) or re.search(r"\b\d\d?-\d\d?-\d{4}", text[run.start : run.end]):
            continue
        label = _LABELLED.search(text[max(0, run.start - 40) : run.start])
        phones = [span for span in spans if run.start < span.end <= run.end]
        if phones and phones[0].start <= run.start and phones[-1].end == run.end:
            yield from (Detail("phone", span.value) for span in phones)
        elif len(run.digits) == 5 and ((label and label["zip"]) or "zip" in asked.lower()):
            yield Detail("zip", run.digits)
        elif len(run.digits) >= (4 if label else SHORTEST_PHONE):
            yield Detail("id", run.digits)


def _names(text: str, by_caller: bool, asked: str) -> Iterator[list[str]]:
    for name, is_sure in introductions_in(text, asked if by_caller else ""):
        if not name.islower():
            yield list(takewhile(lambda word: word[0].isupper(), name.split()))
        elif by_caller and (is_sure or text.islower()):
            yield name.split()[:2]
    for pattern in (_OTHERS, _SELF) if by_caller else (_OTHERS,):
        yield from (found[found.lastindex or 0].split() for found in pattern.finditer(text))
    yield from ([span.value.title()] for span in spellings_in(text) if len(span.value) > 3)
