"""A call's own fields: its variables and metadata, with its language, direction and end reason.

They are stored beside its searched words, as text by name. A change to `fields_of` needs a
migration that indexes the stored calls again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from django.db.models import Expression, TextField, Value
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Coalesce

from qa.calls.models import CallQuerySet
from scoring.call import MAX_NAME_LENGTH
from scoring.formats.speakers import GUESSED, LABELS

LANGUAGE = "language"
BUILT_IN = (LANGUAGE, "direction", "end_reason")
MOST_FIELDS = 50
DEEPEST = 3
RECENT_CALLS = 300
"""The names and values on offer are those of so many of the newest calls."""

_READERS_NOTES = {"summary", "error", "source_end_reason", GUESSED, LABELS, *BUILT_IN}


def fields_of(details: Mapping[str, Any]) -> dict[str, str]:
    """`details` has the call format's keys. A nested value is named `customer.tier`."""
    fields = {name: value[:MAX_NAME_LENGTH] for name in BUILT_IN if (value := details.get(name))}
    if LANGUAGE in fields:
        fields[LANGUAGE] = fields[LANGUAGE].replace("_", "-").partition("-")[0].lower()
    for source, skipped in (("variables", ()), ("metadata", _READERS_NOTES)):
        if given := details.get(source):
            own = {name: value for name, value in given.items() if name not in skipped}
            for name, text in islice(_flattened(own), MOST_FIELDS):
                is_taken = name in BUILT_IN or fields.get(name, text) != text
                fields[f"{source}.{name}" if is_taken else name] = text
    return fields


def _flattened(values: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            if len(path) + 1 < DEEPEST:
                yield from _flattened(value, (*path, key))
            continue
        # A colon ends the name in a filter.
        name, text = " ".join(".".join((*path, key)).replace(":", "_").split()), _text(value)
        if 0 < len(name) <= MAX_NAME_LENGTH and 0 < len(text) <= MAX_NAME_LENGTH:
            yield name, text


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict) else " ".join(str(value).split())


class _Key(KeyTextTransform):
    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        """Django would take a name such as `2` for a place in a list."""
        column, parameters = compiler.compile(self.lhs)
        return f"({column} ->> %s::text)", (*parameters, self.key_name)


def value_of(name: str) -> Expression:
    """For a query on calls: "" where it is not set. Scoring detects a missing language."""
    detected = ["scorecard__language"] if name == LANGUAGE else []
    given = _Key(name, "search_text__fields")
    return Coalesce(given, *detected, Value(""), output_field=TextField())


def stored_fields(calls: CallQuerySet) -> dict[int, dict[str, str]]:
    """By the call's key."""
    rows = calls.values_list("pk", "search_text__fields", value_of(LANGUAGE))
    return {
        pk: (fields or {}) | ({LANGUAGE: language} if language else {})
        for pk, fields, language in rows
    }


def recent_values(calls: CallQuerySet) -> dict[str, Counter[str]]:
    """How often each field had each value lately. The fields that most calls have come first."""
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for fields in stored_fields(calls.order_by("-occurred_at", "-pk")[:RECENT_CALLS]).values():
        for name, value in fields.items():
            values[name][value] += 1
    names = sorted(values, key=lambda name: (name in BUILT_IN, -values[name].total(), name))
    return {name: values[name] for name in (*names[:MOST_FIELDS], *BUILT_IN) if name in values}


def asked_values(filters: Sequence[str]) -> dict[str, list[str]]:
    """From `name:value` filters, the values of each name."""
    asked = defaultdict(list)
    for name, _, value in (text.partition(":") for text in filters):
        asked[name].append(value)
    return asked
