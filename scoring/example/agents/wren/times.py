"""Days and times, as callers say them and as Wren says them back."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from scoring.speech.words import words_of

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_HOURS = {word: n for n, name in enumerate(_NUMBERS.split(), start=1) for word in (name, str(n))}
_DATES = {name: n for n, name in enumerate(_ORDINALS.split(), start=1)} | {"thirtieth": 30}
_HOUR = rf"(?:{'|'.join(_HOURS)})(?::\d\d| thirty)?(?: ?[ap] ?m| oclock)?"
_DATE = rf"(?:twenty |thirty )?(?:{'|'.join(_DATES)})"

_PIECES = (
    rf"(?P<day>today|tomorrow|{_WEEKDAYS.replace(' ', '|')})s?",
    rf"(?:{_MONTH}) (?:the )?(?P<date>\d\d?(?:st|nd|rd|th)?|{_DATE})",
    # "The first" and "the second" pick from a list, so they are not dates.
    rf"the (?P<bare_date>\d\d?(?:st|nd|rd|th)|(?!first|second|third){_DATE})",
    r"(?P<part>morning|early|before lunch|first thing|afternoon|after lunch|evening)s?",
    rf"(?P<hour>noon|{_HOUR})(?P<until> (?:to|and|till) (?:noon|{_HOUR}))?",
)
_PIECE = re.compile(rf"\b(?:{'|'.join(_PIECES)})\b")
_BEFORE_NEW = re.compile(r"\b(to|until|till|how about|what about)( (the|this|next|that))? $")
_BEFORE_OLD = re.compile(r"\b(instead of|rather than|my|our|from)( (the|this|next))? $")
_BEFORE_PAST = re.compile(r"\b(since|last|yesterday) (this )?$")
_BEFORE_HOUR = re.compile(r"\b(at|around|about|after|by|say|do|take|make it) $")
_AFTER_HOUR = re.compile(r" (in the|works|is|would|sounds|please|then)\b|$")

Role = Literal["old", "new", "either"]


@dataclass(frozen=True)
class When:
    """As much of a time as the caller gave. `role` says if it names a visit or a wish."""

    day: date | None = None
    hour: int | None = None
    part: str | None = None
    role: Role = "either"

    def __bool__(self) -> bool:
        return bool(self.day or self.hour or self.part)

    def fits(self, start: datetime) -> bool:
        in_part = self.part is None or (self.part == "morning") == (start.hour < 12)
        return self.day in (None, start.date()) and self.hour in (None, start.hour) and in_part

    def updated(self, later: "When") -> "When":
        if later.hour or later.part or (later.day and self.day not in (None, later.day)):
            return replace(later, day=later.day or self.day)
        return replace(self, day=later.day or self.day)


def times_in(sentence: str, today: date) -> list[When]:
    """`My Thursday one, to Friday at one` gives two: the visit, and the wish."""
    text = " ".join(words_of(re.sub(r"(?<=\d) ?[-–] ?(?=\d)", " to ", sentence)))
    found: list[When] = []
    for match in _PIECE.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        piece = _read(match, before, after, today)
        if not piece or _BEFORE_PAST.search(before):
            continue
        role: Role = "either"
        if _BEFORE_NEW.search(before):
            role = "new"
        elif _BEFORE_OLD.search(before) and not match["until"]:
            role = "old"
        last = found[-1] if found else None
        is_date = match["date"] or match["bare_date"]
        if last is None or role != "either" or (piece.hour and last.hour):
            found.append(replace(piece, role=role))
        elif piece.day and last.day and not (is_date and piece.day.weekday() == last.day.weekday()):
            found.append(piece)
        else:
            day, hour = piece.day or last.day, piece.hour or last.hour
            found[-1] = When(day, hour, piece.part or last.part, last.role)
    return found


def _read(match: re.Match[str], before: str, after: str, today: date) -> When:
    if word := match["day"]:
        if word in ("today", "tomorrow"):
            return When(day=today + timedelta(days=word == "tomorrow"))
        ahead = (_WEEKDAYS.split().index(word) - today.weekday()) % 7
        return When(day=today + timedelta(days=ahead or 7))
    if word := match["date"] or match["bare_date"]:
        *tens, last = word.split()
        number = _DATES.get(last) or int(re.sub(r"\D", "", last))
        number += sum(20 if ten == "twenty" else 30 for ten in tens)
        days = (today + timedelta(days=ahead) for ahead in range(62))
        return When(day=next((day for day in days if day.day == number), None))
    if match["part"]:
        if before.endswith("good "):
            return When()
        return When(part="afternoon" if match["part"].startswith(("after", "eve")) else "morning")
    if (word := match["hour"]) == "noon":
        return When(hour=12)
    # A bare number is an hour only in the right company: "the Thursday one" is not.
    stands_alone = not before or before.endswith((" to ", "yes ", "okay "))
    is_hour = word not in _HOURS or match["until"] or _BEFORE_HOUR.search(before)
    if not (is_hour or (stands_alone and _AFTER_HOUR.match(after))):
        return When()
    hour = _HOURS[re.split(r"[: ]|(?<=\d)(?=[ap])", word)[0]]
    return When(hour=hour % 12 + 12 if hour < 7 or re.search(r"p ?m$", word) else hour)


def say_window(start: datetime, end: datetime) -> str:
    return f"{start:%A, %B} {start.day}, between {_say_hour(start)} and {_say_hour(end)}"


def _say_hour(moment: datetime) -> str:
    minutes = f":{moment.minute:02}" if moment.minute else ""
    return f"{moment.hour % 12 or 12}{minutes} {'AM' if moment.hour < 12 else 'PM'}"
