"""What an erasure leaves that may be the same person's, for an admin to decide on."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from django.db.models import Q

from qa.calls.models import Call, ToolCall, Turn
from qa.calls.search import calls_from, search
from qa.privacy.traces import Traces, agents_countries, calls_of
from scoring.phones import is_phone, national_digits

MOST_OFFERED = 50


@dataclass(frozen=True)
class Related:
    callers: dict[str, int]
    """Who made the calls that were named by id, and how many other calls each has."""
    calls: list[Call]
    """Others' calls that mention the name or number, or come from one that ends alike."""

    def __bool__(self) -> bool:
        return bool(self.callers or self.calls)


def find_related(traces: Traces) -> Related:
    """Ask before erasing, while the calls still say who made them."""
    found, countries = set(traces.calls), agents_countries()
    theirs = Call.objects.filter(pk__in=found).exclude(caller="")
    callers: dict[str, int] = {}
    for caller in sorted(set(theirs.values_list("caller", flat=True))):
        if others := calls_of(caller, countries) - found:
            callers[caller] = len(others)
            found |= others
    rest = Call.objects.exclude(pk__in=found).filter(expired_at=None)
    if is_phone(traces.caller):
        rest = rest.filter(Q(pk__in=_mentioning(traces)) | Q(pk__in=calls_from(traces.caller)))
    else:
        rest = search(rest, '"{}"'.format(traces.caller.replace('"', " ")))
    newest = rest.select_related("agent").order_by("-occurred_at")
    return Related(callers, list(newest[:MOST_OFFERED]))


def _mentioning(traces: Traces) -> list[int]:
    last_four = national_digits(traces.caller)[-4:]
    turns = Turn.objects.filter(text__contains=last_four).exclude(call__in=traces.calls)
    tools = ToolCall.objects.filter(
        Q(arguments__icontains=last_four) | Q(result__icontains=last_four)
    ).exclude(call__in=traces.calls)
    rows: Iterable[tuple[Any, ...]] = chain(
        turns.order_by().values_list("call", "text").iterator(),
        tools.order_by().values_list("call", "arguments", "result").iterator(),
    )
    found = (row[0] for row in rows if traces.mention.is_in(str(row[1:])))
    return list(islice(found, MOST_OFFERED * 10))
