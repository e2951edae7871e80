"""What stands in for a verdict or a scorecard when making it failed, so that other calls go on."""

import logging

from scoring.call import Call
from scoring.judges.base import Judge, JudgeError, verdict_on
from scoring.rubric import Rubric
from scoring.scorecard import Coverage, Scorecard
from scoring.verdict import Verdict

logger = logging.getLogger(__name__)

Observation = Verdict | JudgeError | None


def observe(judge: Judge, rubric: Rubric, call: Call) -> Observation:
    try:
        return verdict_on(call, rubric, judge)
    except Exception as error:
        logger.exception("The judge crashed")
        return JudgeError(f"The judge crashed ({type(error).__name__}). See the worker's log.")


def incomplete_scorecard(call_id: str, rubric: Rubric, reason: str, *, judge: str) -> Scorecard:
    """It runs no check, so it cannot fail as they did, and it clears the call of nothing."""
    unchecked = tuple(name for name in rubric.criteria if name != "assertion_failed")
    return Scorecard(
        call_id=call_id,
        status="incomplete",
        status_reason=reason,
        partly_checked=True,
        outcome="unknown",
        dimensions=dict.fromkeys(rubric.dimensions),
        unchecked=unchecked,
        coverage=Coverage(checked=0, applicable=len(unchecked)),
        rubric=rubric.version,
        judge=judge,
    )
