"""Constructed scorecards, for pages that must show what no particular judge need produce."""

from qa.calls.scorecards import Scored, save_scorecards
from scoring.scorecard import DIMENSIONS, Deduction, Scorecard

FAILED_WRITE = Deduction(
    criterion="write_failed",
    dimension="reliability",
    points=40,
    source="record",
    reason="The booking was refused.",
    tool_calls=(1,),
    basis="inference",
)
UNREAD_LANGUAGE = {
    "status": "not_scorable",
    "status_reason": "The judge cannot read this call.",
    "score": None,
    "uncapped_score": None,
    "band": None,
    "language": "ja",
    "gaps": {"false_confirmation": "language"},
}


def give_scorecard(call, **fields):
    """Make current a clean booking, but for `fields`. Any gap makes it partly checked."""
    call.refresh_from_db()
    gaps = fields.get("gaps", {})
    defaults = {
        "status": "scored",
        "score": 100,
        "uncapped_score": 100,
        "band": "partly_checked" if gaps else "excellent",
        "partly_checked": bool(gaps),
        "unchecked": tuple(gaps),
        "coverage": {"checked": 20 - len(gaps), "applicable": 20},
        "intent": "booking",
        "outcome": "booked",
        "dimensions": dict.fromkeys(DIMENSIONS, 100),
    }
    card = Scorecard(call_id=call.external_id, rubric="", judge="", **defaults | fields)
    version = call.agent.current_rubric()
    save_scorecards([Scored(call, card)], rubric_version=version, judge=call.scorecard.judge)
    call.refresh_from_db()
    return call
