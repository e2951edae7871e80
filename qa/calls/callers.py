"""Recognising one caller, however their number is written."""

import re
from collections import Counter

from django.db.models import CharField, Func, Value
from django.db.models.functions import Right

from qa.agents.models import Agent
from scoring.phones import country_of_number, country_of_zone, is_phone

NUMBER_DIGITS = 10
CALLERS_SAMPLED = 200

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
    """The last digits, by which indexes find a number. Two countries' numbers can share them."""
    return re.sub(r"\D", "", text)[-NUMBER_DIGITS:] if is_phone(text) else None


def country_of(agent: Agent) -> str | None:
    """Where its callers dial from: its time zone's country, or else that of most of them."""
    if country := country_of_zone(agent.current_rubric().rubric.facts.time_zone):
        return country
    callers = agent.calls.filter(caller__startswith="+").order_by("-occurred_at")
    newest = callers.values_list("caller", flat=True)[:CALLERS_SAMPLED]
    countries = Counter(filter(None, map(country_of_number, newest)))
    return max(sorted(countries), key=countries.__getitem__, default=None)
