"""Exports as people have them, and the same conversations under other wrappings."""

import json
from datetime import UTC, datetime

import pytest

from scoring.formats import read_call, read_calls
from tests.support import exports
from tests.support.exports import (
    ARGUMENTS,
    ASK,
    CLAIM,
    EXPORTS,
    HELLO,
    SAID,
    around,
    chat,
    export,
    lines,
    read,
    said,
    tools,
)

FAILED, WORKED = [("cancel_job", "error")], [("cancel_job", "ok")]
FOUR = datetime(2026, 7, 14, 16, tzinfo=UTC)


def calls(name):
    return list(read_calls(EXPORTS / name))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("openai-agents-tool-exception.json", [("acac", FAILED)]),
        ("pipecat-async-tool.jsonl", [("acaac", FAILED), ("acaac", [("create_job", "ok")])]),
        ("openai-realtime-output-audio.json", [("acac", ())]),
        ("elevenlabs-bare-transcript.json", [("acac", FAILED)]),
        ("chat-reply-not-a-list.jsonl", [("aca", FAILED)] * 3),
        ("retell-simulation-result.json", [("acac", WORKED)]),
        ("livekit-history.json", [("acac", FAILED)]),
        ("vapi-transcript-only.json", [("acac", None)]),
        ("vapi-dashboard-export.csv", [("acac", None), ("aca", None)]),
        ("transcript-as-text.json", [("acac", None), ("aca", None)]),
        ("langfuse-trace.json", [("aca", FAILED)]),
        ("bland-call.json", [("acac", None)]),
        ("contact-lens.json", [("acac", None)]),
    ],
)
def test_each_export_gives_its_turns_and_tools(name, expected):
    found = calls(name)
    assert [("".join(t.speaker[0] for t in call.turns), tools(call)) for call in found] == expected
    assert not any(call.unread for call in found)
    assert len({call.id for call in found}) == len(found)
    assert [read_call(call.to_json()) for call in found] == found


def test_speech_that_was_not_transcribed_is_counted():
    (call,) = calls("openai-realtime-null-transcript.json")
    assert [turn.speaker for turn in call.turns] == ["agent", "agent"]
    assert call.to_json()["unread"] == [
        {"what": "speech that was not transcribed", "side": "caller", "count": 2}
    ]


def test_times_waits_and_endings_are_kept():
    (livekit,), (bland,) = calls("livekit-history.json"), calls("bland-call.json")
    assert (livekit.started_at, livekit.instructions) == (FOUR, "You answer the phone.")
    assert [(t.at_s, t.latency_ms, t.interrupted) for t in livekit.turns] == [
        (0, None, True),
        (4, None, False),
        (15, 9000, False),
        (19, None, False),
    ]
    assert (bland.duration_s, bland.direction) == (30, "inbound")
    assert [turn.at_s for turn in calls("contact-lens.json")[0].turns] == [0, 4, 8, 12]
    assert [
        (call.id, call.started_at, call.duration_s, call.end_reason)
        for call in calls("vapi-dashboard-export.csv")
    ] == [
        ("vd-1", FOUR, 20, "caller_hung_up"),
        ("vd-2", FOUR.replace(hour=17), 12, "agent_hung_up"),
    ]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda items: items,
        lambda items: lines(items),
        lambda items: {"messages": items},
        lambda items: {"turns": items},
        lambda items: {"conversation_id": "mine", "transcript": items},
        lambda items: {"id": "mine", "session": {"history": {"items": items}}},
        lambda items: {"id": "mine", "log": json.dumps(items)},
        lambda items: {"id": "mine", "endedReason": "customer-ended-call", "log": items},
        lambda items: {"test_runs": [{"test_run_id": "mine", "agent_responses": items}]},
        lambda items: {"id": "mine", "log": items, "transcript": f"AI: {HELLO}\nUser: {ASK}"},
        lambda items: 'id,messages\nmine,"{}"'.format(json.dumps(items).replace('"', '""')),
    ],
)
@pytest.mark.parametrize(
    "items",
    [
        chat(),
        export("elevenlabs-bare-transcript.json"),
        export("livekit-history.json")["items"],
        export("openai-agents-tool-exception.json")["input"],
        exports.retell()["transcript_with_tool_calls"],
        exports.vapi_entries(),
    ],
    ids=["chat", "elevenlabs", "livekit", "responses", "retell", "vapi"],
)
def test_a_conversation_is_known_by_its_items(items, wrap):
    (call,) = read(wrapped := wrap(items))
    assert (said(call), tools(call), call.unread) == (SAID, FAILED, ())
    assert (call.id == "mine") == ("mine" in str(wrapped))


def test_a_vendors_record_is_found_inside_a_relays():
    assert read({"headers": {}, "body": exports.vapi()}) == read(exports.vapi())


def test_rows_of_turns_in_json_are_parted_by_their_call():
    rows = [{"call_id": name, "speaker": s, "text": t} for s, t in SAID for name in "ab"]
    assert [(call.id, said(call)) for call in read(lines(rows))] == [("a", SAID), ("b", SAID)]


CALL = {"type": "function_call", "call_id": "t1", "name": "cancel_job", "arguments": ARGUMENTS}
MCP = {"type": "mcp_call", "id": "t1", "name": "cancel_job", "arguments": ARGUMENTS}


def output(text, call_id="t1", **more):
    return {"type": "function_call_output", "call_id": call_id, "output": text, **more}


@pytest.mark.parametrize(
    ("items", "status"),
    [
        ([MCP | {"output": '{"cancelled": true}'}], "ok"),
        ([MCP | {"error": {"type": "http_error", "code": 500}}], "error"),
        ([MCP | {"status": "calling"}], "unknown"),
        ([CALL | {"output": "Cancelled.", "status": "completed"}], "ok"),
        ([CALL | {"output": None, "status": "completed"}], "unknown"),
        ([CALL, output("Cancelled.", status="incomplete")], "unknown"),
        (
            [
                {"type": "custom_tool_call", "call_id": "t1", "name": "cancel_job"}
                | {"input": ARGUMENTS},
                {"type": "custom_tool_call_output", "call_id": "t1", "output": "Done"},
            ],
            "ok",
        ),
        (
            [
                {"type": "tool_call_item", "rawItem": CALL},
                {"type": "function_call_result", "callId": "t1", "status": "completed"}
                | {"output": {"type": "text", "text": "An error occurred while running the tool."}},
            ],
            "error",
        ),
        (
            [
                CALL,
                output("Working on it", is_error=False),
                CALL | {"call_id": "t1_final"},
                output("{'success': False}", "t1_final", is_error=False),
            ],
            "error",
        ),
    ],
)
def test_each_kind_of_tool_item_is_a_tool_call(items, status):
    call = read_call(around(*items))
    assert (said(call), tools(call), call.unread) == (SAID, [("cancel_job", status)], ())
    assert call.tool_calls[0].arguments == {"job_id": 7001}


def test_a_spoken_reply_is_a_turn_and_a_hosted_search_is_built_in():
    reply = {"role": "assistant", "content": None, "audio": {"id": "a", "transcript": CLAIM}}
    search = {"type": "file_search_call", "id": "f", "status": "completed", "queries": ["hours"]}
    call = read_call({"messages": [*chat()[:2], search], "choices": [{"message": reply}]})
    assert (said(call), tools(call)) == (SAID[:3], [("file_search", "ok")])
    assert call.tools[0].built_in == "knowledge"


@pytest.mark.parametrize(
    "log",
    [
        {"input": chat()[:4], "final_output": CLAIM},
        {"input": chat()[:5], "final_output": CLAIM},
        {"input": chat()[:2], "new_items": chat()[2:5], "final_output": CLAIM},
        {"input": chat()[:4], "output": {"messages": chat()[:5]}},
        {"request": {"messages": chat()[:4]}, "response": {"choices": [{"message": chat()[4]}]}},
    ],
)
def test_a_reply_kept_beside_the_request_is_read_once(log):
    call = read_call(log)
    assert (said(call), tools(call), call.unread) == (SAID[:3], FAILED, ())


def test_a_reply_under_a_key_that_is_not_known_is_missed_aloud():
    assert read_call({"input": chat()[:4], "answer": CLAIM}).unread[0].side == "agent"


def test_a_log_with_no_sign_of_a_tool_proves_nothing_unless_it_lists_them():
    assert read_call(around()).tool_calls is None
    assert read_call({"messages": around(), "tools": [{"name": "cancel_job"}]}).tool_calls == ()
    assert read_call({"messages": around(), "tool_calls": []}).tool_calls == ()


def test_realtime_events_are_put_in_the_order_of_their_items():
    def added(item_id, role):
        item = {"id": item_id, "type": "message", "role": role, "content": []}
        return {"type": "conversation.item.added", "item": item}

    heard = "conversation.item.input_audio_transcription.completed"
    events = [
        {"type": "session.created", "session": {"instructions": "Be brief."}},
        added("u", "user"),
        {"type": "response.done", "response": {"output": [CALL | {"id": "f"}]}},
        {"type": "conversation.item.create", "item": output("Error: no such job")},
        {"type": "conversation.item.added", "item": output("Error: no such job", id="o")},
        added("a", "assistant"),
        {"type": "response.output_audio.delta", "item_id": "a", "delta": "AAAA"},
        {"type": "response.output_audio_transcript.done", "item_id": "a", "transcript": CLAIM},
        {"type": heard, "item_id": "u", "transcript": ASK},
        {"type": "conversation.item.truncated", "item_id": "a"},
    ]
    (call,) = read(lines(events))
    assert (said(call), tools(call), call.unread) == (SAID[1:3], FAILED, ())
    assert (call.instructions, call.turns[1].interrupted) == ("Be brief.", True)


def test_a_livekit_report_settles_a_tool_that_outlasted_the_session():
    history = export("livekit-history.json")
    late = history["items"].pop(5)
    events = [
        {"type": "close", "reason": "participant_disconnected"},
        {"type": "function_tools_executed", "function_call_outputs": [late]},
    ]
    call = read_call({"job_id": "AJ_1", "room_id": "RM", "chat_history": history, "events": events})
    assert (call.id, tools(call), call.end_reason) == ("AJ_1", FAILED, "caller_hung_up")


@pytest.mark.parametrize(
    ("ended", "end_reason", "transfer"),
    [
        ("customer-ended-call-before-warm-transfer", "caller_hung_up", "canceled"),
        ("customer-ended-call-during-transfer", "caller_hung_up", "canceled"),
        ("customer-ended-call-after-warm-transfer-attempt", "caller_hung_up", "canceled"),
        ("call.forwarding.no-answer", None, "no-answer"),
        ("call.forwarding.operator-busy", None, "busy"),
        ("call.in-progress.error-transfer-failed", None, "failed"),
        ("call.in-progress.error-warm-transfer-max-duration", None, "failed"),
        ("call.in-progress.error-warm-transfer-silence-timeout", None, "no-answer"),
        ("call.in-progress.error-warm-transfer-assistant-cancelled", None, "canceled"),
        ("assistant-forwarded-call", "transferred", None),
        ("phone-call-provider-closed-websocket", "dropped", None),
        ("worker-shutdown", "dropped", None),
        ("vonage-disconnected", "dropped", None),
        ("assistant-join-timed-out", "agent_error", None),
        ("credit_exhausted", "agent_error", None),
    ],
)
def test_an_ending_says_whether_a_transfer_reached_anyone(ended, end_reason, transfer):
    row = f"Call ID,Ended Reason,Transcript\n1,{ended},AI: Hello. User: Hi."
    for call in (read_call(exports.vapi(ended)), *read(row)):
        assert call.end_reason == (end_reason or ended)
        assert [event.status for event in call.telephony] == ([transfer] if transfer else [])


def test_vapi_joins_twilio_by_its_transport():
    assert read_call(exports.vapi(transport={"callSid": "CA1"})).aliases == ("CA1",)


def test_elevenlabs_transcript_that_was_deleted_is_not_a_silent_call():
    data = {"conversation_id": "c", "agent_id": "a", "transcript": []}
    assert read_call(data | {"user_message_count": 3}).transcript_withheld
    assert not read_call(data | {"user_message_count": 0}).transcript_withheld


def test_retell_tools_before_and_after_the_session_are_kept():
    entries = exports.retell_entries()
    lookup = [entries[3] | {"name": "find_caller"}, entries[4]]
    call = read_call(
        exports.retell(
            entries[:2] + entries[5:],
            pre_session_transcript_with_tool_calls=lookup,
            scrubbed_post_session_transcript_with_tool_calls=entries[3:5],
        )
    )
    assert [(tool.name, tool.after_turn, tool.status) for tool in call.tool_calls] == [
        ("find_caller", 0, "ok"),
        ("cancel_job", 4, "ok"),
    ]


def test_retell_key_presses_are_a_turn_and_a_backchannel_ends_no_wait():
    def spoken(role, text, start, **more):
        return {
            "role": role,
            "content": text,
            "words": [{"start": start, "end": start + 1}],
            **more,
        }

    entries = [
        *({"role": "dtmf", "digit": digit} for digit in "12#"),
        {"role": "injected", "content": "The caller is a member.", "time_sec": 1},
        spoken("user", ASK, 2),
        spoken("agent", "Mm-hmm.", 3.5, metadata={"is_backchannel": True}),
        spoken("agent", CLAIM, 15),
    ]
    call = read_call(exports.retell(entries))
    assert said(call)[0] == ("caller", "[keypad] 12#")
    assert [turn.latency_ms for turn in call.turns] == [None, None, None, 12_000]
    assert (call.unread, call.variables) == ((), {"told_mid_call": ["The caller is a member."]})


@pytest.mark.parametrize(
    "content", ["Dear diary,\n\nnothing happened.", b"%PDF-1.7\n\xe2", {"a": 1}]
)
def test_a_file_of_no_known_kind_is_told_the_kinds(content):
    (bad,) = read(content)
    assert all(kind in bad.cause for kind in ("Retell", "LiveKit", "WebVTT", "Langfuse"))


def test_a_refusal_shows_no_internals():
    (bad,) = read({"turns": [], "aliases": 3, "unread": [3]})
    assert bad.cause == (
        "aliases: Input should be a valid list; unread[1]: Input should be a valid dictionary"
    )
