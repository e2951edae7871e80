"""Telling whether two spellings are one phone number."""

import re
from functools import cache
from importlib.resources import files

import phonenumbers

_PHONE = re.compile(r"(?:tel:)?\+?(?:[\s().-]*\d){7,15}", re.ASCII)


def is_phone(text: str) -> bool:
    return _PHONE.fullmatch(text.strip()) is not None


def is_possible(text: str, country: str | None = None) -> bool:
    """Whether it has the length of a whole number of its country."""
    number = _parsed(text, country)
    return number is not None and phonenumbers.is_possible_number(number)


def unpunctuated(text: str) -> str:
    """Empty if it is no phone number."""
    return re.sub(r"[^\d+]", "", text) if is_phone(text) else ""


def whole_number(text: str, country: str | None = None) -> str | None:
    """In E.164. `country` is where a number with no country code was dialled, such as `GB`."""
    number = _parsed(text, country)
    if number is None:
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def national_digits(text: str, country: str | None = None) -> str:
    """Without a country code or a leading zero."""
    number = _parsed(text, country)
    return str(number.national_number) if number else re.sub(r"\D", "", text).lstrip("0")


def dialled_digits(text: str, country: str | None = None) -> set[str]:
    """The digits of each usual way to write it."""
    number = _parsed(text, country)
    formats = (phonenumbers.PhoneNumberFormat.E164, phonenumbers.PhoneNumberFormat.NATIONAL)
    ways = [phonenumbers.format_number(number, way) for way in formats] if number else []
    return {re.sub(r"\D", "", way) for way in (text, national_digits(text, country), *ways)}


def same_number(one: str, other: str, country: str | None = None) -> bool:
    """With no `country`, a number that names none is taken to be from where the other is."""
    country = country or country_of_number(one) or country_of_number(other)
    first, second = (whole_number(text, country) or national_digits(text) for text in (one, other))
    return is_phone(one) and is_phone(other) and first == second


def country_of_number(text: str) -> str | None:
    number = _parsed(text, None)
    return phonenumbers.region_code_for_country_code(number.country_code or 0) if number else None


def country_of_zone(time_zone: str) -> str | None:
    return _zone_countries().get(time_zone)


def _parsed(text: str, country: str | None) -> phonenumbers.PhoneNumber | None:
    if not is_phone(text):
        return None
    written = text.strip().removeprefix("tel:")
    # Spreadsheets drop the plus sign, so a number too long for its country may hold its own code.
    attempts = [written, f"+{written}"] if len(re.sub(r"\D", "", written)) > 10 else [written]
    for attempt in attempts:
        try:
            number = phonenumbers.parse(attempt, country)
        except phonenumbers.NumberParseException:
            continue
        fit = phonenumbers.is_possible_number_with_reason(number)
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE or written.startswith("+"):
            return number
    return None


@cache
def _zone_countries() -> dict[str, str]:
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines() if not line.startswith("#"))
    return {row[2]: row[0] for row in rows}
