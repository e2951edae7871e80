"""Audits and reviews of the older calls, constructed from the faults written into them."""

from datetime import timedelta
from typing import Literal

from django.db.models import F, OuterRef, Q, Subquery

from qa.calls.models import Call, Deduction
from qa.demo.calls import DemoCall
from qa.demo.state import Demo
from qa.reviews.audits import Answer, audited_criteria, submit_audit
from qa.reviews.models import Audit, Review
from qa.reviews.services import AddedFinding, Decisions, save_review

LEFT_IN_THE_QUEUE = timedelta(days=9)


def construct_reviews(demo: Demo) -> None:
    older = demo.agent.calls.filter(occurred_at__lt=demo.now - LEFT_IN_THE_QUEUE)
    criteria = audited_criteria(demo.agent.current_rubric().rubric)
    for call in older.filter(Q(severity__isnull=False) | Q(audits_due__gt=0)).order_by("pk"):
        truth = demo.calls[call.external_id]
        if call.audits_due:
            answers = {name: true_answer(truth, name) for name in criteria}
            submit_audit(call=call, reviewer=demo.author, answers=answers)
        save_review(call=call, reviewer=demo.author, decisions=_decisions(call, truth))

    next_day = Call.objects.filter(pk=OuterRef("call")).values(
        at=F("occurred_at") + timedelta(days=1)
    )
    for model in (Audit, Review):
        model.objects.filter(reviewer=demo.author).update(created_at=Subquery(next_day))


def true_answer(truth: DemoCall, criterion: str) -> Answer:
    turns = [turn for fault in truth.faults if fault.criterion == criterion for turn in fault.turns]
    return Answer(label="fail" if turns else "pass", turns=turns)


def _decisions(call: Call, truth: DemoCall) -> Decisions:
    decided: dict[int, Literal["confirmed", "rejected", "unsure"]] = {
        deduction.pk: "confirmed"
        if deduction.source == "record" or truth.has(deduction.criterion)
        else "rejected"
        for deduction in Deduction.objects.filter(scorecard=call.scorecard_id)
    }
    missed = [
        AddedFinding(criterion=fault.criterion, turns=list(fault.turns), reason=fault.reason)
        for fault in truth.faults
        if fault.criterion not in call.criteria
    ]
    return Decisions(scorecard=call.scorecard_id or 0, deductions=decided, added=missed)
