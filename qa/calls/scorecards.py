"""Storing scorecards, and making each the current one of its call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from qa.agents.models import JudgeVersion, RubricVersion
from qa.calls.bulk import copy_records, copy_rows, json_text, reserve_ids
from qa.calls.models import Call, Deduction, Scorecard, ToolCall, Turn
from qa.calls.models.scorecard import COPIED_FIELDS
from qa.calls.signals import calls_scored, decided_calls_scored
from scoring import scorecard as plain
from scoring.storable import storable
from scoring.verdict import Verdict

# One statement for the batch: `bulk_update` would spend longer building its SQL than scoring took.
_MAKE_CURRENT = """
    UPDATE calls_call AS call
    SET scorecard_id = card.id, status = card.status, score = card.score,
        judge_id = CASE WHEN card.verdict IS NOT NULL THEN card.judge_id END,
        band = coalesce(card.band, ''), intent = coalesce(card.intent, ''), outcome = card.outcome,
        partly_checked = card.partly_checked, caps = fired.caps, criteria = fired.criteria,
        standing_score = card.score, standing_band = coalesce(card.band, ''),
        standing_caps = fired.caps, standing_criteria = fired.criteria,
        scoring_due_at = NULL, scoring_attempts = 0, revision = call.revision + 1
    FROM calls_scorecard AS card, LATERAL (
        SELECT
            ARRAY(SELECT (cap ->> 'criterion')::varchar FROM jsonb_array_elements(card.caps) cap),
            ARRAY(
                SELECT DISTINCT criterion FROM calls_deduction
                WHERE scorecard_id = card.id ORDER BY 1
            )
        OFFSET 0 -- Or PostgreSQL runs each subquery once for every use.
    ) AS fired (caps, criteria)
    WHERE card.id = ANY(%s) AND call.id = card.call_id
    RETURNING call.id, call.decided_at
"""


@dataclass(frozen=True)
class Scored:
    """A scorecard for a call, as that call stood when its row was read."""

    call: Call
    scorecard: plain.Scorecard
    verdict: Verdict | None = None
    verdict_key: str = ""


@transaction.atomic
def save_scorecards(
    results: Sequence[Scored], *, rubric_version: RubricVersion, judge: JudgeVersion
) -> list[Scored]:
    """Store and return the results that nothing has overtaken since their calls were read."""
    locked = Call.objects.filter(pk__in=[result.call.pk for result in results]).order_by("pk")
    revisions = dict(locked.select_for_update(no_key=True).values_list("pk", "revision"))
    fresh = [result for result in results if revisions.get(result.call.pk) == result.call.revision]
    cards = dict(zip(reserve_ids(Scorecard, len(fresh)), fresh, strict=True))
    shared = {
        "rubric_version_id": rubric_version.pk,
        "judge_id": judge.pk,
        "created_at": timezone.now(),
    }
    copy_records(Scorecard, (_record(pk, result) | shared for pk, result in cards.items()))
    _save_deductions(cards)
    with connection.cursor() as cursor:
        cursor.execute(_MAKE_CURRENT, [list(cards)])
        decided = [pk for pk, decided_at in cursor.fetchall() if decided_at]
    calls_scored.send(Call, agent_id=judge.agent_id, pks=[result.call.pk for result in fresh])
    if decided:
        decided_calls_scored.send(Call, pks=decided)
    return fresh


def _record(pk: int, result: Scored) -> dict[str, Any]:
    copied = storable(result.scorecard.model_dump(include=set(COPIED_FIELDS)))
    verdict = result.verdict and storable(result.verdict.model_dump(exclude_defaults=True))
    return {
        "id": pk,
        "call_id": result.call.pk,
        "verdict": None if verdict is None else json_text(verdict),
        "verdict_key": result.verdict_key,
        **copied,
        **{name: json_text(copied[name]) for name in ("dimensions", "caps", "claims", "gaps")},
        "voice": result.scorecard.voice.model_dump_json(exclude_none=True),
        "coverage": copied["coverage"] and json_text(copied["coverage"]),
    }


def _save_deductions(cards: Mapping[int, Scored]) -> None:
    found = [(card, item) for card, result in cards.items() for item in result.scorecard.deductions]
    deductions = dict(zip(reserve_ids(Deduction, len(found)), found, strict=True))
    copy_records(
        Deduction,
        (
            storable(deduction.model_dump(exclude={"turns", "tool_calls"}))
            | {"id": pk, "scorecard_id": card, "record": deduction.record or ""}
            | {"basis": deduction.basis or ""}
            for pk, (card, deduction) in deductions.items()
        ),
    )
    for field, model in (("turns", Turn), ("tool_calls", ToolCall)):
        cited = [
            (pk, cards[card].call.pk, number)
            for pk, (card, deduction) in deductions.items()
            for number in set(getattr(deduction, field))
        ]
        candidates = model.objects.filter(call__in={call for _, call, _ in cited}).order_by()
        pks = {
            (call, number): pk
            for call, number, pk in candidates.values_list("call", "number", "pk")
        }
        copy_rows(
            getattr(Deduction, field).through,
            ("deduction_id", f"{model._meta.model_name}_id"),
            ((deduction, pks[call, number]) for deduction, call, number in cited),
        )
