"""What a cell means: names, numbers, yes or no, and dates, as people and spreadsheets type them.

Numbers may be `82.5`, `82,5`, `1 234,5` or `10%`. No value is blank, `-`, `n/a`, `null`, `none` or
`NaN`. Yes is `true`, `yes`, `y`, `1` or `x`, and no is `false`, `no`, `n` or `0`. Turns are `3 7`,
`3;7`, `[3, 7]` or `3-5`. Dates are ISO 8601, `14 Jul 2026 16:00`, `14.07.2026`, spreadsheet day
numbers or epoch times, in UTC unless they give an offset, `GMT`, `CET`, `CEST` or a mainland US
zone. `01/02/2026` and `1,234` are refused unless their column settles them, and so is an id or time
that a spreadsheet has cut to `1.78404E+12`.
"""

# Each reader raises ValueError with the cause and the fix; the caller adds where the cell is.

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from unicodedata import normalize

NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "none", "null", "nil", "\\n"})
YES = frozenset({"true", "t", "yes", "y", "1", "1.0", "1,0", "x", "on", "✓", "✔"})
NO = frozenset({"false", "f", "no", "n", "0", "0.0", "0,0", "off"})

ROUNDED = "was rounded by a spreadsheet. Format the column as text, and export it again"

_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{grouping} '’]\d{{3}})+)"
        rf"(\{mark}\d*)?([eE][+-]?\d+)?"
    )
    for mark, grouping in ((".", ","), (",", "."))
}
_NUMERIC_DATE = re.compile(r"(\d{1,2})[/-](\d{1,2})[/-]\d{2,4}(?!\d)")
_DOTTED_DATE = re.compile(r"\d{1,2}\. ?\d{1,2}\. ?\d{2,4}(?!\d)")
_HOURS_FROM_GMT = re.compile(r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) GMT([+-])(\d\d?)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_ZONE_HOURS = {
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
    "CET": 1,
    "CEST": 2,
}


@lru_cache(maxsize=4096)
def snake(name: str) -> str:
    """`Call ID`, `callId` and `call-id` are all `call_id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


@lru_cache(maxsize=4096)
def squeeze(name: str) -> str:
    """A name without case, spacing or punctuation, for comparing."""
    return snake(name).replace("_", "")


def boolean(text: str) -> bool:
    word = text.casefold()
    if word not in YES and word not in NO:
        raise ValueError("is neither yes nor no. Write true or false")
    return word in YES


def number_readings(text: str) -> dict[str, float]:
    """What the text is worth under each decimal mark that fits it: `1,234` fits both."""
    text = " ".join(text.removesuffix("%").replace("−", "-").split())
    readings = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(mark, "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def is_rounded(text: str) -> bool:
    """Whether it is a long id or time as Excel saves one, such as 1.78404E+12."""
    return bool(re.fullmatch(r"\d[.,]\d{1,5}E\+\d\d", text))


def decimal_mark(column: Iterable[str]) -> str | None:
    """The decimal mark that a column's unambiguous numbers agree on, if they do."""
    marks = {next(iter(found)) for found in map(number_readings, column) if len(found) == 1}
    return marks.pop() if len(marks) == 1 else None


def day_comes_first(column: Iterable[str]) -> bool | None:
    """Whether a column's dates are day first, if one such as 14/07/2026 gives that away."""
    pairs = [(int(m[1]), int(m[2])) for m in map(_NUMERIC_DATE.search, column) if m]
    orders = {first > 12 for first, second in pairs if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def moment(text: str, *, zone: tzinfo = UTC, day_first: bool | None = None) -> datetime:
    """A date and time, taken to be in `zone` unless it names its own."""
    if is_rounded(text):
        raise ValueError(ROUNDED)
    try:
        readings = _moment_readings(text, zone, day_first)
    except (ValueError, OverflowError, OSError):
        raise ValueError("is not a date that can be read. Write it as 2026-07-14 16:00") from None
    if len(readings) > 1:
        first, second = sorted(readings)
        raise ValueError(
            f"could be {first.day} {first:%B} or {second.day} {second:%B}. "
            f"Write the year first, as {first:%Y-%m-%d}"
        )
    found = readings.pop()
    return found if found.tzinfo else found.replace(tzinfo=zone)


def _moment_readings(text: str, zone: tzinfo, day_first: bool | None) -> set[datetime]:
    count = None if ":" in text else next(iter(number_readings(text).values()), None)
    if count is not None and not re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
        return {_counted_moment(count, zone)}
    try:
        return {datetime.fromisoformat(text)}
    except ValueError:
        pass
    if found := _HOURS_FROM_GMT.fullmatch(text):
        return {datetime.fromisoformat(f"{found[1]}{found[2]}{found[3]:0>2}")}
    if _DOTTED_DATE.match(text):
        return {_spelled_moment(text, day_first=True)}
    if re.match(r"\d{4}", text) or not _NUMERIC_DATE.search(text):
        return {_spelled_moment(text, day_first=False)}
    orders = (True, False) if day_first is None else (day_first,)
    return {_spelled_moment(text, day_first=order) for order in orders}


def _counted_moment(count: float, zone: tzinfo) -> datetime:
    """Spreadsheet days, epoch seconds and epoch milliseconds do not overlap in living memory."""
    if 20_000 <= count < 80_000:
        return (_SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))).replace(tzinfo=zone)
    if 1e8 <= count < 1e10:
        return datetime.fromtimestamp(count, UTC)
    if 1e11 <= count < 1e13:
        return datetime.fromtimestamp(count / 1000, UTC)
    raise ValueError(count)


def _spelled_moment(text: str, *, day_first: bool) -> datetime:
    from dateutil import parser, tz

    def zone_named(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(name, offset)
        if name and name not in _ZONE_HOURS:
            raise ValueError(name)
        return tz.tzoffset(name, _ZONE_HOURS[name] * 3600) if name else None

    # dateutil reads "UTC+2" as POSIX does, with the sign reversed.
    text = re.sub(r"(UTC|GMT)(?=[+-]\d)", "", text)
    # dateutil fills in missing parts silently, which two different defaults expose.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_named)
        for default in (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
    )
    if one != other:
        raise ValueError(text)
    return one
