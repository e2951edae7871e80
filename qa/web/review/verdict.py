"""The right-hand side of the review screen: the scorecard, and what people made of it."""

from dataclasses import dataclass
from typing import Any

from django.shortcuts import get_object_or_404

from qa.accounts.models import User
from qa.calls.models import Call, Scorecard
from qa.reviews.models import Finding, Mark, Review
from qa.web.access import Request
from qa.web.fields import whole_number
from qa.web.timeline import ToolEntry, timeline
from scoring import call as plain
from scoring.rubric import Criterion, Rubric
from scoring.scorecard import CheckedClaim, Deduction
from scoring.scorecard import Scorecard as PlainScorecard


@dataclass(frozen=True)
class FindingRow:
    pk: int
    deduction: Deduction
    criterion: Criterion
    decision: str
    own_mark: str
    """What this reviewer said of the criterion in their blind audit, if they gave one."""


@dataclass(frozen=True)
class SaidAndWritten:
    claim: CheckedClaim | None
    write: ToolEntry | None


def verdict_context(
    request: Request, call: Call, conversation: plain.Call, undone: Review | None
) -> dict[str, Any]:
    pk = whole_number(request.GET, "scorecard") or call.scorecard_id
    stored = get_object_or_404(Scorecard.objects.one_with_deductions(), call=call, pk=pk)
    scorecard, rubric = stored.to_plain(call), stored.rubric_version.rubric

    reviews = list(call.reviews.select_related("reviewer"))
    review = next((review for review in reviews if review.undone_at is None), None)
    starting_from = undone or review
    findings = list(starting_from.findings.all()) if starting_from else []
    marks = _own_marks(call, request.user) if call.drawn_for_audit else []
    rows = _finding_rows(stored, rubric, findings, marks)
    return {
        "stored": stored,
        "scorecard": scorecard,
        "rubric": rubric,
        "is_earlier": stored.pk != call.scorecard_id,
        "dimensions": [(name, scorecard.dimensions.get(name)) for name in rubric.dimensions],
        "findings": rows,
        "said_and_written": _said_and_written(scorecard, conversation, rubric),
        "addable": {k: v for k, v in rubric.criteria.items() if k != "assertion_failed"},
        "review": review,
        "reviews": reviews,
        "added": [finding for finding in findings if finding.deduction_id is None],
        "history": call.scorecards.select_related("rubric_version", "judge")
        .only("call", "created_at", "score", "status", "rubric_version__number", "judge__version")
        .order_by("-pk"),
        "start": {
            "deductions": {row.pk: row.decision for row in rows if row.decision},
            "added": _added(rows, findings, [] if starting_from else marks, rubric),
            "note": starting_from.note if starting_from else "",
        },
    }


def _own_marks(call: Call, user: User) -> list[Mark]:
    return list(Mark.objects.filter(audit__call=call, audit__reviewer=user))


def _finding_rows(
    stored: Scorecard, rubric: Rubric, findings: list[Finding], marks: list[Mark]
) -> list[FindingRow]:
    """The worst first. A decision carries over to the same finding on a later scorecard."""
    by_pk = {finding.deduction_id: finding.decision for finding in findings}
    by_evidence = {
        (finding.criterion, tuple(finding.turns), finding.reason): finding.decision
        for finding in findings
        if finding.deduction_id
    }
    labels = {mark.criterion: mark.label for mark in marks}
    rows = []
    for row in stored.deductions.all():
        deduction = row.to_plain()
        evidence = (deduction.criterion, deduction.turns, deduction.reason)
        decision = by_pk.get(row.pk) or by_evidence.get(evidence, "")
        criterion = rubric.criteria[deduction.criterion]
        rows.append(
            FindingRow(row.pk, deduction, criterion, decision, labels.get(row.criterion, ""))
        )
    return sorted(
        rows,
        key=lambda row: (row.criterion.cap is None, row.criterion.cap or 0, -row.deduction.points),
    )


def _added(
    rows: list[FindingRow], findings: list[Finding], marks: list[Mark], rubric: Rubric
) -> list[dict[str, Any]]:
    """Earlier additions, or else the faults that the audit found and the machine did not."""
    found = {row.deduction.criterion for row in rows}
    added = [
        {"criterion": finding.criterion, "turns": finding.turns, "reason": finding.reason}
        for finding in findings
        if finding.deduction_id is None
    ]
    added += [
        {"criterion": mark.criterion, "turns": mark.turns, "reason": "Marked in the blind audit."}
        for mark in marks
        if mark.label == Mark.Label.FAIL and mark.criterion not in found
    ]
    return [finding for finding in added if finding["criterion"] in rubric.criteria]


def _said_and_written(
    scorecard: PlainScorecard, conversation: plain.Call, rubric: Rubric
) -> list[SaidAndWritten]:
    """Each claim beside its write, then the writes that the agent never spoke of."""
    entries = timeline(conversation, rubric)
    tools = {entry.number: entry for entry in entries if isinstance(entry, ToolEntry)}
    pairs = [SaidAndWritten(claim, tools.get(claim.tool_call or 0)) for claim in scorecard.claims]
    spoken_of = {claim.tool_call for claim in scorecard.claims}
    return pairs + [
        SaidAndWritten(None, entry)
        for number, entry in tools.items()
        if entry.is_write and entry.state != "failed" and number not in spoken_of
    ]
