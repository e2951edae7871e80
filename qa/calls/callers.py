"""Recognising one caller, however their number is written."""

import re

from django.db.models import CharField, Func, Value
from django.db.models.functions import Right

NUMBER_DIGITS = 10
"""With fewer, North American numbers in different area codes would be taken for one."""

_PHONE = re.compile(r"(?:tel:)?\+?(?:[\s().-]*\d){7,15}", re.ASCII)

STORED_NUMBER = Right(
    Func(
        "caller",
        Value(r"\D"),
        Value(""),
        Value("g"),
        function="regexp_replace",
        output_field=CharField(),
    ),
    NUMBER_DIGITS,
)
"""`phone_number` of a call's caller, in SQL. An index holds it."""


def phone_number(text: str) -> str | None:
    """The digits that stay the same with or without a country code; None if it is no number."""
    return re.sub(r"\D", "", text)[-NUMBER_DIGITS:] if _PHONE.fullmatch(text.strip()) else None
