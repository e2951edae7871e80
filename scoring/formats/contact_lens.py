"""Amazon Connect Contact Lens: an analysis file, or the segments that its API lists.

`SYSTEM` and `CUSTOM_BOT` speak as the agent, and tools are not recorded.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_pascal

from scoring.call import Call
from scoring.formats.briefing import language_of
from scoring.formats.builder import CallBuilder
from scoring.formats.payload import Epoch, NotACallError, Payload, under
from scoring.formats.speakers import Speech, add_speech

ANALYSES = frozenset({"Categories", "Issues", "Event", "Attachments", "PostContactSummary"})
"""The segments that are about the conversation, and no part of it."""


class _Pascal(Payload):
    model_config = ConfigDict(alias_generator=to_pascal)


class Participant(_Pascal):
    participant_id: str = ""
    participant_role: str = ""


class Entry(Participant):
    content: str = ""
    type: str = "MESSAGE"
    begin_offset_millis: float | None = Field(None, ge=0)
    end_offset_millis: float | None = Field(None, ge=0)
    time: Epoch = under("AbsoluteTime", "Time.AbsoluteTime")


class Analysis(_Pascal):
    id: str | None = under("CustomerMetadata.ContactId", "ContactId")
    job_status: str = "COMPLETED"
    language_code: str = ""
    participants: list[Participant] = []
    transcript: list[Any] | None = under("Transcript", "Segments")
    millis: float | None = under("ConversationCharacteristics.TotalConversationDurationMillis")


def recognises(data: dict[str, Any]) -> bool:
    if isinstance(data.get("Segments"), list):
        return any(isinstance(one, dict) and "Transcript" in one for one in data["Segments"])
    return "Participants" in data and ("Transcript" in data or "JobStatus" in data)


def is_entry(entry: dict[str, Any]) -> bool:
    return "Content" in entry and ("ParticipantId" in entry or "ParticipantRole" in entry)


def read(data: dict[str, Any]) -> Call:
    analysis = Analysis.model_validate(data)
    if analysis.job_status != "COMPLETED":
        raise NotACallError(
            f"this Contact Lens analysis is {analysis.job_status[:20]}, not complete"
        )
    entries = [
        entry.get("Transcript", entry) if isinstance(entry, dict) else entry
        for entry in analysis.transcript or ()
        if not (isinstance(entry, dict) and entry and ANALYSES.issuperset(entry))
    ]
    roles = {one.participant_id: one.participant_role for one in analysis.participants}
    return transcribe(entries, roles).finish(
        id=analysis.id,
        duration_s=analysis.millis and analysis.millis / 1000,
        language=language_of(analysis.language_code),
        transcript_withheld=analysis.transcript is None,
        metadata={"source": "contact-lens"},
    )


def transcribe(entries: Sequence[Any], roles: Mapping[str, str] | None = None) -> CallBuilder:
    draft, speech = CallBuilder(records_tools=False), []
    for entry, raw in draft.items(Entry, entries):
        role = entry.participant_role or (roles or {}).get(entry.participant_id)
        if entry.type == "EVENT":
            continue
        if not entry.content:
            draft.check_wordless(raw, "unknown", ("Content",), may_be_bare="Content" in raw)
        start, end = entry.begin_offset_millis, entry.end_offset_millis
        speech.append(
            Speech(
                # A flow's prompts and its Lex bot speak as SYSTEM.
                "AGENT" if role == "SYSTEM" else role or entry.participant_id,
                entry.content,
                draft.offset(entry.time) if start is None else start / 1000,
                end and end / 1000,
            )
        )
    add_speech(draft, speech, has_channels=True)
    return draft
