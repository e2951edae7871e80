"""The right-hand side of the review screen: the scorecard, and what people made of it."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet

from qa.accounts.models import User
from qa.calls import models
from qa.calls.models import Call, Scorecard
from qa.calls.models.scorecard import scorecards_named
from qa.calls.standing import StandingVerdict
from qa.gold.models import GoldLabel
from qa.queries import prepared
from qa.reviews.models import Finding, Mark, Review
from qa.reviews.standing import deductions_meant
from qa.reviews.work import Work, work_on
from qa.scenarios.models import Scenario
from qa.web.access import Request, only
from qa.web.fields import whole_number
from qa.web.timeline import ToolEntry, timeline
from scoring import call as plain
from scoring.audio.figures import in_words
from scoring.rubric import Criterion, Rubric
from scoring.scorecard import CheckedClaim, Deduction
from scoring.scorecard import Scorecard as PlainScorecard

Meant = list[tuple[Finding, models.Deduction | None]]
"""A review's findings, each with its deduction on the scorecard that is shown."""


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
    pk = whole_number(request.GET, "scorecard") or call.scorecard_id or 0
    stored = only(scorecards_named(call=call.pk, pk=pk))
    scorecard, rubric = stored.to_plain(call), stored.rubric_version.rubric

    is_earlier = stored.pk != call.scorecard_id
    reviews = _reviews(call=call.pk)
    work = _work_on_earlier(stored, reviews) if is_earlier else work_on(call, reviews)
    start = work
    if undone:
        start = replace(work, review=undone, findings=list(undone.findings.all()))
    meant = list(zip(start.findings, deductions_meant(start.findings, stored), strict=True))
    rows = _finding_rows(stored, rubric, meant, work.marks, request.user)
    added = _added(stored, meant, start, rubric)
    standing = None if is_earlier else StandingVerdict.stored(call)
    verdict = standing or scorecard
    lifted = [cap for cap in scorecard.caps if cap not in verdict.caps]
    return {
        "verdict": verdict,
        "caps": [(cap, cap not in lifted) for cap in (*verdict.caps, *lifted)],
        "stored": stored,
        "scorecard": scorecard,
        "voice": in_words(scorecard.voice),
        "rubric": rubric,
        "is_earlier": is_earlier,
        "dimensions": [(name, verdict.dimensions.get(name)) for name in rubric.dimensions],
        "findings": rows,
        "said_and_written": _said_and_written(scorecard, conversation, rubric),
        "addable": {k: v for k, v in rubric.criteria.items() if k != "assertion_failed"},
        "standing": work.review if is_earlier else standing,
        "review": work.review,
        "rulings": work.rulings.values(),
        "sought": None if is_earlier else _sought(request, call),
        "reviews": reviews,
        "added": added,
        "history": _scorecards(call=call.pk),
        "scenarios": _scenarios(call=call.pk),
        "start": {
            "deductions": {row.pk: row.decision for row in rows if row.decision},
            "added": added,
            "note": start.review.note if start.review else "",
            # Whole, since the page's JSON would cut it to milliseconds.
            "based_on": call.decided_at and call.decided_at.isoformat(),
        },
    }


@prepared
def _reviews(*, call: int) -> QuerySet[Review]:
    return Review.objects.filter(call=call).select_related("reviewer")


@prepared
def _scorecards(*, call: int) -> QuerySet[Scorecard]:
    shown = ("call", "created_at", "score", "status", "rubric_version__number", "judge__version")
    own = Scorecard.objects.filter(call=call).select_related("rubric_version", "judge")
    return own.only(*shown).order_by("-pk")


@prepared
def _scenarios(*, call: int) -> QuerySet[Scenario]:
    return Scenario.objects.filter(source_call=call)


def _work_on_earlier(stored: Scorecard, reviews: list[Review]) -> Work:
    """An earlier scorecard is shown with its own last review."""
    own = (each for each in reviews if each.scorecard_id == stored.pk and not each.undone_at)
    review = next(own, None)
    return Work(review, list(review.findings.all()) if review else [])


def _sought(request: Request, call: Call) -> GoldLabel | None:
    """The gold label that a link from Calibration is about: by its id, or else its criterion."""
    if pk := whole_number(request.GET, "label"):
        return call.gold_labels.filter(pk=pk).first()
    if criterion := request.GET.get("criterion", "").replace("\0", ""):
        labels = call.gold_labels.standing().filter(criterion=criterion)
        return min(labels, key=lambda label: label.label != "fail", default=None)
    return None


def _finding_rows(
    stored: Scorecard, rubric: Rubric, meant: Meant, marks: list[Mark], user: User
) -> list[FindingRow]:
    """The worst first."""
    decisions = {now.pk: finding.decision for finding, now in meant if now}
    own = {mark.criterion: mark.label for mark in marks if mark.audit.reviewer_id == user.pk}
    rows = [
        FindingRow(
            pk=row.pk,
            deduction=row.to_plain(),
            criterion=rubric.criteria[row.criterion],
            decision=decisions.get(row.pk, ""),
            own_mark=own.get(row.criterion, ""),
        )
        for row in stored.cited_deductions
    ]
    return sorted(
        rows,
        key=lambda row: (row.criterion.cap is None, row.criterion.cap or 0, -row.deduction.points),
    )


def _added(stored: Scorecard, meant: Meant, work: Work, rubric: Rubric) -> list[dict[str, Any]]:
    """The faults that people have found and this scorecard lacks."""
    found = {deduction.criterion for deduction in stored.cited_deductions}
    is_older = work.review and work.review.scorecard_id != stored.pk
    added = [
        {"criterion": finding.criterion, "turns": finding.turns, "reason": finding.reason}
        for finding, now in meant
        if now is None and finding.decision == Finding.Decision.CONFIRMED
        if not (is_older and finding.criterion in found)
    ]
    for mark in work.unreviewed_marks:
        is_listed = any(mark.criterion == each["criterion"] for each in added)
        if mark.label == Mark.Label.FAIL and mark.criterion not in found and not is_listed:
            reason = f"Marked by {mark.audit.reviewer} in a blind audit."
            added.append({"criterion": mark.criterion, "turns": mark.turns, "reason": reason})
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
