"""Finding calls by what was said, by a field, by an id or by who called."""

from collections.abc import Sequence

from django.contrib.postgres.aggregates import ArrayAgg
from django.contrib.postgres.search import SearchQuery
from django.db.models import Q, QuerySet, TextField
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.db.models.lookups import In

from qa.agents.models import Agent
from qa.calls.callers import STORED_NUMBER, phone_number
from qa.calls.fields import LANGUAGE, value_of
from qa.calls.models import Alias, Call, CallQuerySet, SearchText
from qa.calls.rows import SEARCH_CONFIG
from qa.calls.search_text import fold
from qa.queries import counts, prepared

NEWEST_CALLS = 500
OFTEN = 8
"""With this many matches in the newest calls, a page of them is within some 2,000 calls."""


def search(calls: CallQuerySet, text: str) -> CallQuerySet:
    """`text` is in web-search syntax: "a phrase", or, -without."""
    said = Q(words=SearchQuery(fold(text), search_type="websearch", config=SEARCH_CONFIG))
    number = phone_number(text)
    return _matching(calls, said, also=_named(bool(number), text=text, caller=number or text))


def with_field(calls: CallQuerySet, name: str, values: Sequence[str]) -> CallQuerySet:
    """Those that have any of these values. "" is for calls without the field."""
    if name == LANGUAGE or "" in values:
        return calls.filter(In(value_of(name), values))
    held = (Q(fields__contains={name: value}) for value in values)
    return _matching(calls, Q(*held, _connector=Q.OR))


def _matching(calls: CallQuerySet, condition: Q, also: Sequence[int] = ()) -> CallQuerySet:
    """The calls whose `SearchText` meets `condition`.

    PostgreSQL takes any word or value to be spread evenly. Given a plain join it reads the calls
    newest first until it has a page. For one that is rare, or was last seen months ago, that is
    nearly all of them, so those matches are looked up beforehand.
    """
    matches = SearchText.objects.filter(condition)
    if not also and _is_soon_found(condition, calls):
        return calls.filter(pk__in=matches.values("call"))
    # They stay one text, which Python need not read and write out again for each query.
    found = matches.aggregate(keys=Cast(ArrayAgg("call"), TextField()))["keys"]
    if not (found or also):
        return calls.none()
    # Given as a list of values, these too might be sought newest first.
    keys = RawSQL("SELECT unnest(%s::bigint[] || %s::bigint[])", [found or "{}", list(also)])
    return calls.filter(pk__in=keys)


@prepared
def _named(is_number: bool, *, text: str, caller: str) -> QuerySet[Call, int]:
    # Naming the agents lets both unique indexes serve, since each starts with the agent.
    agents = Agent.objects.values("pk")
    by_id = Call.objects.filter(agent__in=agents, external_id=text).values_list("pk", flat=True)
    by_alias = Alias.objects.filter(agent__in=agents, name=text).values("call")
    return by_id.union(by_alias, _from(is_number, caller).values("pk"), all=True)


def _is_soon_found(condition: Q, calls: CallQuerySet) -> bool:
    """Whether reading `calls` newest first soon fills a page, or comes to their end."""
    newest = calls.order_by("-occurred_at").values("pk")[:NEWEST_CALLS]
    matches = SearchText.objects.filter(condition, call__in=newest).values("pk")[:OFTEN]
    read, found = counts([newest, matches])
    return found == OFTEN or read < NEWEST_CALLS


def calls_from(caller: str) -> CallQuerySet:
    """The calls of one caller, given as a phone number or exactly as a source names them."""
    number = phone_number(caller)
    return _from(bool(number), number or caller)


def _from(is_number: bool, caller: str) -> CallQuerySet:
    same = Q(number=caller) if is_number else Q(caller=caller)
    return Call.objects.alias(number=STORED_NUMBER).filter(same, ~Q(caller=""))
