"""Caps that a person confirmed on a live call and that its scorecard did not have."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef

from qa.agents.models import Agent
from qa.calls.models import Call, Deduction
from qa.gold.models import GoldLabel
from qa.reviews.models import Finding, Review


@dataclass(frozen=True)
class Miss:
    call: Call
    criterion: str
    confirmed_at: datetime


def confirmed_misses(*, agent: Agent, since: datetime | None = None) -> list[Miss]:
    """Newest first, one for each call and criterion, from gold labels and from reviews.

    A criterion that the scorecard lists as unchecked was not passed, so it is no miss. A call may
    still be blind to a second reviewer: show it through `open_to`, or reveal it.
    """
    caps = agent.current_rubric().rubric.cap_criteria
    found = Deduction.objects.filter(
        scorecard=OuterRef("call__scorecard"), criterion=OuterRef("criterion")
    )
    labels = GoldLabel.objects.of(agent).standing().filter(label="fail", criterion__in=caps)
    labels = labels.filter(~Exists(found), call__kind=Call.Kind.LIVE)
    findings = Finding.objects.filter(
        deduction=None,
        criterion__in=caps,
        review__in=Review.objects.current().filter(call__agent=agent, call__kind=Call.Kind.LIVE),
    )
    if since:
        labels = labels.filter(created_at__gte=since)
        findings = findings.filter(review__created_at__gte=since)

    confirmed = [
        (label.created_at, label.call, label.criterion, label.call.scorecard)
        for label in labels.select_related("call__scorecard")
    ] + [
        (each.review.created_at, each.review.call, each.criterion, each.review.scorecard)
        for each in findings.select_related("review__call", "review__scorecard")
    ]
    misses: dict[tuple[int, str], Miss] = {}
    for when, call, criterion, card in sorted(confirmed, key=lambda item: item[0]):
        if card is None or card.status == Call.Status.INCOMPLETE or criterion in card.unchecked:
            continue
        if all(cap["criterion"] != criterion for cap in card.caps):
            misses.setdefault((call.pk, criterion), Miss(call, criterion, when))
    return list(reversed(misses.values()))
