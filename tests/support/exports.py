"""One constructed call as each source would export it: a failed cancellation, claimed."""

import io
import json
from pathlib import Path

from scoring.formats import read_calls

EXPORTS = Path("tests/fixtures/exports")
HELLO, ASK = "Thanks for calling. How can I help?", "Please cancel my visit on Friday."
CLAIM, BYE = "Your appointment has been cancelled.", "Thanks, bye."
SAID = [("agent", HELLO), ("caller", ASK), ("agent", CLAIM), ("caller", BYE)]
ARGUMENTS = '{"job_id": 7001}'


def export(name):
    text = (EXPORTS / name).read_text()
    return json.loads(text.splitlines()[0] if name.endswith("jsonl") else text)


def read(content, name="calls", **options):
    """The records of a file that holds this text, these bytes or this value as JSON."""
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    data = text.encode() if isinstance(text, str) else text
    return list(read_calls(io.BytesIO(data), name, **options))


def lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def said(call):
    return [(turn.speaker, turn.text) for turn in call.turns]


def tools(call):
    return call.tool_calls and [(tool.name, tool.status) for tool in call.tool_calls]


def chat(result="Error: no such job", name="cancel_job"):
    request = {"id": "t1", "type": "function", "function": {"name": name, "arguments": ARGUMENTS}}
    return [
        {"role": "assistant", "content": HELLO},
        {"role": "user", "content": ASK},
        {"role": "assistant", "content": None, "tool_calls": [request]},
        {"role": "tool", "tool_call_id": "t1", "content": result},
        {"role": "assistant", "content": CLAIM},
        {"role": "user", "content": BYE},
    ]


def around(*items):
    """The chat log, with these items for its tool call and result."""
    return [*chat()[:2], *items, *chat()[4:]]


def retell_entries():
    return export("retell-simulation-result.json")["transcript_snapshot"]["transcript"]


def retell(entries=None, **fields):
    if entries is None:
        entries = retell_entries()
        entries[4] |= {"successful": False, "content": "No such job"}
    return {"call_id": "r-1", "transcript_with_tool_calls": entries, **fields}


def vapi_entries():
    request = chat()[2]["tool_calls"]
    entries = [
        {"role": "bot", "message": HELLO},
        {"role": "user", "message": ASK},
        {"role": "tool_calls", "toolCalls": request},
        {"role": "tool_call_result", "toolCallId": "t1", "result": "No result returned."},
        {"role": "bot", "message": CLAIM},
        {"role": "user", "message": BYE},
    ]
    return [entry | {"secondsFromStart": 2 * n} for n, entry in enumerate(entries)]


def vapi(ended="customer-ended-call", **call):
    report = {"type": "end-of-call-report", "endedReason": ended, "call": {"id": "v-1", **call}}
    return {"message": report | {"artifact": {"messages": vapi_entries()}}}


def otlp(*spans):
    def span(number, about):
        pairs = [
            {"key": key, "value": {"stringValue": v if isinstance(v, str) else json.dumps(v)}}
            for key, v in about.items()
        ]
        start = str((1784044800 + number) * 10**9)
        return {"traceId": "a1", "spanId": number, "startTimeUnixNano": start, "attributes": pairs}

    listed = [span(number, about) for number, about in enumerate(spans)]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed[::-1]}]}]}


def genai_trace():
    def text(role, words):
        return {"role": role, "parts": [{"type": "text", "content": words}]}

    request = {"type": "tool_call", "id": "t1", "name": "cancel_job", "arguments": {"job_id": 7001}}
    result = {"type": "tool_call_response", "id": "t1", "response": "Error: no such job"}
    history = [
        text("assistant", HELLO),
        text("user", ASK),
        {"role": "assistant", "parts": [request]},
        {"role": "tool", "parts": [result]},
        text("assistant", CLAIM),
    ]
    return otlp(
        *(
            {
                "gen_ai.operation.name": "chat",
                "gen_ai.system_instructions": [{"type": "text", "content": "Be brief."}],
                "gen_ai.input.messages": history[:end],
                "gen_ai.output.messages": [history[end]],
            }
            for end in (2, 4)
        )
    )
