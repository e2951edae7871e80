"""Checks that what a judge cites is there: the turns, their speakers and the words quoted."""

import re
from collections.abc import Iterator, Sequence

from scoring.call import Call, Speaker
from scoring.rubric import Rubric
from scoring.verdict import REPORTED_AS, Event, StepResult, Verdict

QUOTED_SPEAKER: dict[str, Speaker] = {
    "invented_price": "agent",
    "invented_fact": "agent",
    "repeated_question": "agent",
    "needless_confirmation": "agent",
    "loop": "agent",
    "misheard": "agent",
    "wrong_read_back": "agent",
    "request_dropped": "caller",
    "caller_repeats": "caller",
    "caller_corrects": "caller",
    "unacknowledged": "caller",
    "frustration": "caller",
    "ignored_human_request": "caller",
    "missed_emergency": "caller",
}
"""Whose words show each criterion. For any other, either speaker's may."""


def event_criteria(rubric: Rubric) -> list[str]:
    criteria = rubric.criteria.items()
    return sorted(name for name, item in criteria if item.needs_judge and name not in REPORTED_AS)


def find_quote(
    quote: str, call: Call, turns: Sequence[int], speaker: Speaker | None = None
) -> str | None:
    """The quote as one of these turns has it. Only case and punctuation may differ."""
    words = re.findall(r"\w+", quote)
    # "$8" is not a quote of "$89". Scripts that put no space between words have no such edge.
    before, after = r"(?<![a-z0-9])", r"(?![a-z0-9])"
    patterns = [re.escape(quote.strip()), r"\W+".join(words)]
    for pattern in patterns if words else ():
        for turn in (call.turns[number - 1] for number in turns if 1 <= number <= len(call.turns)):
            found = re.search(f"{before}{pattern}{after}", turn.text, re.IGNORECASE)
            if found and speaker in (None, turn.speaker):
                return found[0]
    return None


def citation_problems(verdict: Verdict, call: Call, rubric: Rubric) -> list[str]:
    """What is wrong with a verdict, in words that a judge can act on. They quote no caller."""
    problems = [
        f"intents: {name!r} is not an intent of the rubric"
        for name in verdict.intents
        if name not in rubric.intents
    ]
    problems += [
        f"unchecked: {name!r} is not a criterion of the rubric"
        for name in verdict.unchecked
        if name not in rubric.criteria
    ]
    for number, event in enumerate(verdict.events, 1):
        causes = _event_problems(event, call, rubric)
        problems += [f"event {number} ({event.criterion}): {cause}" for cause in causes]
    for number, claim in enumerate(verdict.claims, 1):
        if claim.operation not in rubric.operations:
            problems.append(f"claim {number}: {claim.operation!r} is not a listed operation")
        causes = _quote_problems(claim.quote, call, [claim.turn], "agent")
        problems += [f"claim {number}: {cause}" for cause in causes]
    for step in verdict.steps:
        causes = _step_problems(step, verdict, call, rubric)
        problems += [f"step {step.intent}.{step.step}: {cause}" for cause in causes]
    return problems


def _event_problems(event: Event, call: Call, rubric: Rubric) -> Iterator[str]:
    if event.criterion not in event_criteria(rubric):
        yield "that is not one of the criteria to report"
    if not event.reason.strip():
        yield "it gives no reason"
    yield from _missing("tool call", event.tool_calls, len(call.tool_calls or ()))
    yield from _quote_problems(event.quote, call, event.turns, QUOTED_SPEAKER.get(event.criterion))


def _step_problems(step: StepResult, verdict: Verdict, call: Call, rubric: Rubric) -> Iterator[str]:
    intent = rubric.intents.get(step.intent)
    if intent is None or step.intent not in verdict.intents:
        yield "its intent is not among those reported"
    elif step.step not in intent.steps:
        yield "that intent has no such step"
    if len({s.state for s in verdict.steps if (s.intent, s.step) == (step.intent, step.step)}) > 1:
        yield "it is reported twice, in different states"
    if step.state == "missed" and not step.turns:
        yield "a missed step must cite the turns where it belonged"
    yield from _missing("turn", step.turns, len(call.turns))


def _quote_problems(
    quote: str, call: Call, turns: Sequence[int], speaker: Speaker | None
) -> Iterator[str]:
    if not turns:
        yield "it cites no turn"
    elif missing := list(_missing("turn", turns, len(call.turns))):
        yield from missing
    elif find_quote(quote, call, turns) is None:
        yield f"the quote is not in turn {' or '.join(map(str, turns))}, word for word"
    elif find_quote(quote, call, turns, speaker) is None:
        yield f"the quote must be the {speaker}'s words"


def _missing(thing: str, numbers: Sequence[int], count: int) -> Iterator[str]:
    for number in numbers:
        if not 1 <= number <= count:
            yield f"there is no {thing} {number}; the call has {count}"
