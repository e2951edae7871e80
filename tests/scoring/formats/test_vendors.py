import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.formats import NotACallError, read_call
from scoring.formats.endings import end_reason_of

BOOKED, WORKFLOW = "elevenlabs_booked_tool_retry", "elevenlabs_workflow_abandoned_write"
SPARSE, EMPTY = "elevenlabs_sparse_nulls", "elevenlabs_failed_empty"
RETELL, VAPI = "retell_call_analyzed", "vapi_end_of_call_report"
CALLS = [BOOKED, WORKFLOW, SPARSE, EMPTY, "elevenlabs_transfer", RETELL, VAPI]


def body(name):
    return json.loads(Path(f"tests/fixtures/vendors/{name}.json").read_text())


def tools(call):
    return [(tool.name, tool.after_turn, tool.status) for tool in call.tool_calls]


def latencies(call):
    return {n: turn.latency_ms for n, turn in call.numbered_turns() if turn.latency_ms is not None}


def lite(value):
    """What ElevenLabs' lite_payload setting leaves of a body."""
    if isinstance(value, dict):
        kept = {k: v for k, v in value.items() if v not in (None, [], {}) and v is not False}
        return {key: lite(item) for key, item in kept.items() if key != "result"}
    return [lite(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", CALLS)
def test_export_reads_back_as_the_same_call(name):
    call = read_call(body(name))
    assert read_call(json.loads(json.dumps(call.to_json() | {"scorecard": {"score": 1}}))) == call


@pytest.mark.parametrize("name", CALLS[:5])
def test_elevenlabs_envelope_bare_and_lite_bodies_are_one_call(name):
    assert read_call(body(name)) == read_call(body(name)["data"]) == read_call(lite(body(name)))


def test_elevenlabs_booking_keeps_its_retry_its_latencies_and_only_what_was_spoken():
    call = read_call(body(BOOKED))
    assert tools(call)[2:] == [
        ("create_job", 6, "error"),
        ("create_job", 6, "ok"),
        ("end_call", 9, "ok"),
    ]
    assert latencies(call) == {3: 1740, 5: 2210, 7: 6480, 9: 940}
    assert call.turns[4].interrupted
    assert call.turns[4].text.endswith("or...")
    assert call.started_at == datetime(2026, 7, 14, 16, tzinfo=UTC)
    assert (call.caller, call.aliases) == ("+15125550142", (f"CA{1:032}",))
    assert (call.end_reason, call.outcome) == ("agent_hung_up", None)
    assert call.metadata["source_end_reason"] == "end_call tool was called."
    assert "Api-Key" not in call.model_dump_json()


def test_elevenlabs_workflow_is_flattened_once_and_an_abandoned_write_is_unknown():
    assert tools(read_call(body(WORKFLOW))) == [
        ("list_appointments", 2, "ok"),
        ("reschedule_appointment", 4, "unknown"),
    ]


def test_elevenlabs_sparse_call_keeps_array_order_and_marks_a_lower_bound():
    call = read_call(body(SPARSE))
    assert [turn.at_s for turn in call.turns] == [0, 9, 12, 10, 20, 31]
    assert call.turns[1].is_silence
    assert latencies(call) == {3: 510}
    assert call.turns[2].latency_is_lower_bound
    assert tools(call) == [("find_customer", 4, "error")]


def test_elevenlabs_lower_bound_includes_tool_time():
    text = json.dumps(body(BOOKED)).replace("convai_ttf_audio_since_silence", "other")
    assert latencies(read_call(json.loads(text)))[7] == 550 + 120 + 3020 + 1120


def test_elevenlabs_agent_that_failed_to_start_differs_from_a_withheld_transcript():
    failed, withheld = read_call(body(EMPTY)), body(BOOKED)
    del withheld["data"]["transcript"]
    assert (failed.end_reason, failed.transcript_withheld) == ("agent_error", False)
    assert read_call(withheld).transcript_withheld


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (body("elevenlabs_audio"), "is a recording"),
        (body("elevenlabs_initiation_failure"), "never connected"),
        (body(BOOKED) | {"type": "something_new"}, "no transcript"),
        (body(BOOKED)["data"] | {"status": "in-progress"}, "still in-progress"),
        (body(RETELL) | {"event": "call_started"}, "before the call is over"),
        ({"message": body(VAPI)["message"] | {"type": "status-update"}}, "status-update"),
        ({"id": "v1", "orgId": "o", "endedReason": "customer-busy"}, "never connected"),
    ],
)
def test_bodies_that_are_not_calls_say_what_they_are(data, cause):
    with pytest.raises(NotACallError, match=cause):
        read_call(data)


def test_retell_success_flag_does_not_hide_a_failed_booking():
    call = read_call(body(RETELL))
    assert tools(call) == [("create_job", 3, "error"), ("end_call", 6, "ok")]
    assert latencies(call) == {4: 920}
    assert (call.duration_s, call.agent_version, call.aliases) == (11.2, "12", (f"CA{10:032}",))


def test_retell_call_without_its_tool_log_does_not_claim_that_none_ran():
    data = body(RETELL)["call"]
    del data["transcript_with_tool_calls"]
    assert read_call(data).tool_calls is None
    assert read_call(data).turns == read_call(body(RETELL)).turns


def test_retell_speech_after_a_transfer_is_not_the_agents_call():
    data = body(RETELL)["call"] | {"disconnection_reason": "call_transfer"}
    data["transcript_with_tool_calls"] += [
        {"role": "transfer_target", "content": "Dispatch."},
        {"role": "user", "content": "Hello?"},
    ]
    call = read_call(data)
    assert (len(call.turns), call.end_reason) == (6, "transferred")
    assert [(event.kind, event.status) for event in call.telephony] == [("transfer", "answered")]


def test_vapi_times_in_seconds_give_the_same_waits():
    data = body(VAPI)
    del data["message"]["artifact"]["performanceMetrics"]["turnLatencies"][0]["turnLatency"]
    for entry in data["message"]["artifact"]["messages"]:
        entry.update({key: entry[key] / 1000 for key in ("time", "endTime") if key in entry})
    assert read_call(data) == read_call(body(VAPI))


def test_vapi_speech_under_an_unknown_role_is_counted_and_not_dropped():
    data = body(VAPI)
    data["message"]["artifact"]["messages"][1]["role"] = "narrator"
    assert [unread.what for unread in read_call(data).unread] == ["items of the kind “narrator”"]


def test_vapi_report_and_rest_object_are_one_call():
    report = body(VAPI)["message"]
    call = read_call(body(VAPI))
    assert [turn.speaker for turn in call.turns] == ["agent", "caller", "agent"]
    assert (tools(call), latencies(call)) == ([("cancel_job", 2, "ok")], {3: 2300})
    assert (call.duration_s, call.end_reason) == (15, "caller_hung_up")
    rest_object = report.pop("call")
    assert read_call(report | rest_object) == call


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        ("Call ended by remote party", "caller_hung_up"),
        ("Client disconnected: 1000", "caller_hung_up"),
        ("Client disconnected: 1006", "dropped"),
        ("Ending conversation after 20 seconds of silence.", "silence_timeout"),
        ("assistant-forwarded-call", "transferred"),
        ("assistant-said-end-call-phrase", "agent_hung_up"),
        ("pipeline-error-openai-llm-failed", "agent_error"),
        ("error_llm_websocket_open", "agent_error"),
        ("call.in-progress.error-transfer-failed", "call.in-progress.error-transfer-failed"),
        ("voicemail_reached", "voicemail_reached"),
        ("ended by default", "ended by default"),
    ],
)
def test_endings_are_named_where_the_words_tell(words, ending):
    assert end_reason_of(words) == ending


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=300)
@given(st.sampled_from(CALLS), st.data())
def test_wrong_value_anywhere_gives_a_call_or_a_cause(name, data):
    damaged = body(name)
    holder, key = data.draw(st.sampled_from(list(places(damaged))))
    holder[key] = data.draw(
        st.sampled_from([None, "", "\x00\ud800", -1, 1e308, float("nan"), True, [], [1], {"a": 1}])
    )
    try:
        outcome = read_call(damaged).model_dump_json()
    except InputError as error:
        outcome = str(error)
    assert outcome
    assert "\\u0000" not in outcome
