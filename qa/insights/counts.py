"""What each call adds to the totals. All counts are whole numbers, so sums never drift.

`figures.Figures` reads the names that are written here.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, Max, Q

from qa.agents.models import RubricVersion
from qa.calls.models import Call, Scorecard, Turn
from qa.calls.rows import load_calls
from qa.calls.standing import StandingVerdict
from qa.insights.conversion import BOOKED, attempt_of
from qa.insights.days import facts_of
from qa.insights.findings import StandingFinding, points_lost, standing_findings
from qa.insights.follow_ups import HARMFUL
from qa.insights.grouper import Grouper
from qa.insights.models import CountedCall, Occurrence
from scoring.audio.figures import RESPONSES, measured
from scoring.audio.measures import Measures
from scoring.rubric import Rubric
from scoring.scorecard import DIMENSIONS, Voice

TENTHS = 10
HUNDREDTHS = 100
LONGEST_LATENCY_MS = 30_000


@dataclass
class Counted:
    calls: list[CountedCall] = field(default_factory=list)
    occurrences: list[Occurrence] = field(default_factory=list)


def count_calls(agent_id: int, pks: Sequence[int]) -> Counted:
    """Unsaved rows for those of the calls that exist and have a scorecard."""
    found = Call.objects.live().filter(pk__in=pks).select_related("scorecard").order_by("pk")
    unread = ("details", "scorecard__verdict", "scorecard__claims", "scorecard__caps")
    cards = {call: call.scorecard for call in found.defer(*unread) if call.scorecard}
    versions = RubricVersion.objects.in_bulk({card.rubric_version_id for card in cards.values()})
    rubrics = {call.pk: versions[card.rubric_version_id].rubric for call, card in cards.items()}
    verdicts = {call.pk: stored for call in cards if (stored := StandingVerdict.stored(call))}
    findings = standing_findings(list(cards), verdicts)
    turns = Turn.objects.filter(call__in=list(rubrics)).order_by().values("call")
    spoken = {
        row["call"]: row
        for row in turns.annotate(
            latencies=ArrayAgg("latency_ms", filter=Q(speaker="agent", latency_ms__isnull=False)),
            last_word=Max("number", filter=Q(speaker="caller")),
            with_speech=Count("speech"),
            exact=Count("latency_ms", filter=Q(latency_is_lower_bound=False)),
        )
    }
    heard = [pk for pk, row in spoken.items() if row["with_speech"] and not row["exact"]]
    for pk, responses in _responses_ms(heard).items():
        spoken[pk]["latencies"] = responses or spoken[pk]["latencies"]

    counted, grouper, facts = Counted(), Grouper(agent_id), facts_of(agent_id)
    for call, card in cards.items():
        rubric, standing, said = rubrics[call.pk], findings[call.pk], spoken.get(call.pk)
        verdict = verdicts.get(call.pk) or card
        counts = _verdict_counts(call, card, verdict, rubric)
        counts.update(f"latency_ms.{_rounded_up(ms)}" for ms in (said and said["latencies"]) or ())
        counts["timed"] = int(bool(said and said["latencies"]))
        counts.update(_voice_counts(Voice.model_validate(card.voice)))
        is_scored = call.standing_score is not None
        attempt = attempt_of(call.intent, call.outcome, standing, rubric) if is_scored else None
        cause = attempt.finding if attempt else None
        if attempt:
            counts[f"booking.{attempt.result}"] = 1
            if attempt.result == BOOKED and "false_confirmation" in verdict.unchecked:
                counts["unconfirmed_bookings"] = 1
        points = points_lost(standing, rubric, verdict.dimensions) if is_scored else []
        counted.occurrences += _occurrences(call, standing, points, cause, grouper, counts)
        counted.calls.append(
            CountedCall(
                call_id=call.pk,
                agent_id=agent_id,
                occurred_at=call.occurred_at,
                day=facts.local(call.occurred_at).date(),
                agent_version=call.agent_version,
                awaits_audit=call.audits_due > 0,
                counts=dict(+counts),
                booking=attempt.result if attempt else "",
                booking_turn=(cause and cause.turn) or (said["last_word"] if said else None),
                needs_follow_up=not call.expired_at
                and any(item.criterion in HARMFUL for item in standing),
            )
        )
    return counted


def dimension_key(name: str) -> str:
    """A rubric's own dimension is set apart, since it may be called `booking` or `score`."""
    return name if name in DIMENSIONS else f"dimension.{name}"


def _responses_ms(pks: Sequence[int]) -> dict[int, list[int]]:
    """For calls whose source gave no response times, but whose speech is timed."""
    calls = list(Call.objects.filter(pk__in=pks))
    return {
        row.pk: list(Measures(call).responses_ms.values())
        for row, call in zip(calls, load_calls(calls), strict=True)
    }


def _voice_counts(voice: Voice) -> dict[str, int]:
    counts = {}
    for name, value in measured(voice).items():
        if name not in RESPONSES:  # Those are counted by the turn.
            counts[f"voice.{name}.calls"] = 1
            counts[f"voice.{name}.sum"] = round(value * HUNDREDTHS)
    return counts


def _verdict_counts(
    call: Call, card: Scorecard, verdict: StandingVerdict | Scorecard, rubric: Rubric
) -> Counter[str]:
    """The gaps and checks are the machine's. The rest is the verdict that stands."""
    status = call.status if verdict.score is None else Call.Status.SCORED
    counts = Counter({"calls": 1, f"status.{status}": 1})
    counts.update({f"gap.{gap}" for gap in card.gaps.values()})
    caps = rubric.cap_criteria
    counts.update({f"cap_gap.{gap}" for name, gap in card.gaps.items() if name in caps})
    # A call that the judge could not read still had its records checked.
    if status != Call.Status.NOT_SCORABLE or card.gaps:
        counts[f"intent.{call.intent}"] = 1
        counts.update(f"unchecked.{name}.{call.intent}" for name in verdict.unchecked)
    if status != Call.Status.SCORED:
        return counts

    counts[f"outcome.{call.outcome}"] = 1
    counts["partly_checked"] = int(verdict.partly_checked)
    state = "capped" if call.standing_caps else "undecided" if verdict.partly_checked else "clear"
    counts[f"caps.{state}"] = 1
    counts.update(f"cap.{name}" for name in call.standing_caps)
    counts.update(f"cap_unchecked.{name}" for name in verdict.unchecked if name in caps)
    if call.judge_id:
        counts[f"judge.{call.judge_id}"] = 1
    if verdict.band:
        counts[f"band.{verdict.band}"] = 1
    dimensions = {dimension_key(name): value for name, value in verdict.dimensions.items()}
    for name, value in {"score": verdict.score, **dimensions}.items():
        if value is not None:
            # Kept as points lost: most are 0, and a 0 takes no room.
            lost = round((100 - value) * TENTHS)
            counts.update({f"{name}.calls": 1, f"{name}.lost": lost, f"{name}.squares": lost**2})
            counts[f"{name}.docked"] = int(lost > 0)
    counts.update(_coverage_counts(card, verdict, rubric))
    return counts


def _coverage_counts(
    card: Scorecard, verdict: StandingVerdict | Scorecard, rubric: Rubric
) -> dict[str, int]:
    if card.coverage is None:
        return {}
    left = {
        rubric.criteria[name].dimension for name in verdict.unchecked if name in rubric.criteria
    }
    return {
        "checks.calls": 1,
        "checks.made": card.coverage["checked"],
        "checks.applicable": card.coverage["applicable"],
        **{
            f"{dimension_key(name)}.{'partly' if name in left else 'fully'}": 1
            for name, value in verdict.dimensions.items()
            if value is not None
        },
    }


def _occurrences(
    call: Call,
    findings: Sequence[StandingFinding],
    points: Sequence[float],
    cause: StandingFinding | None,
    grouper: Grouper,
    counts: Counter[str],
) -> list[Occurrence]:
    """Also adds each pattern's share to `counts`."""
    grouped: dict[int, list[StandingFinding]] = defaultdict(list)
    earlier = Occurrence.objects.filter(call=call) if call.expired_at and findings else ()
    kept = {occurrence.pattern_id for occurrence in earlier}
    for index, finding in enumerate(findings):
        key = grouper.pattern_of(finding.deduction, call.intent, kept).pk
        grouped[key].append(finding)
        counts[f"pattern.{key}.points"] += round(points[index] * TENTHS) if points else 0

    occurrences = []
    for key, alike in grouped.items():
        first = cause if cause and cause in alike else alike[0]
        is_confirmed = any(finding.is_confirmed for finding in alike)
        counts[f"pattern.{key}.calls"] = 1
        counts[f"pattern.{key}.confirmed"] = int(is_confirmed)
        counts[f"pattern.{key}.lost_bookings"] = int(first is cause)
        occurrences.append(
            Occurrence(
                pattern_id=key,
                call_id=call.pk,
                occurred_at=call.occurred_at,
                awaits_audit=call.audits_due > 0,
                reason=first.deduction.reason,
                quote=first.deduction.quote,
                turn=first.turn,
                is_confirmed=is_confirmed,
                lost_booking=first is cause,
            )
        )
    return occurrences


def _rounded_up(latency_ms: int) -> int:
    step = 100 if latency_ms <= 3000 else 500 if latency_ms <= 10_000 else 5000
    return min(math.ceil(latency_ms / step) * step, LONGEST_LATENCY_MS)
