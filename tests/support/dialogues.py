"""Calls written as scripts, for tests of scoring and of the local judge."""

from scoring.call import Call
from scoring.example import RUBRIC_FILE
from scoring.judges.local.judge import LocalJudge
from scoring.rubric import load_rubric
from scoring.score import build_scorecard, score_call
from scoring.verdict import Event, Verdict

RUBRIC = load_rubric(RUBRIC_FILE)
TUESDAY_MORNING = "2026-07-14T16:00:00Z"
WEDNESDAY_AT_8 = {"start": "2026-07-15T13:00:00Z", "end": "2026-07-15T15:00:00Z"}
WEDNESDAY_AT_1 = {"start": "2026-07-15T18:00:00Z", "end": "2026-07-15T20:00:00Z"}
FRIDAY_AT_10 = {"start": "2026-07-17T15:00:00Z", "end": "2026-07-17T17:00:00Z"}


def agent(text, **fields):
    return {"speaker": "agent", "text": text, **fields}


def caller(text):
    return {"speaker": "caller", "text": text}


def tool(name, arguments=None, result=None, **fields):
    return {"name": name, "arguments": arguments or {}, "result": result, **fields}


def call(*script, **fields):
    """Turns and tool calls, in the order in which they happened."""
    turns, tool_calls = [], []
    for line in script:
        if "speaker" in line:
            turns.append(line)
        else:
            tool_calls.append({"after_turn": len(turns), **line})
    defaults = {"id": "c-1", "started_at": TUESDAY_MORNING, "end_reason": "caller_hung_up"}
    return Call.model_validate({**defaults, "turns": turns, "tool_calls": tool_calls, **fields})


def create_job(job_id=880231, status="ok", **arguments):
    arguments = {"customer_id": 41007, "job_type": "ac_repair", **WEDNESDAY_AT_8, **arguments}
    result = {"job_id": job_id} if status == "ok" else "Upstream returned HTTP 503"
    return tool("create_job", arguments, result, status=status)


GREETING = agent("Juniper Creek Air and Plumbing, this is Wren. What can I help with?")
LOOKUP = tool("lookup_customer", {"phone": "+15125550142"}, {"found": True, "customer_id": 41007})
AVAILABILITY = tool(
    "check_availability", {}, {"slots": [WEDNESDAY_AT_8, WEDNESDAY_AT_1, FRIDAY_AT_10]}
)
OFFER = (
    GREETING,
    caller("Our AC is blowing warm air."),
    LOOKUP,
    AVAILABILITY,
    agent("I have tomorrow eight to ten or one to three, or Friday ten to noon. Which suits?"),
)
AGREED = (*OFFER, caller("Tomorrow, eight to ten, please."))
BOOKED = (*AGREED, create_job(), agent("You are booked for tomorrow, eight to ten."))


def score(*script, rubric=RUBRIC, **fields):
    return score_call(call(*script, **fields), rubric, LocalJudge())


def score_with(verdict, *script, rubric=RUBRIC, **fields):
    return build_scorecard(call(*script, **fields), rubric, verdict, judge="scripted")


def booking_verdict(*events, **fields):
    return Verdict(intents=("booking",), events=events, **fields)


def event(criterion, *turns):
    return Event(criterion=criterion, turns=turns, quote="", reason=f"Seen in turns {turns}.")


def found(scorecard):
    return [deduction.criterion for deduction in scorecard.deductions]
