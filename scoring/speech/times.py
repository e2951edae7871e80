"""Days and times of day in speech, and whether a given moment fits them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from scoring.speech.numbers import VALUES, digits_of
from scoring.speech.words import positions, word_set
from scoring.typed_values import DAY_NAMES, MONTH_NAMES

USUAL_WINDOW = timedelta(hours=2)

_WEEKDAYS = {name + ending: day for ending in ("", "s") for day, name in enumerate(DAY_NAMES)}
MONTHS = frozenset(MONTH_NAMES) - {"may"}
"""Those whose names mean nothing else."""
ORDINALS = positions(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
) | {"thirtieth": 30}
_RELATIVE = {"today": 0, "tonight": 0, "tomorrow": 1}
_PERIODS = {"morning": range(12), "afternoon": range(12, 18), "evening": range(16, 24)}
_DAY_WORDS = frozenset({*_WEEKDAYS, *ORDINALS, *_RELATIVE, *_PERIODS, "noon"})
_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-5][0-9]))?([ap]m?)?")
_EXACT = re.compile(
    r"(?<![\d:$])(?<!past )\b(\d\d?)(?::([0-5]\d)| ([0-5] ?\d)(?= [ap] ?m))?"
    r"(?: ?([ap] ?m|oclock)\b)?"
)
_DAY_OF_MONTH = re.compile(r"([0-9]{1,2})(st|nd|rd|th)?")
_BEFORE_AN_HOUR = word_set("at between from around for")
_AFTER_AN_HOUR = word_set(
    "on in to and or then please works is would sounds today tomorrow thirty fifteen forty"
).union(_WEEKDAYS, [""])
_RANGE = word_set("to till until through")
_MARKS = word_set("am pm oclock")


@dataclass
class When:
    """Every day and hour that some speech names. Any one of each may be the one meant."""

    weekdays: set[int] = field(default_factory=set)
    days_ahead: set[int] = field(default_factory=set)
    days_of_month: set[int] = field(default_factory=set)
    hours: set[int] = field(default_factory=set)
    """On a twelve-hour clock, with noon as 0. The end of a range is left out."""
    periods: set[str] = field(default_factory=set)

    def fits_day(self, moment: datetime, now: datetime | None) -> bool | None:
        """None when no day was named."""
        fits = [moment.weekday() == day for day in self.weekdays]
        fits += [moment.day == day for day in self.days_of_month]
        if now:
            # In the small hours, people say "tomorrow" of the day that has just begun.
            todays: set[date] = {now.date(), now.date() - timedelta(days=now.hour < 5)}
            fits += [(moment.date() - day).days == n for day in todays for n in self.days_ahead]
        elif self.days_ahead and not any(fits):
            return None
        return any(fits) if fits else None

    def fits_hour(self, start: datetime, end: datetime | None) -> bool | None:
        """Whether a named hour, or else a named part of the day, falls in the window."""
        if self.hours:
            length = end - start if end and end > start else USUAL_WINDOW
            span = max(1, min(12, round(length / timedelta(hours=1))))
            return any((start.hour + offset) % 12 in self.hours for offset in range(span))
        if self.periods:
            return any(start.hour in _PERIODS[period] for period in self.periods)
        return None


def names_a_day(words: Sequence[str]) -> bool:
    """Or a part of one. It is a quick test of whether `when_in` has anything to read."""
    return not _DAY_WORDS.isdisjoint(words)


def when_in(clauses: Sequence[Sequence[str]]) -> When:
    when = When()
    for words in clauses:
        padded = ["", "", *words, "", "", ""]
        for at in range(2, len(padded) - 3):
            if (word := padded[at]) in _DAY_WORDS or word in VALUES or word[0].isdigit():
                _read_day(padded, at, when)
                _read_hour(padded, at, when)
    return when


def clocks_in(clauses: Sequence[Sequence[str]]) -> set[tuple[int, int]]:
    """The times that are plainly times, such as `9:30` or `two pm`, on a twelve-hour clock."""
    found = set()
    for words in clauses:
        for hour, minute, minutes, mark in _EXACT.findall(" ".join(digits_of(words))):
            if (minute or mark) and int(hour) < 24:
                found.add((int(hour) % 12, int(minute or minutes.replace(" ", "") or 0)))
    return found


def _read_day(words: list[str], at: int, when: When) -> None:
    word, before = words[at], words[at - 1]
    if word in _WEEKDAYS:
        when.weekdays.add(_WEEKDAYS[word])
    elif word in _RELATIVE:
        if not (word == "today" and before in ("you", "with", "else")):  # "...help you today?"
            when.days_ahead.add(_RELATIVE[word] + (before == "after"))
    elif word in _PERIODS and before not in ("good", "great", "nice", "lovely", "your"):
        when.periods.add(word)
    elif word in ORDINALS:
        day = ORDINALS[word] + (VALUES[before] if before in ("twenty", "thirty") else 0)
        # "The second" is as often an option as a date.
        if day > 4 or before in MONTHS or words[at + 1] == "of":
            when.days_of_month.add(day)
    elif word[0].isdigit() and (match := _DAY_OF_MONTH.fullmatch(word)):
        follows_month = before in MONTH_NAMES
        if follows_month or (match[2] and words[at + 1] in _AFTER_AN_HOUR):
            when.days_of_month.add(int(match[1]))


def _hour(word: str) -> int | None:
    if word == "noon":
        return 12
    if word in VALUES:
        return VALUES[word] if 1 <= VALUES[word] <= 12 else None
    match = _CLOCK.fullmatch(word) if word[:1].isdigit() else None
    return int(match[1]) if match and int(match[1]) <= (23 if match[2] else 12) else None


def _read_hour(words: list[str], at: int, when: When) -> None:
    word, before, after = words[at], words[at - 1], words[at + 1]
    hour = _hour(word)
    if hour is None or before in MONTHS or before in VALUES:
        return
    if before in _RANGE or before == "and":
        earlier = [w for w in words[max(0, at - 4) : at - 1] if w not in ("a", "p", "m", *_MARKS)]
        if earlier and (_hour(earlier[-1]) or earlier[-1] in ("thirty", "fifteen")):
            return
    marked = (
        after in _MARKS
        or words[at + 1 : at + 3] in (["a", "m"], ["p", "m"])
        or not (word.isdigit() or word in VALUES)
    )
    opens_range = (after in _RANGE or before == "between") and _hour(words[at + 2]) is not None
    placed = (before in _BEFORE_AN_HOUR or before in _WEEKDAYS) and after in _AFTER_AN_HOUR
    if marked or opens_range or (placed and (before != "for" or (word != "one" and after))):
        when.hours.add(hour % 12)
