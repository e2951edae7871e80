"""Caps that a person confirmed on a live call and that its scorecard does not have."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, OuterRef

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.standing import StandingVerdict
from qa.gold.models import GoldLabel


@dataclass(frozen=True)
class Miss:
    call: Call
    criterion: str
    confirmed_at: datetime


def confirmed_misses(*, agent: Agent, since: datetime | None = None) -> list[Miss]:
    """Newest first, one for each call and criterion.

    A criterion that the scorecard lists as unchecked was not passed, so it is no miss. A call may
    still be blind to a second reviewer: show it through `open_to`, or reveal it.
    """
    caps = agent.current_rubric().rubric.cap_criteria
    faults = (*_standing_caps(agent, since), *_imported_faults(agent, caps, since))
    misses = [miss for miss in faults if miss.criterion in caps and _was_passed(miss)]
    return sorted(misses, key=attrgetter("confirmed_at"), reverse=True)


def _standing_caps(agent: Agent, since: datetime | None) -> Iterator[Miss]:
    calls = Call.objects.live().filter(agent=agent, decided_at__isnull=False)
    calls = calls.exclude(standing_caps__contained_by=F("caps")).select_related("scorecard")
    if since:
        calls = calls.filter(decided_at__gte=since)
    labels = GoldLabel.objects.standing().filter(call=OuterRef("pk"), label__in=GoldLabel.UNSETTLED)
    doubted = calls.annotate(in_doubt=ArraySubquery(labels.values("criterion")))
    for call in doubted:
        in_doubt = call.in_doubt  # type: ignore[attr-defined]  # The stubs miss the annotation.
        verdict = StandingVerdict.stored(call)
        for name, decided in verdict.decided.items() if verdict else ():
            is_retracted = decided.source == "audit" and name in in_doubt
            is_recent = since is None or decided.at >= since
            if decided.label == "fail" and is_recent and not is_retracted:
                yield Miss(call, name, decided.at)


def _imported_faults(agent: Agent, caps: tuple[str, ...], since: datetime | None) -> Iterator[Miss]:
    """A file's word counts where nobody here has decided the criterion."""
    labels = GoldLabel.objects.of(agent).standing()
    labels = labels.filter(
        origin=GoldLabel.Origin.IMPORT, label="fail", criterion__in=caps, call__kind=Call.Kind.LIVE
    )
    if since:
        labels = labels.filter(created_at__gte=since)
    first = labels.order_by("call_id", "criterion", "pk").distinct("call_id", "criterion")
    for label in first.select_related("call__scorecard"):
        verdict = StandingVerdict.stored(label.call)
        if not verdict or label.criterion not in verdict.decided:
            yield Miss(label.call, label.criterion, label.created_at)


def _was_passed(miss: Miss) -> bool:
    card = miss.call.scorecard
    if card is None or card.status == Call.Status.INCOMPLETE:
        return False
    return miss.criterion not in (*card.unchecked, *miss.call.criteria)
