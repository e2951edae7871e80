"""Bland: a call's details, as its API and its post-call webhook give them.

`agent-action` is not speech, and tools are not recorded.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from scoring.call import Call, EndReason
from scoring.formats import plain_text
from scoring.formats.briefing import language_of
from scoring.formats.builder import CallBuilder
from scoring.formats.payload import Epoch, Moment, NotACallError, Payload, under
from scoring.formats.speakers import side_of

ACTION = "agent-action"
"""A note such as "Ended call". It is not speech, and too loose to be a record of a tool."""
UNFINISHED = ("new", "queued", "allocated", "started", "in-progress")
NEVER_CONNECTED = ("busy", "no-answer", "canceled")


class Entry(Payload):
    user: str = ""
    text: str = ""
    created_at: Epoch = None


class BlandCall(Payload):
    call_id: str | None = None
    status: str = ""
    completed: bool = True
    call_length: float | None = Field(None, description="In minutes.")
    corrected_duration: float | None = None
    started_at: Moment | None = None
    created_at: Moment | None = None
    inbound: bool | None = None
    from_number: str = under("from", default="")
    to: str = ""
    transcripts: list[Any] = []
    concatenated_transcript: str = ""
    call_ended_by: str = ""
    answered_by: str = ""
    transferred_to: str = ""
    error_message: str = ""
    pathway_version: str = ""
    request_data: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    summary: str = ""

    @property
    def ending(self) -> str:
        if self.answered_by == "voicemail":
            return self.answered_by
        if self.transferred_to:
            return "transferred"
        return self.error_message or (self.call_ended_by and f"ended by {self.call_ended_by}")


def recognises(data: dict[str, Any]) -> bool:
    has_transcript = "concatenated_transcript" in data or "transcripts" in data
    marks = ("call_length", "c_id", "concatenated_transcript", "answered_by")
    return has_transcript and not data.keys().isdisjoint(marks)


def is_entry(entry: dict[str, Any]) -> bool:
    return "text" in entry and str(entry.get("user")) in ("user", "assistant", "robot", ACTION)


def read(data: dict[str, Any]) -> Call:
    call = BlandCall.model_validate(data)
    if call.status in UNFINISHED or not (call.completed or call.status):
        raise NotACallError("this Bland call is not over. Fetch it again when it has ended")
    if call.status in NEVER_CONNECTED and not call.transcripts:
        raise NotACallError("not a call: this Bland call never connected")
    began = call.started_at or call.created_at
    draft = (
        transcribe(call.transcripts, began.timestamp() if began else None)
        if call.transcripts
        else plain_text.transcribe(call.concatenated_transcript)
    )
    failed = call.status == "failed"
    return draft.finish(
        id=call.call_id,
        started_at=began,
        duration_s=call.corrected_duration
        or (call.call_length and round(call.call_length * 60, 1)),
        agent_version=call.pathway_version,
        caller=call.to if call.inbound is False else call.from_number,
        ended=call.ending,
        end_reason=EndReason.AGENT_ERROR if failed else None,
        transcript_withheld=not (call.transcripts or draft.turns or failed),
        variables=call.request_data,
        language=language_of(call.variables.get("language"), call.request_data.get("language")),
        direction={True: "inbound", False: "outbound", None: None}[call.inbound],
        metadata={"source": "bland", "summary": call.summary},
    )


def transcribe(entries: Sequence[Any], began: float | None = None) -> CallBuilder:
    draft = CallBuilder(records_tools=False)
    draft.offset(began)
    for entry, raw in draft.items(Entry, entries):
        if side := side_of(entry.user):
            draft.say(side, entry.text, at_s=draft.offset(entry.created_at))
            if not entry.text:
                draft.check_wordless(raw, side, ("text",), may_be_bare="text" in raw)
        elif entry.user != ACTION:
            draft.miss_kind(entry.user)
    return draft
