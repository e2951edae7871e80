"""The findings of calls' standing verdicts, each with the turn that shows it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Min
from django.db.models.functions import Coalesce

from qa.calls.models import Call, Deduction, ToolCall
from qa.calls.standing import StandingVerdict
from scoring import scorecard as plain
from scoring.rubric import Rubric
from scoring.tally import tally

_DEDUCTION_FIELDS = ("criterion", "dimension", "points", "source", "reason", "quote", "step")


@dataclass(frozen=True)
class StandingFinding:
    deduction: plain.Deduction
    turn: int | None
    is_confirmed: bool

    @property
    def criterion(self) -> str:
        return self.deduction.criterion


def standing_findings(
    calls: Sequence[Call], verdicts: Mapping[int, StandingVerdict]
) -> dict[int, list[StandingFinding]]:
    """By call. `verdicts` has those that people have decided something about."""
    found: dict[int, list[StandingFinding]] = defaultdict(list)
    undecided = {call.scorecard_id: call.pk for call in calls if call.pk not in verdicts}
    first_turn = Coalesce(Min("turns__number"), Min("tool_calls__after_turn"))
    deductions = Deduction.objects.filter(scorecard__in=undecided).annotate(turn=first_turn)
    for row in deductions.order_by("pk"):
        uncited = plain.Deduction(**{name: getattr(row, name) for name in _DEDUCTION_FIELDS})
        found[undecided[row.scorecard_id]].append(StandingFinding(uncited, row.turn or None, False))

    tools = ToolCall.objects.filter(call__in=verdicts).values_list("call", "number", "after_turn")
    after = {(call, number): turn for call, number, turn in tools}
    for pk, verdict in verdicts.items():
        for each in verdict.deductions:
            turns = each.turns or [after[pk, number] for number in each.tool_calls]
            is_confirmed = each.decided_by != "machine"
            found[pk].append(StandingFinding(each, min(turns, default=0) or None, is_confirmed))
    return found


def points_lost(
    findings: Sequence[StandingFinding], rubric: Rubric, dimensions: Mapping[str, float | None]
) -> list[float]:
    """The points that a call lost, shared among its findings by what each would cost alone."""
    applicable = {name for name in rubric.dimensions if dimensions.get(name) is not None}

    def cost(some: Sequence[StandingFinding]) -> float:
        score = tally(rubric, [finding.deduction for finding in some], applicable).score
        return 0 if score is None else 100 - score

    alone = [cost([finding]) for finding in findings]
    if len(alone) < 2 or not sum(alone):
        return alone
    share = cost(findings) / sum(alone)
    return [points * share for points in alone]
