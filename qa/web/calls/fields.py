"""The calls' own fields in the list: the panel that filters by them, and their columns."""

from dataclasses import dataclass

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from qa.calls.fields import BUILT_IN, LANGUAGE, asked_values, recent_values
from qa.insights.filters import CountedCallFilter
from qa.web.access import Request
from qa.web.templatetags.components import words

MOST_COLUMNS = 6
MOST_OFFERED = 100
TYPED = "field."
"""The panel's boxes are named `field.clinic`. The list's address has `field=clinic:Northside`."""


@dataclass(frozen=True)
class Choice:
    name: str
    offered: list[str]
    is_column: bool


def columns_of(parameters: QueryDict) -> list[str]:
    return list(dict.fromkeys(parameters.getlist("column")))[:MOST_COLUMNS]


def shown_value(name: str, value: str) -> str:
    if not value:
        return "Not set"
    return words(value) if name in BUILT_IN and name != LANGUAGE else value


@require_safe
def panel(request: Request) -> HttpResponse:
    """Fetched when it is opened, so that the list does not pay for it."""
    scope = {name: request.GET.get(name, "") for name in ("agent", "kind")}
    values = recent_values(CountedCallFilter(scope, request=request).qs)
    columns = columns_of(request.GET)
    names = dict.fromkeys((*values, *columns, *asked_values(request.GET.getlist("field"))))
    choices = [
        Choice(name, sorted(values.get(name, ()), key=str.casefold)[:MOST_OFFERED], name in columns)
        for name in names
    ]
    kept = [
        (name, value)
        for name, given in request.GET.lists()
        for value in given
        if name not in ("column", "before", "after")
    ]
    context = {"choices": choices, "kept": kept, "most": MOST_COLUMNS}
    return render(request, "calls/fields.html", context)
