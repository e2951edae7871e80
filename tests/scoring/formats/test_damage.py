"""Whatever is deleted from a payload, renamed or wrapped, the loss shows."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from scoring.formats import BadRecord
from tests.support import exports
from tests.support.exports import export, read, said

PAYLOADS = {
    "chat": {"id": "c", "messages": exports.chat()},
    "retell": exports.retell(),
    "vapi": exports.vapi(),
    "workflow": json.loads(
        Path("tests/fixtures/vendors/elevenlabs_workflow_abandoned_write.json").read_text()
    ),
    **{
        name: export(name)
        for name in (
            "bland-call.json",
            "chat-reply-not-a-list.jsonl",
            "contact-lens.json",
            "elevenlabs-bare-transcript.json",
            "langfuse-trace.json",
            "livekit-history.json",
            "openai-agents-tool-exception.json",
            "openai-realtime-output-audio.json",
            "pipecat-async-tool.jsonl",
            "vapi-transcript-only.json",
        )
    },
    "trace": exports.genai_trace(),
}


def delete(holder, key):
    del holder[key]


def rename_key(holder, key):
    holder[f"new_{key}"] = holder.pop(key)


def rename_kind(holder, key):
    holder[key] = f"new_{holder[key]}"


def wrap(holder, key):
    holder[key] = {"value": holder[key]}


def enlist(holder, key):
    holder[key] = [holder[key]]


def damages(value, path=()):
    """A list without one of its items is just another conversation, so only keys are deleted."""
    for key in value if isinstance(value, dict) else range(len(value)):
        changes = [wrap, enlist]
        changes += [delete, rename_key] if isinstance(value, dict) else []
        changes += [rename_kind] if key in ("role", "type", "user", "ParticipantId") else []
        yield from (((*path, key), change) for change in changes)
        if isinstance(value[key], dict | list):
            yield from damages(value[key], (*path, key))


def goes_unnoticed(before, after):
    if isinstance(after, BadRecord) or after.unread or after.transcript_withheld:
        return False
    if said(after) != said(before):
        return True
    if after.tool_calls is None:
        return False
    failures = [sum(t.status != "ok" for t in call.tool_calls or ()) for call in (before, after)]
    return failures[1] < failures[0] or len(after.tool_calls) < len(before.tool_calls or ())


@pytest.mark.parametrize("name", PAYLOADS)
def test_no_damage_loses_words_or_a_failure_unnoticed(name):
    (whole,) = read(PAYLOADS[name])
    assert not whole.unread
    unnoticed = []
    for path, change in damages(PAYLOADS[name]):
        holder = damaged = deepcopy(PAYLOADS[name])
        for key in path[:-1]:
            holder = holder[key]
        change(holder, path[-1])
        if any(goes_unnoticed(whole, record) for record in read(damaged)):
            unnoticed.append(f"{change.__name__} {'.'.join(map(str, path))}")
    assert unnoticed == [], "\n".join(unnoticed)
