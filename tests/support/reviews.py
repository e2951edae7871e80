"""Reviews and audits in a line, through the real services."""

from qa.reviews.audits import Answer, audited_criteria, submit_audit
from qa.reviews.services import Decisions, save_review


def review(call, reviewer, decision="confirmed", **fields):
    """Give every finding of the call's current scorecard the same decision."""
    call.refresh_from_db()
    decided = {deduction.pk: decision for deduction in call.scorecard.deductions.all()}
    decisions = Decisions(
        scorecard=call.scorecard_id, deductions=decided, based_on=call.decided_at, **fields
    )
    saved = save_review(call=call, reviewer=reviewer, decisions=decisions)
    call.refresh_from_db()
    return saved


def audit(call, reviewer, **labels):
    """Pass every criterion but those named, as in `audit(call, user, invented_price="fail")`."""
    criteria = audited_criteria(call.agent.current_rubric().rubric)
    answers = {name: Answer(label=labels.get(name, "pass")) for name in criteria}
    saved = submit_audit(call=call, reviewer=reviewer, answers=answers)
    call.refresh_from_db()
    return saved
