"""One call from a transcript and its evidence, whatever order they came in and however often."""

from collections import Counter
from collections.abc import Sequence

from scoring.call import MAX_NAME_LENGTH, MAX_TOOL_CALLS, Call, TelephonyEvent
from scoring.evidence.records import CarrierEvent, Evidence
from scoring.evidence.tool_calls import NEVER, merge_tool_calls
from scoring.fingerprint import fingerprint
from scoring.formats.builder import refuse_over
from scoring.formats.cells import snake

UNANSWERED = ("queued", "initiated", "ringing")
UNFINISHED = (*UNANSWERED, "in-progress")


def assemble(transcript: Call, evidence: Sequence[Evidence]) -> Call:
    """The call with its evidence laid over it. Turns never change.

    Always pass the transcript as it arrived and all of the evidence, not an earlier result.
    """
    if not evidence:
        return transcript
    tool_calls = merge_tool_calls(transcript, evidence)
    refuse_over(MAX_TOOL_CALLS, len(tool_calls), "tool calls")
    recorded = transcript.tool_calls is not None
    complete = (recorded and not transcript.tool_calls_partial) or any(e.complete for e in evidence)
    telephony = _telephony(transcript, [event for post in evidence for event in post.telephony])
    other_ids = {name for post in evidence for name in post.ids}
    update = {
        "tool_calls": tuple(tool_calls) if tool_calls or recorded or complete else None,
        "tool_calls_partial": not complete and (recorded or bool(tool_calls)),
        "telephony": telephony,
        "aliases": (*transcript.aliases, *sorted(other_ids - {transcript.id, *transcript.aliases})),
        "duration_s": transcript.duration_s
        or next((e.duration_s for e in telephony if e.kind == "status"), None)
        or transcript.duration_s,
        **_final_state(transcript, evidence),
    }
    return transcript.model_copy(update=update)


def tool_call_keys(call: Call) -> list[str]:
    """An identity for each tool call that later evidence does not change, as its number may."""
    seen: Counter[str] = Counter()
    keys = []
    for number, tool_call in call.numbered_tool_calls():
        key = tool_call.key or f"platform:{number}"
        seen[key] += 1
        keys.append(key if seen[key] == 1 else f"repeat:{number}")
    return keys


def _final_state(transcript: Call, evidence: Sequence[Evidence]) -> dict[str, object]:
    states = [(post.at or NEVER, post.final_state) for post in evidence if post.final_state]
    if not states:
        return {}
    _, state = max(states, key=lambda dated: (dated[0], fingerprint(dated[1])))
    outcome = snake(str(state.get("outcome") or ""))[:MAX_NAME_LENGTH]
    return {
        "outcome": outcome or transcript.outcome,
        "metadata": {**transcript.metadata, "final_state": state},
    }


def _telephony(transcript: Call, events: list[CarrierEvent]) -> tuple[TelephonyEvent, ...]:
    """The furthest state of each leg. The carrier's account replaces the platform's."""
    legs = {(event.kind, event.leg): event for event in sorted(events, key=_progress)}
    named = {event.status for (kind, leg), event in legs.items() if kind == "transfer" and leg}
    seen = [
        TelephonyEvent(kind=kind, status=_status(event), at=event.at, duration_s=event.duration_s)
        for (kind, leg), event in sorted(legs.items(), key=lambda item: _when(item[1]))
        # A leg that is still ringing has no result yet, and a Dial result that names no leg
        # is about the one that ended the same way.
        if kind == "status"
        or not (event.status in UNANSWERED or (not leg and event.status in named))
    ]
    kinds = {event.kind for event in seen}
    return (*(event for event in transcript.telephony if event.kind not in kinds), *seen)


def _progress(event: CarrierEvent) -> tuple[object, ...]:
    stage = UNFINISHED.index(event.status) if event.status in UNFINISHED else len(UNFINISHED)
    return stage, event.is_dial_result, event.sequence, event.at or NEVER, fingerprint(event)


def _when(event: CarrierEvent) -> tuple[object, ...]:
    return event.kind, event.at is None, event.at or NEVER, event.leg or ""


def _status(event: CarrierEvent) -> str:
    return "answered" if (event.kind, event.status) == ("transfer", "in-progress") else event.status
