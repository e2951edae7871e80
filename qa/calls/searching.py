"""Finding calls by what was said, by an id or by who called."""

from django.contrib.postgres.search import SearchQuery
from django.db.models import Q

from qa.agents.models import Agent
from qa.calls.callers import STORED_NUMBER, phone_number
from qa.calls.models import Alias, Call, CallQuerySet, SearchText
from qa.calls.rows import SEARCH_CONFIG


def search(calls: CallQuerySet, text: str) -> CallQuerySet:
    """`text` is in web-search syntax: "a phrase", or, -without."""
    words = SearchQuery(text, search_type="websearch", config=SEARCH_CONFIG)
    # Naming the agents lets both unique indexes serve, since each starts with the agent.
    agents = Agent.objects.values("pk")
    named = (
        Call.objects.filter(agent__in=agents, external_id=text)
        .values("pk")
        .union(
            Alias.objects.filter(agent__in=agents, name=text).values("call"),
            calls_from(text).values("pk"),
            all=True,
        )
    )
    if not named.exists():
        # A plain join can stop at a page of the newest calls. The union below finds every match.
        return calls.filter(search_text__words=words)
    said = SearchText.objects.filter(words=words).values("call")
    return calls.filter(pk__in=named.union(said, all=True))


def calls_from(caller: str) -> CallQuerySet:
    """The calls of one caller, given as a phone number or exactly as a source names them."""
    number = phone_number(caller)
    same = Q(number=number) if number else Q(caller=caller)
    return Call.objects.alias(number=STORED_NUMBER).filter(same, ~Q(caller=""))
