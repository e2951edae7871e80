"""The topics of the requests that were not met."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Count, F, Q, Window
from django.db.models.functions import RowNumber

from calibration.rates import Rate
from qa.calls.models import CallQuerySet
from scoring.transcript import sentences_in

FEWEST_CALLS = 2
MOST_TOPICS = 6
_NAMED = re.compile(
    r"\b(?i:this is|name is|name['’]s|it['’]s|i['’]m|i am|mrs?\.?|ms\.?|soy|llamo|appelle|heiße)"
    r"((?: [A-ZÀ-Þ]\w+)+)"
)
UNMET = Q(standing_score__isnull=False) & (
    Q(outcome__in=("failed", "abandoned", "declined"))
    | Q(outcome__in=("escalated", "callback")) & ~Q(intent="callback")
    # The judge knew no such request, and nothing was done: what a rubric has not thought of.
    | Q(outcome="answered", intent="")
    | Q(standing_criteria__overlap=["task_failed", "false_confirmation"])
)


@dataclass(frozen=True)
class Request:
    call: int
    turn: int
    words: str
    caller: str


@dataclass(frozen=True)
class Topic:
    key: int
    title: str
    """The most typical of its unmet requests, in the caller's words."""
    unmet: Rate


@dataclass(frozen=True)
class UnmetTopics:
    commonest: list[Topic]
    others: int
    """Unmet requests that are in none of those."""
    indexed: int


def unmet_topics(calls: CallQuerySet) -> UnmetTopics:
    """This tells of the verdicts of `calls`."""
    indexed = calls.filter(vectors__isnull=False).values_list("vectors__topic")
    counted = indexed.annotate(
        unmet=Count("pk", filter=UNMET), scored=Count("standing_score"), total=Count("pk")
    )
    groups = list(counted.order_by("-unmet", "vectors__topic"))
    rates = {
        key: Rate.of(unmet, scored)
        for key, unmet, scored, _ in groups[: MOST_TOPICS + 1]  # One may be of no topic.
        if key and unmet >= FEWEST_CALLS
    }
    typical = typical_requests(calls, list(rates)[:MOST_TOPICS], each=1)
    topics = [Topic(key, typical[key][0].words, rates[key]) for key in rates if key in typical]
    return UnmetTopics(
        topics,
        others=sum(unmet for _, unmet, _, _ in groups) - sum(one.unmet.count for one in topics),
        indexed=sum(total for *_, total in groups),
    )


def met_requests(calls: CallQuerySet, *, besides: int, each: int) -> list[list[Request]]:
    """What callers most often ask for and get, by topic."""
    met = calls.filter(~UNMET, vectors__topic__isnull=False).exclude(vectors__topic=besides)
    counted = met.values_list("vectors__topic").annotate(count=Count("pk"))
    topics = [key for key, _ in counted.order_by("-count", "vectors__topic")[:MOST_TOPICS]]
    return list(typical_requests(calls, topics, each=each, among=~UNMET).values())


def typical_requests(
    calls: CallQuerySet, topics: Sequence[int], *, each: int, among: Q = UNMET
) -> dict[int, list[Request]]:
    """Each topic's requests, the most typical first. Their words are read from the turns."""
    order = Window(
        RowNumber(), partition_by="vectors__topic", order_by=("-vectors__typicality", "pk")
    )
    rows = (
        calls.filter(among, vectors__topic__in=topics, turns__number=F("vectors__request_turn"))
        .annotate(rank=order)
        .filter(rank__lte=each)
        .order_by("rank")
        .values_list(
            *("vectors__topic", "pk", "caller"),
            *("turns__number", "vectors__request_place", "turns__text"),
        )
    )
    requests: dict[Any, list[Request]] = defaultdict(list)
    for topic, pk, caller, turn, place, text in rows:
        requests[topic].append(
            Request(pk, turn, next(islice(sentences_in(text), place, None), text), caller)
        )
    return requests


def anonymous_words(requests: Sequence[Request]) -> list[str]:
    """For a rubric, which outlives its calls. Where each could identify its caller, that is cut.

    A capitalised word that several callers use is a product or a place, and no one's name.
    """
    from scoring.meaning.topics import PARTICULARS

    callers: dict[str, set[object]] = defaultdict(set)
    for one in requests:
        for found in PARTICULARS.findall(one.words):
            callers[found.strip()].add(one.caller or one.call)
    # Calls with no number may all be one person's.
    names = {
        word for one in requests for name in _NAMED.findall(one.words) for word in name.split()
    }
    shared = {word for word, who in callers.items() if len(who) > 1 and word.isalpha()} - names

    def cut(words: str) -> str:
        left = PARTICULARS.sub(lambda it: it[0] if it[0].strip() in shared else " …", words)
        return re.sub("( …)+", " …", left).strip()

    said = {one.words: cut(one.words) for one in requests}
    return [words for words in said if said[words] == words] or list(dict.fromkeys(said.values()))
