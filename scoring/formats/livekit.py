"""LiveKit Agents: a session report. The items of its history are a chat log.

Times come from `created_at`, and waits from `e2e_latency`. A background tool's last result settles
it. Tools are always recorded.
"""

from typing import Any

from scoring.call import Call, EndReason
from scoring.formats import chat
from scoring.formats.messages import Step
from scoring.formats.payload import Payload, under

# "User" here is the program that runs the agent, and not the caller.
ENDED_BY_THE_AGENT = ("user_initiated", "completed", "task_completed")


class Event(Payload):
    type: str = ""
    reason: Any = None
    function_call_outputs: list[Step | None] = []


class Report(Payload):
    job_id: str | None = None
    room: str = ""
    agent_name: str = ""
    items: list[Any] | None = under("chat_history.items", "chat_history")
    events: list[Event] = []
    duration_ms: float | None = None
    close_reason: str = ""


def recognises(data: dict[str, Any]) -> bool:
    return "job_id" in data and ("chat_history" in data or {"room_id", "events"} <= data.keys())


def read(data: dict[str, Any]) -> Call:
    report = Report.model_validate(data)
    draft = chat.transcribe(report.items or [])
    draft.records_tools = report.items is not None
    ended = report.close_reason.removeprefix("CR_").lower()
    for event in report.events:
        if event.type == "close":
            ended = str(event.reason or ended)
        # A tool that finished as the session closed is among the events alone.
        for output in filter(None, event.function_call_outputs):
            if draft.awaits(output.id):
                draft.answer(output.id, output.output, succeeded=output.succeeded)
    return draft.finish(
        id=report.job_id,
        duration_s=report.duration_ms and report.duration_ms / 1000,
        ended=ended,
        end_reason=EndReason.AGENT_HUNG_UP if ended in ENDED_BY_THE_AGENT else None,
        transcript_withheld=report.items is None,
        metadata={"source": "livekit", "agent_id": report.agent_name, "room": report.room},
    )
