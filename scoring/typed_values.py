"""Amounts, times of day and weekdays, as people type them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import time
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_YEAR = "january february march april may june july august september october november december"
MONTH_NAMES = tuple(_YEAR.split())
_DAY_GROUPS = {"weekdays": "mon-fri", "weekends": "sat-sun", "daily": "mon-sun"}
_GROUPED = re.compile(
    r"([1-9]\d{0,2}(?:([,. \u00a0\u202f'])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d\d?))?"
)
_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d)?)?\s*(?:([ap])\.?m\.?)?")
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR"}


def read_amount(text: str) -> float:
    """1450, 1,450.50, 1.450,50 or 89,50. Three digits after a mark are thousands."""
    text = text.strip()
    if found := _GROUPED.fullmatch(text):
        return float(f"{found[1].replace(found[2], '')}.{found[3] or 0}")
    if re.fullmatch(r"\d+([.,]\d\d?)?", text):
        return float(text.replace(",", "."))
    raise ValueError("should be an amount, such as 89 or 1,450.50")


def spelled_out_price(price: Any) -> Any:
    """An `amount` such as “€120-180” gives `amount`, `up_to` and `currency`."""
    if not isinstance(price, dict):
        return price
    implied: dict[str, Any] = {}
    figures = {}
    for key in ("amount", "up_to"):
        if not isinstance(text := price.get(key), str) or _is_plain_number(text):
            continue
        if unit := re.search(r"[€£₹]|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text):
            implied["currency"] = _SIGNS.get(unit[0], unit[0])
            text = text.replace(unit[0], "")
        parts = re.split(r"-|–|to", text, maxsplit=1) if key == "amount" else [text]
        # What cannot be read is left as it is, for its own field to refuse.
        with suppress(ValueError):
            figures[key], *top = [read_amount(part.replace("$", "")) for part in parts]
            implied |= {"up_to": top[0]} if top else {}
    return implied | price | figures


def _is_plain_number(text: str) -> bool:
    return re.fullmatch(r"\s*[-+]?[\d_.]+([eE][-+]?\d+)?\s*", text) is not None


def _amount(value: Any) -> Any:
    is_plain = not isinstance(value, str) or (_is_plain_number(value) and value.count(".") < 2)
    return value if is_plain else read_amount(value)


def _clock(value: Any) -> Any:
    """8, 8:00, 8.30, 8h30, 5pm, noon and 24:00, as well as 08:00."""
    # 8.5 may be half past, and by now looks just like 8.50.
    if isinstance(value, int | float) and value % 1 != 0.5:
        value = f"{value:.2f}"
    if isinstance(value, time):
        return value
    text = str(value).strip().lower().replace("noon", "12").replace("midnight", "24")
    if re.match(r"\d\d:\d\d[:z+-]", text):
        return value
    if found := _CLOCK.fullmatch(text):
        hour, minute, half = found.groups()
        if (int(hour), int(minute or 0), half) == (24, 0, None):
            return time(23, 59, 59)
        if (not half or 1 <= int(hour) <= 12) and (clock := time_of_day(hour, minute, half)):
            return clock
    raise ValueError("should be a time of day, such as 8:30, 17:00 or 5pm")


def _days(value: Any) -> Any:
    """Names in full or in part, and ranges such as mon-fri."""
    parts = value.split(",") if isinstance(value, str) else value
    if not isinstance(parts, list | tuple):
        return value
    days: list[Weekday] = []
    for part in (str(part).strip().lower() for part in parts):
        ends = [_day(name) for name in re.split(r"\s*[-–]\s*| to ", _DAY_GROUPS.get(part, part))]
        days += days_between(ends[0], ends[-1])
    return days


def _day(name: str) -> int:
    for number, day in enumerate(DAY_NAMES):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise ValueError("should be days of the week, such as [mon, wed] or mon-fri")


Amount = Annotated[float, BeforeValidator(_amount)]
Clock = Annotated[time, BeforeValidator(_clock)]
Days = Annotated[tuple[Weekday, ...], BeforeValidator(_days)]


def time_of_day(hour: str, minute: str | None, half: str | None) -> time | None:
    """From a pattern's groups. `half` is the `a` or `p` of a twelve-hour clock."""
    hours, minutes = int(hour) % 12 + 12 * (half == "p") if half else int(hour), int(minute or 0)
    return time(hours, minutes) if hours < 24 and minutes < 60 else None


def days_between(first: int, last: int) -> Iterator[Weekday]:
    """Both included. The range may pass Sunday."""
    return (WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7 + 1))
