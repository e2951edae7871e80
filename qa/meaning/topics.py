"""The topics of the requests that were not met."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from django.db.models import Count, F, Q, Window
from django.db.models.functions import RowNumber

from calibration.rates import Rate
from qa.calls.models import CallQuerySet
from scoring.transcript import sentences_in

FEWEST_CALLS = 2
MOST_TOPICS = 6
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
    counts = {
        "all": Count("pk"),
        "scored": Count("standing_score"),
        "unmet": Count("pk", filter=UNMET),
    }
    indexed = calls.filter(vectors__isnull=False)
    groups = list(
        indexed.values(key=F("vectors__topic")).annotate(**counts).order_by("-unmet", "key")
    )
    common = [one for one in groups if one["key"] and one["unmet"] >= FEWEST_CALLS][:MOST_TOPICS]
    typical = typical_requests(calls, [one["key"] for one in common], each=1)
    topics = [
        Topic(one["key"], found[0].words, Rate.of(one["unmet"], one["scored"]))
        for one in common
        if (found := typical[one["key"]])
    ]
    return UnmetTopics(
        topics,
        others=sum(one["unmet"] for one in groups) - sum(topic.unmet.count for topic in topics),
        indexed=sum(one["all"] for one in groups),
    )


def typical_requests(
    calls: CallQuerySet, topics: Sequence[int], *, each: int
) -> dict[int, list[Request]]:
    """Each topic's unmet requests, the most typical first. Their words are read from the turns."""
    order = Window(
        RowNumber(), partition_by="vectors__topic", order_by=("-vectors__typicality", "pk")
    )
    rows = (
        calls.filter(UNMET, vectors__topic__in=topics, turns__number=F("vectors__request_turn"))
        .annotate(rank=order)
        .filter(rank__lte=each)
        .order_by("rank")
        .values_list(
            "vectors__topic", "pk", "turns__number", "vectors__request_place", "turns__text"
        )
    )
    requests = defaultdict(list)
    for topic, pk, turn, place, text in rows:
        requests[topic].append(
            Request(pk, turn, next(islice(sentences_in(text), place, None), text))
        )
    return requests
