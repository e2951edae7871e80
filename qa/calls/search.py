"""Finding calls by what was said, by a field, by an id or by who called."""

from collections.abc import Sequence
from typing import Any

from django.contrib.postgres.search import SearchQuery
from django.db.models import Count, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In

from qa.agents.models import Agent
from qa.calls.callers import STORED_NUMBER, phone_number
from qa.calls.fields import LANGUAGE, value_of
from qa.calls.models import Alias, Call, CallQuerySet, SearchText
from qa.calls.rows import SEARCH_CONFIG
from qa.calls.search_text import fold

FEW_MATCHES = 1000
NEWEST_CALLS = 500
OFTEN = 8
"""With this many matches in the newest calls, a page of them is within some 2,000 calls."""


def search(calls: CallQuerySet, text: str) -> CallQuerySet:
    """`text` is in web-search syntax: "a phrase", or, -without.

    PostgreSQL takes any word to be spread evenly, and in at least one call of 200. Given a plain
    join it reads the calls newest first until it has a page. For a word that is rare, or was last
    said months ago, that is nearly all of them, so those matches are looked up beforehand.
    """
    words = SearchQuery(fold(text), search_type="websearch", config=SEARCH_CONFIG)
    named, said = _named(text), SearchText.objects.filter(words=words).values("call")
    matches = named.union(said, all=True).values_list("pk", flat=True)
    found = list(matches[: FEW_MATCHES + 1])
    if len(found) > FEW_MATCHES:
        if _is_soon_found(words, calls):
            joined = calls.filter(search_text__words=words)
            return calls.filter(pk__in=matches) if named.exists() else joined
        found = list(matches)
    # Given as a list of values, these too might be sought newest first.
    return calls.filter(pk__in=RawSQL("SELECT unnest(%s::bigint[])", [found]))


def with_field(calls: CallQuerySet, name: str, values: Sequence[str]) -> CallQuerySet:
    """Those that have any of these values. "" is for calls without the field."""
    if name == LANGUAGE or "" in values:
        return calls.filter(In(value_of(name), values))
    held = (Q(search_text__fields__contains={name: value}) for value in values)
    return calls.filter(Q(*held, _connector=Q.OR))


def _named(text: str) -> QuerySet[Call, Any]:
    # Naming the agents lets both unique indexes serve, since each starts with the agent.
    agents = Agent.objects.values("pk")
    by_id = Call.objects.filter(agent__in=agents, external_id=text).values("pk")
    by_alias = Alias.objects.filter(agent__in=agents, name=text).values("call")
    return by_id.union(by_alias, calls_from(text).values("pk"), all=True)


def _is_soon_found(words: SearchQuery, calls: CallQuerySet) -> bool:
    """Whether reading `calls` newest first soon fills a page, or comes to their end."""
    newest = calls.order_by("-occurred_at").values("pk")[:NEWEST_CALLS]
    read = SearchText.objects.filter(call__in=newest).aggregate(
        calls=Count("pk"), matches=Count("pk", filter=Q(words=words))
    )
    return bool(read["matches"] >= OFTEN or read["calls"] < NEWEST_CALLS)


def calls_from(caller: str) -> CallQuerySet:
    """The calls of one caller, given as a phone number or exactly as a source names them."""
    number = phone_number(caller)
    same = Q(number=number) if number else Q(caller=caller)
    return Call.objects.alias(number=STORED_NUMBER).filter(same, ~Q(caller=""))
