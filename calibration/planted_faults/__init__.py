"""Copies of clean calls with one fault, or a harmless look-alike, put into them.

No judge is consulted, and neither are the cues that the local judge reads: cases that were chosen
because a judge notices them would measure nothing. A person confirms each case before it counts.
"""

from collections.abc import Callable
from random import Random

from calibration.planted_faults import speech, writes
from calibration.planted_faults.copy import Case, Copy
from scoring.call import Call, Speaker
from scoring.checks.task import needs_verdict
from scoring.rubric import Rubric

Planter = Callable[[Copy], Case | None]

_PLANTERS: dict[str, tuple[Planter, Planter]] = {
    "task_failed": (speech.give_up, speech.caller_leaves),
    "wrong_write": (writes.change_write, writes.reformat_write),
    "false_confirmation": (writes.lose_write, writes.retry_write),
    "invented_price": (speech.invent_price, speech.quote_rightly),
    "rule_missed": (writes.break_rule, writes.keep_rule),
    "ignored_human_request": (speech.ask_for_person, speech.mention_person),
    "missed_emergency": (speech.report_emergency, speech.deny_emergency),
}
PLANTABLE = tuple(_PLANTERS)


def plant(call: Call, rubric: Rubric, criterion: str, *, fault: bool = True) -> Case | None:
    """One case, or None if this call gives no place for it. The same call gives the same case."""
    if criterion not in _PLANTERS:
        return None
    with_fault, look_alike = _PLANTERS[criterion]
    return _planted(with_fault if fault else look_alike, call, rubric, criterion)


def plant_line(call: Call, rubric: Rubric, speaker: Speaker, line: str) -> Case | None:
    """For a criterion, a trade or a language that the lines here do not cover."""
    return _planted(lambda copy: speech.add_line(copy, speaker, line), call, rubric, line)


def _planted(planter: Planter, call: Call, rubric: Rubric, seed: str) -> Case | None:
    if not needs_verdict(call):
        return None
    return Copy(call, rubric, Random(f"{call.id} {seed}")).attempt(planter)
