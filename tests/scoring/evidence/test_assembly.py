import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.evidence import Evidence, assemble, read_evidence, tool_call_keys
from scoring.evidence.twilio import read_callback
from scoring.example import RUBRIC_FILE
from scoring.formats import read_call, read_calls
from scoring.judges import make_judge
from scoring.rubric import load_rubric
from scoring.score import score_call

VENDORS = Path("tests/fixtures/vendors")
(BOOKED,) = read_calls(VENDORS / "elevenlabs_booked_tool_retry.json")
(ABANDONED,) = read_calls(VENDORS / "elevenlabs_workflow_abandoned_write.json")
NO_RECORDS = read_call({"id": "c-1", "turns": [{"speaker": "agent", "text": "You are booked."}]})
ENDED, RECORDED, LEG_ENDED, LEG_RINGING, DIALLED = (
    read_callback(dict(parse_qsl(request["body"], keep_blank_values=True)))
    for request in json.loads((VENDORS / "twilio_callbacks.json").read_text())["requests"]
)


def post(*tool_calls, **fields):
    return read_evidence({"conversation_id": "c-1", "tool_calls": tool_calls, **fields})


def job(job_id, **fields):
    return {"name": "create_job", "result": {"job_id": job_id}, **fields}


def writes(call):
    return [(t.status, t.attempts) for t in call.tool_calls if t.name == "create_job"]


@pytest.mark.parametrize("status", ["ok", "error"])
def test_service_settles_an_unknown_write_in_its_place(status):
    call = assemble(ABANDONED, [post({"name": "reschedule_appointment", "status": status})])
    _, write = call.tool_calls
    assert (write.status, write.reported_by, write.after_turn) == (status, "service", 4)
    assert (write.arguments["appointment_id"], write.result) == (990388, None)
    assert tool_call_keys(call) == tool_call_keys(ABANDONED)


def test_write_that_both_saw_counts_once_even_if_posted_twice():
    assert writes(assemble(BOOKED, [post(job(880231))] * 2)) == [("error", 1), ("ok", 1)]


@pytest.mark.parametrize(("attempts", "beyond_the_platform"), [(2, 1), (3, 2)])
def test_retry_that_both_saw_counts_once(attempts, beyond_the_platform):
    call = assemble(BOOKED, [post(job(880231, attempts=attempts))])
    assert writes(call) == [("error", 1), ("ok", beyond_the_platform)]


def test_service_outranks_a_success_that_the_platform_logged():
    call = assemble(BOOKED, [post({"name": "create_job", "id": "req_04", "status": "Failed"})])
    assert writes(call) == [("error", 1), ("error", 1)]


def test_failure_that_really_landed_shows_as_a_second_job():
    call = assemble(BOOKED, [post(job(880231)), post(job(880230))])
    assert [t.result["job_id"] for t in call.tool_calls[2:4]] == [880230, 880231]


def test_call_that_only_the_service_saw_is_appended_at_its_time():
    call = assemble(BOOKED, [post({"name": "send_text", "at": "2026-07-14T16:00:33Z"})])
    assert call.tool_calls[:5] == BOOKED.tool_calls
    assert (call.tool_calls[5].name, call.tool_calls[5].after_turn) == ("send_text", 7)


def test_later_word_under_one_id_is_an_update():
    posts = [post(job(1, id="w1")), post({"name": "create_job", "id": "w1", "status": "unknown"})]
    assert writes(assemble(NO_RECORDS, posts)) == [("ok", 1)]


def test_service_records_alone_imply_no_more_than_they_show():
    lookup = post({"name": "lookup_customer"})
    assert assemble(NO_RECORDS, [lookup]).tool_calls_partial
    assert not assemble(BOOKED, [lookup]).tool_calls_partial
    assert assemble(NO_RECORDS, [ENDED]).tool_calls is None
    complete = assemble(NO_RECORDS, [post(complete=True)])
    assert (complete.tool_calls, complete.tool_calls_partial) == ((), False)


@pytest.mark.parametrize(
    ("evidence", "capped"),
    [
        (post({"name": "lookup_customer"}), False),
        (post({"name": "lookup_customer"}, complete=True), True),
        (post(job(7), complete=True), False),
    ],
)
def test_claim_is_false_only_where_complete_records_lack_the_write(evidence, capped):
    turns = [{"speaker": "caller", "text": "Book me in."}, *NO_RECORDS.to_json()["turns"]]
    call = assemble(read_call({"id": "c-1", "turns": turns}), [evidence])
    card = score_call(call, load_rubric(RUBRIC_FILE), make_judge("local"))
    assert ("false_confirmation" in {cap.criterion for cap in card.caps}) is capped


def test_last_final_state_gives_the_supplied_outcome():
    last = post(final_state={"outcome": "Booked", "job_id": 7}, at="2026-07-14 16:05")
    call = assemble(NO_RECORDS, [last, post(final_state={"outcome": "lead"}, at=1784044800)])
    assert (call.outcome, call.metadata["final_state"]["job_id"]) == ("booked", 7)


def test_post_with_both_ids_joins_them():
    evidence = read_evidence({"conversation_id": "c-1", "call_sid": "CA1"})
    assert assemble(NO_RECORDS, [evidence]).aliases == ("CA1",)
    assert Evidence.model_validate(evidence.model_dump(mode="json")) == evidence


@pytest.mark.parametrize(
    ("data", "cause"),
    [({}, "which call"), ({"call_sid": "CA1", "toolcalls": []}, "toolcalls"), ([], "dictionary")],
)
def test_bad_post_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_evidence(data)


def test_twilio_duration_is_seconds_and_not_billed_minutes():
    assert ENDED.call_id == BOOKED.aliases[0]
    call = assemble(NO_RECORDS, [ENDED])
    assert (call.duration_s, call.telephony[0].status) == (45, "completed")


def test_recording_callback_keeps_no_address():
    assert (RECORDED.recording.duration_s, RECORDED.telephony) == (44, ())
    assert "https" not in RECORDED.model_dump_json()


@pytest.mark.parametrize(
    ("events", "statuses"),
    [
        ([LEG_RINGING], []),
        ([LEG_ENDED, LEG_RINGING], ["completed"]),
        ([DIALLED, LEG_ENDED, LEG_RINGING], ["not-bridged"]),
    ],
)
def test_transfer_has_one_result_that_late_events_do_not_reopen(events, statuses):
    assert {event.call_id for event in events} == {DIALLED.call_id}
    assert [event.status for event in assemble(NO_RECORDS, events).telephony] == statuses


def test_sequence_numbers_compare_as_numbers():
    events = [
        read_callback({"CallSid": "CA1", "CallStatus": status, "SequenceNumber": number})
        for status, number in (("failed", "10"), ("completed", "9"), ("ringing", "11"))
    ]
    assert [event.status for event in assemble(NO_RECORDS, events).telephony] == ["failed"]


def posts(ids):
    record = st.fixed_dictionaries(
        {"name": st.sampled_from(["create_job", "lookup_customer", "send_text"])},
        optional={
            "id": ids,
            "status": st.sampled_from(["ok", "error", "unknown"]),
            "arguments": st.sampled_from([{"customer_id": 41007}, {"customer_id": 1}]),
            "result": st.sampled_from([{"job_id": 880231}, {"job_id": 2}]),
            "attempts": st.integers(1, 3),
        },
    )
    return st.lists(
        st.lists(record, max_size=3).map(lambda records: post(*records))
        | st.sampled_from([ENDED, RECORDED, LEG_ENDED, LEG_RINGING, DIALLED])
        | st.sampled_from([post(final_state={"outcome": name}) for name in ("booked", "lead")]),
        max_size=8,
    )


TRANSCRIPTS = st.sampled_from([BOOKED, NO_RECORDS])


@given(TRANSCRIPTS, posts(st.sampled_from(["req_03", "w1", "w2"])), st.data())
def test_any_order_and_repetition_gives_the_same_call(transcript, evidence, data):
    again = data.draw(st.permutations(evidence + evidence[::2]))
    call = assemble(transcript, evidence)
    assert assemble(transcript, again) == call
    assert call.turns == transcript.turns
    assert read_call(call.to_json()) == call


@given(TRANSCRIPTS, posts(st.uuids().map(str)), st.integers(0, 8))
def test_late_evidence_takes_no_key_away(transcript, evidence, arrived):
    early, late = (assemble(transcript, part) for part in (evidence[:arrived], evidence))
    before, after = (
        dict(zip(tool_call_keys(call), (t.name for t in call.tool_calls or ()), strict=True))
        for call in (early, late)
    )
    assert before.items() <= after.items()
    assert len(after) == len(late.tool_calls or ())
