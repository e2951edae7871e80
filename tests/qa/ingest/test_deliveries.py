import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from qa.calls.models import Call, Scorecard
from qa.calls.rows import load_call
from qa.ingest import reading
from qa.ingest.deliveries import replay_deliveries
from qa.ingest.models import Delivery
from qa.ingest.reading import read_deliveries
from tests.support.jobs import run_later, run_now
from tests.support.webhooks import BOOKED, as_bytes, conversation, deliver, example, twilio_bodies


def wait_in_line(agent, *bodies, **fields):
    for body in bodies:
        Delivery.of(agent, "elevenlabs", as_bytes(body), **fields).keep()


def statuses():
    return list(Delivery.objects.order_by("pk").values_list("status", flat=True))


def test_a_transcript_becomes_a_scored_call_and_its_bytes_are_kept(connected):
    body = json.dumps(example(BOOKED), indent=3).encode()

    assert deliver("elevenlabs", body).status_code == 200

    call, delivery = Call.objects.get(), Delivery.objects.get()
    assert (call.external_id, call.status, call.outcome) == ("conv_example0001", "scored", "booked")
    assert (delivery.content(), delivery.event) == (body, "post_call_transcription")
    assert (delivery.call_ids[0], delivery.caller) == ("conv_example0001", "+15125550142")


@pytest.mark.parametrize("padding", [300_000, 3_000_000])
def test_a_long_calls_body_is_taken_once(connected, settings, padding):
    body = as_bytes(example(BOOKED)) + b" " * padding

    assert [deliver("elevenlabs", body).status_code for _ in range(2)] == [200, 200]

    assert (Call.objects.count(), Delivery.objects.get().content()) == (1, body)
    assert len(list(settings.MEDIA_ROOT.glob("deliveries/*"))) == (padding > 2**20)


def test_retells_repeats_and_late_call_ended_leave_the_analysis(connected):
    analyzed, ended = example("retell_call_analyzed"), example("retell_call_analyzed")
    ended["event"] = "call_ended"
    del ended["call"]["call_analysis"]

    for body in (analyzed, analyzed, ended):
        assert deliver("retell", body).status_code == 200

    summary = analyzed["call"]["call_analysis"]["call_summary"]
    assert load_call(Call.objects.get()).metadata["summary"] == summary
    assert Scorecard.objects.count() == 1


def test_vapis_redelivery_with_other_bytes_is_the_same_call(connected):
    report = example("vapi_end_of_call_report")
    deliver("vapi", report)
    report["message"]["artifact"]["presignedMonoUrl"] = "signed-afresh"
    deliver("vapi", report)

    assert (statuses(), Scorecard.objects.count()) == (["read", "read"], 1)


def test_a_vapi_tool_that_answered_with_an_http_error_is_a_failed_tool(connected):
    report = example("vapi_end_of_call_report")
    results = [m for m in report["message"]["artifact"]["messages"] if "result" in m]
    results[-1]["result"] = "No result returned."

    deliver("vapi", report)

    assert Call.objects.get().tool_calls.get(name=results[-1]["name"]).status == "error"


def test_a_value_newer_than_we_know_does_not_lose_the_call(connected):
    event = example(BOOKED)
    event["data"] |= {"status": "archived", "new": {}}
    event["data"]["metadata"]["phone_call"]["type"] = "satellite"
    event["data"]["transcript"][1] |= {"source_medium": "telepathy", "message": "a\0b\ud800"}

    deliver("elevenlabs", event)

    assert Call.objects.get().status == "scored"


@pytest.mark.django_db(transaction=True)
def test_simultaneous_duplicates_are_one_call_scored_once(connected):
    body = as_bytes(example("retell_call_analyzed"))
    bodies, together = [body, body, body + b" ", body + b"\n"], Barrier(4)

    def send(body):
        together.wait()
        try:
            return deliver("retell", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(send, bodies)) == {200}
    run_now(read_deliveries)

    assert (statuses(), Call.objects.count(), Scorecard.objects.count()) == (["read"] * 3, 1, 1)


def test_a_transfer_that_reached_nobody_is_seen_though_its_events_come_out_of_order(connected):
    for body in twilio_bodies()[2:]:
        deliver("twilio", body)
    deliver("elevenlabs", conversation("c", "elevenlabs_transfer", f"CA{8:032}"))

    call = Call.objects.get()
    assert [event.status for event in load_call(call).telephony] == ["not-bridged"]
    assert "transfer_failed" in call.criteria


@pytest.mark.parametrize(
    ("provider", "body", "event"),
    [
        ("elevenlabs", {"type": "answering_machine_detection"}, "answering_machine_detection"),
        ("elevenlabs", example("elevenlabs_initiation_failure"), "call_initiation_failure"),
        ("retell", {"event": "chat_ended", "chat": {}}, "chat_ended"),
        ("vapi", {"message": {"type": "speech-update"}}, "speech-update"),
        ("twilio", b"AccountSid=AC1&MessageSid=SM1", ""),
    ],
)
def test_an_event_that_we_have_no_use_for_is_acknowledged_and_kept(
    connected, provider, body, event
):
    assert deliver(provider, body).status_code == 200

    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.event) == ("ignored", event)
    assert delivery.content() == as_bytes(body)


@pytest.mark.parametrize(
    ("provider", "body", "cause"),
    [
        ("elevenlabs", b'{"type": "post_call', "not JSON"),
        ("elevenlabs", b"\xff\x00\xfe", "not JSON"),
        pytest.param("elevenlabs", b"[" * 100_000, "not JSON", id="deep"),
        ("elevenlabs", {"type": "post_call_transcription", "data": []}, "the conversation"),
        ("elevenlabs", {"type": "post_call_transcription", "data": {}}, "no transcript"),
        ("elevenlabs", {"type": "post_call_audio", "data": {}}, "conversation_id"),
        ("retell", {"event": "call_ended", "call": {"call_id": "a\0" * 200}}, "id: "),
        ("retell", {"event": "call_ended", "call": 3}, "valid dictionary"),
        ("vapi", [], "not a JSON object"),
        ("twilio", b"Digits=1", "no CallSid"),
    ],
)
def test_what_cannot_be_read_is_kept_with_its_cause(connected, provider, body, cause):
    assert deliver(provider, body).status_code == 200

    delivery = Delivery.objects.get()
    assert delivery.status == "unreadable"
    assert cause in delivery.cause


def test_a_fault_of_ours_holds_up_no_other_delivery_and_a_replay_mends_it(
    agent, admin, monkeypatch
):
    store_calls = reading.store_calls

    def faulty(*, agent, calls):
        assert "bad" not in [call.id for call in calls]
        return store_calls(agent=agent, calls=calls)

    wait_in_line(agent, conversation("a"), conversation("bad"), conversation("b"))
    with monkeypatch.context() as patch:
        patch.setattr(reading, "store_calls", faulty)
        run_now(read_deliveries)
        assert statuses() == ["read", "waiting", "read"]
        for _ in range(reading.MAX_ATTEMPTS - 1):
            Delivery.objects.filter(status="waiting").update(due_at=timezone.now())
            run_now(read_deliveries)
        assert statuses() == ["read", "unreadable", "read"]

    replay_deliveries(agent=agent, deliveries=Delivery.objects.all(), user=admin)

    assert (statuses(), Scorecard.objects.count()) == (["read"] * 3, 3)


def test_a_delivery_that_kills_every_worker_is_set_aside(agent):
    wait_in_line(agent, conversation("deadly"), attempts=reading.MAX_ATTEMPTS)
    wait_in_line(agent, conversation("beside it"), attempts=1)

    run_now(read_deliveries)

    assert statuses() == ["unreadable", "read"]


def test_a_different_call_under_a_known_id_is_reported(connected):
    deliver("elevenlabs", conversation("c"))
    deliver("elevenlabs", conversation("c", "elevenlabs_transfer"))

    assert Delivery.objects.latest("pk").cause == reading.CONFLICT


def test_a_burst_shares_one_job_that_starts_after_it(connected, settings, monkeypatch):
    settings.CALLQA_WAKE_INTERVAL_S = 60
    monkeypatch.setattr(reading, "_quiet_until", 0.0)
    for name in "ab":
        deliver("elevenlabs", conversation(name))
    assert (statuses(), read_deliveries.jobs().count()) == (["waiting"] * 2, 1)

    run_later(seconds=60)

    assert [call.status for call in Call.objects.all()] == ["scored"] * 2


def test_what_could_not_be_stored_gets_an_answer_that_vendors_retry(connected, monkeypatch):
    def away(_):
        raise OperationalError

    monkeypatch.setattr(Delivery, "keep", away)

    assert deliver("elevenlabs", example(BOOKED)).status_code == 503


def test_a_delivery_whose_file_is_gone_says_so(agent, client, admin):
    lost = Delivery.objects.create(agent=agent, sender="retell", size=9, file="deliveries/lost")
    client.force_login(admin)

    assert "file is missing" in client.get(f"/connections/deliveries/{lost.pk}/").text
    run_now(read_deliveries)
    assert statuses() == ["unreadable"]
    assert "file is missing" in Delivery.objects.get().cause
