"""The findings that stand on a call: the machine's, less the rejected, plus what people added."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Min
from django.db.models.functions import Coalesce

from qa.calls.models import Call, Deduction
from qa.reviews.models import Finding, Review
from scoring import scorecard as plain
from scoring.rubric import Rubric
from scoring.tally import tally

_DEDUCTION_FIELDS = ("criterion", "dimension", "points", "source", "reason", "quote", "step")


@dataclass(frozen=True)
class Standing:
    deduction: plain.Deduction
    turn: int | None
    is_confirmed: bool

    @property
    def criterion(self) -> str:
        return self.deduction.criterion


def standing_findings(
    calls: Sequence[Call], rubrics: Mapping[int, Rubric]
) -> dict[int, list[Standing]]:
    """By call, as is `rubrics`. An unsure finding stands, but is not confirmed."""
    found: dict[int | None, list[Deduction]] = defaultdict(list)
    deductions = Deduction.objects.filter(scorecard__in=[call.scorecard_id for call in calls])
    first_turn = Coalesce(Min("turns__number"), Min("tool_calls__after_turn"))
    turns = {}
    for deduction in deductions.annotate(turn=first_turn).order_by("pk"):
        found[deduction.scorecard_id].append(deduction)
        turns[deduction.pk] = deduction.turn or None

    decided: dict[int, list[Finding]] = defaultdict(list)
    reviews = Review.objects.current().filter(call__in=[call.pk for call in calls])
    for finding in Finding.objects.filter(review__in=reviews).select_related("review"):
        decided[finding.review.call_id].append(finding)

    return {
        call.pk: _kept(call, found[call.scorecard_id], decided[call.pk], turns)
        + _added(call, decided[call.pk], rubrics[call.pk])
        for call in calls
    }


def points_lost(
    findings: Sequence[Standing], rubric: Rubric, dimensions: Mapping[str, float | None]
) -> list[float]:
    """The points that a call lost, shared among its findings by what each would cost alone."""
    applicable = {name for name in rubric.dimensions if dimensions.get(name) is not None}

    def cost(some: Sequence[Standing]) -> float:
        score = tally(rubric, [finding.deduction for finding in some], applicable).score
        return 0 if score is None else 100 - score

    alone = [cost([finding]) for finding in findings]
    if len(alone) < 2 or not sum(alone):
        return alone
    share = cost(findings) / sum(alone)
    return [points * share for points in alone]


def _kept(
    call: Call,
    deductions: Sequence[Deduction],
    findings: Sequence[Finding],
    turns: Mapping[int, int | None],
) -> list[Standing]:
    decisions = {finding.deduction_id: finding.decision for finding in findings}
    # After rescoring, a review speaks of older deductions, and carries over by criterion.
    carried = dict.fromkeys(call.rejected_criteria, Finding.Decision.REJECTED)
    carried |= dict.fromkeys(call.confirmed_criteria, Finding.Decision.CONFIRMED)
    kept = []
    for deduction in deductions:
        decision = decisions.get(deduction.pk) or carried.get(deduction.criterion)
        if decision != Finding.Decision.REJECTED:
            uncited = plain.Deduction.model_validate(
                {name: getattr(deduction, name) for name in _DEDUCTION_FIELDS}
            )
            is_confirmed = decision == Finding.Decision.CONFIRMED
            kept.append(Standing(uncited, turns[deduction.pk], is_confirmed))
    return kept


def _added(call: Call, findings: Sequence[Finding], rubric: Rubric) -> list[Standing]:
    """What a person confirmed and the current scorecard does not hold."""
    added = []
    for finding in findings:
        criterion = rubric.criteria.get(finding.criterion)
        if finding.review.scorecard_id == call.scorecard_id:
            is_new = finding.deduction_id is None
        else:
            is_new = finding.criterion not in call.criteria
        if criterion and is_new and finding.decision == Finding.Decision.CONFIRMED:
            deduction = plain.Deduction(
                criterion=finding.criterion,
                dimension=criterion.dimension,
                points=criterion.points,
                source="judge",
                reason=finding.reason,
            )
            added.append(Standing(deduction, min(finding.turns, default=None), True))
    return added
