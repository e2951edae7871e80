import json
import wave
from importlib import import_module
from io import BytesIO

import numpy as np
import pytest
from django.db import connection

from qa.calls import storing
from qa.calls.models import Call, SourceEvent
from qa.calls.rows import load_call
from qa.ingest import receiving
from qa.ingest.deliveries import replay_deliveries
from qa.ingest.models import Delivery, Recording
from qa.ingest.recording_files import store_recording
from qa.ingest.records import receive_record
from qa.ingest.silences import check_recordings
from scoring.audio.sound import open_sound
from scoring.privacy.silence import spoken_secrets
from tests.support import webhooks
from tests.support.calls import CREATE_JOB, LINES, LOOKUPS, booking, store
from tests.support.columns import places_with
from tests.support.jobs import no_worker, run_now
from tests.support.reviews import review

SAID = "My card is 4539 1488 0343 6467, security code seven nine seven."
SECRETS = r"4539\D{0,2}1488|\"1488|seven nine seven|\"cvv\": \"?797"
PAYMENT = {"name": "take_payment", "arguments": {"card_number": "4539148803436467", "cvv": 797}}
REPORT = {"call_id": "c-1", "tool_calls": [PAYMENT]}


def paying():
    lines = (*LINES[:3], SAID, f"With card 4539148803436467, {LINES[4]}", LINES[5])
    return booking(lines=lines, tool_calls=[*LOOKUPS, CREATE_JOB, PAYMENT | {"after_turn": 4}])


@pytest.mark.parametrize("inline_bytes", [2**20, 10], ids=["in its row", "in a file"])
def test_a_webhook_leaves_no_card_anywhere_and_may_come_again(
    agent, admin, settings, monkeypatch, inline_bytes, committing
):
    monkeypatch.setenv("CALLQA_RETELL_SECRET", webhooks.SECRET)
    monkeypatch.setattr(receiving, "MAX_INLINE_BYTES", inline_bytes)
    body = webhooks.example("retell_call_analyzed")
    body["call"]["transcript"] += f"User: {SAID}\n"
    turn = {"role": "user", "content": SAID, "words": [{"word": f"{w} "} for w in SAID.split()]}
    for key in ("transcript_object", "transcript_with_tool_calls"):
        body["call"][key].append(turn)
    with committing():
        for event in ("call_analyzed", "call_analyzed", "call_ended", "transcript_updated"):
            assert webhooks.deliver("retell", body | {"event": event}).status_code == 200
        replay_deliveries(agent=agent, deliveries=Delivery.objects.all(), user=admin)

    last = Call.objects.get().turns.last()
    assert last.text == "My card is [card removed], security code [code removed]."
    assert places_with(SECRETS) == set()
    assert [b"1488" in delivery.content() for delivery in Delivery.objects.all()] == [False] * 3
    files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert len(files) == Delivery.objects.exclude(file="").count()
    assert not SourceEvent.objects.filter(kind="conflict").exists()


def test_a_card_that_was_keyed_in_is_not_left_in_the_delivery_a_digit_at_a_time(agent, monkeypatch):
    monkeypatch.setenv("CALLQA_RETELL_SECRET", webhooks.SECRET)
    body = webhooks.example("retell_call_analyzed")
    keys = [{"role": "dtmf", "digit": digit} for digit in "4539148803436467#"]
    body["call"]["transcript_with_tool_calls"] += keys
    webhooks.deliver("retell", body)
    entries = json.loads(Delivery.objects.get().content())["call"]["transcript_with_tool_calls"]
    assert [entry["digit"] for entry in entries if "digit" in entry] == ["[card removed]#"]
    *_, before, keyed = (call := load_call(Call.objects.get())).turns
    assert keyed.text == "[keypad] [card removed]#"
    assert spoken_secrets(call)[0][0] == before.start_s


def test_an_import_and_a_services_report_lose_the_card_and_no_points(agent):
    assert store(paying()).score == store(booking("plain")).score
    receive_record(agent=agent, data=REPORT, user=None)
    assert places_with(SECRETS) == set()


def test_a_call_from_before_the_upgrade_is_counted_and_cleaned_on_request(
    agent, admin, client, monkeypatch
):
    with monkeypatch.context() as earlier:
        for name in ("call_without_secrets", "evidence_without_secrets"):
            earlier.setattr(storing, name, lambda whole: whole)
        earlier.setattr("qa.ingest.records.remove_secrets", lambda *_: None)
        store(booking("plain"))
        store(paying())
        receive_record(agent=agent, data=REPORT, user=None)
    record(agent)
    run_now(check_recordings)
    assert Recording.objects.get().file
    review(Call.objects.get(external_id="c-1"), admin, note="Read out 4539 1488 0343 6467")
    with connection.cursor() as cursor:
        migration = import_module("qa.privacy.migrations.0003_unclean_calls")
        cursor.execute(migration.INSPECT_STORED_CALLS)

    def comes_again():
        receive_record(agent=agent, data=REPORT, user=None)
        return storing.store_calls(agent=agent, calls=[paying()])[0].result

    before = set(Call.objects.values_list("scorecard", "review_state"))
    assert (comes_again(), SourceEvent.objects.count()) == ("duplicate", 3)
    client.force_login(admin)
    assert "1 call from before the upgrade still holds" in client.get("/settings/privacy/").text
    assert places_with(SECRETS) >= {
        "calls_turn.text",
        "ingest_delivery.body",
        "reviews_review.note",
    }

    assert "still hold" not in client.post("/settings/privacy/clean/", follow=True).text
    assert places_with(SECRETS) == set()
    assert (comes_again(), SourceEvent.objects.count()) == ("duplicate", 3)
    assert set(Call.objects.values_list("scorecard", "review_state")) == before
    run_now(check_recordings)
    assert Recording.objects.get().status == "withheld"


def record(agent, seconds=20):
    """A tone in each channel."""
    tones = np.sin(np.arange(8000 * seconds)[:, None] * [0.3, 0.5]) * 20_000
    with wave.open(file := BytesIO(), "wb") as audio:
        audio.setparams((2, 2, 8000, 0, "NONE", ""))
        audio.writeframes(tones.astype("<i2").tobytes())
    store_recording(agent=agent, external_id="c-1", source="upload", content=file)


def timed(call, speech=None, **fields):
    """A turn every three seconds. The card is given at 9 s, and read back at 12 s."""
    turns = [
        turn.model_copy(update={"at_s": 3 * at, "speech": speech and ((3 * at, 3 * at + speech),)})
        for at, turn in enumerate(call.turns)
    ]
    return call.model_copy(update={"turns": tuple(turns), **fields})


def silent_seconds(response):
    with open_sound(BytesIO(response.getvalue())) as sound:
        assert (sound.channels, round(sound.duration_s)) == (2, 20)
        peaks = (
            max(abs(sound.read(side, at + 0.1, at + 0.9)).max() for side in (0, 1))
            for at in range(20)
        )
        return [at for at, peak in enumerate(peaks) if peak < 0.001]


@pytest.mark.parametrize(
    ("call", "silent"),
    [
        (timed(paying(), speech=2), range(8, 15)),
        (timed(paying()), range(8, 20)),
        (timed(paying(), speech=2, duration_s=18), range(8, 17)),
        (timed(paying(), speech=2, duration_s=23), range(5, 15)),
    ],
    ids=["words' times", "turns' times", "a longer recording", "a shorter one"],
)
def test_a_recording_is_silent_where_the_card_was_spoken(
    agent, viewer, client, settings, call, silent, committing
):
    client.force_login(viewer)
    with committing():
        record(agent)
        run_now(check_recordings)  # Before its transcript.
        address = f"{store(call).get_absolute_url()}recording/"
    for _ in ("the first file", "one that comes after the transcript"):
        assert client.get(address).status_code == 404
        with committing():
            run_now(check_recordings)
        assert silent_seconds(client.get(address)) == list(silent)
        assert sum(path.is_file() for path in settings.MEDIA_ROOT.rglob("*")) == 1
        with committing(), no_worker():
            record(agent)


@pytest.mark.parametrize("is_keyed_in", [False, True], ids=["no times", "only a tool had it"])
def test_a_recording_that_cannot_be_silenced_is_not_kept(
    agent, admin, client, settings, is_keyed_in, committing
):
    client.force_login(admin)
    page = store(timed(booking()) if is_keyed_in else paying()).get_absolute_url()
    with committing():
        record(agent)
        if is_keyed_in:
            run_now(check_recordings)
            assert client.get(f"{page}recording/").getvalue().startswith(b"RIFF")
            receive_record(agent=agent, data=REPORT, user=None)
        run_now(check_recordings)
    assert "Recording not kept" in client.get(page).text
    assert not any(path.is_file() for path in settings.MEDIA_ROOT.rglob("*"))
