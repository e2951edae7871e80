import io
import json
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.agents.models import Agent
from qa.calls.models import Call, Deduction
from qa.calls.rows import load_call
from qa.ingest.models import Correction, Recording, Upload
from qa.ingest.recordings import recording_of
from qa.ingest.upload_import import fail_upload
from qa.ingest.uploads import accept_uploads
from qa.jobs.models import Job
from qa.privacy.erasure import erase_caller
from qa.privacy.expiry import expire_calls
from qa.privacy.models import Retention
from qa.privacy.retention import delete_expired
from tests.support.api import api_client
from tests.support.calls import booking, store
from tests.support.columns import places_with
from tests.support.jobs import no_worker, run_due
from tests.support.sounds import encode, tones
from tests.support.transcription_server import BOOKING, SAID
from tests.support.users import make_user
from tests.support.vendor_server import Reply

SWAPPED = [({"agent": "caller", "caller": "agent"}[speaker], text) for speaker, text in SAID]


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def said(call):
    return list(call.turns.values_list("speaker", "text"))


def correct(client, call, **fields):
    seen = Call.objects.get(pk=call.pk).transcript_fingerprint
    typed = {name.replace("_", "-"): value for name, value in fields.items()}
    address = reverse("recordings:transcript", args=[call.pk])
    return client.post(address, {"seen": seen} | typed, HTTP_REFERER=address, follow=True)


def swap(client, call, swapped):
    return client.post(reverse("recordings:swap", args=[call.pk]), {"swapped": swapped})


@pytest.fixture
def folder(tmp_path):
    shutil.copy(BOOKING, tmp_path / "in-5125550142.flac")
    return tmp_path


@pytest.fixture
def call(agent, transcription, folder, client, reviewer):
    assert "1 imported\nAgent default: 1 scored" in run("import_calls", folder, "--audit-rate", 0)
    client.force_login(reviewer)
    return Call.objects.get()


def test_a_recording_is_scored_with_no_database(transcription):
    card = json.loads(run("score_calls", BOOKING, "--json", "--agent-channel", 2))
    assert card["call_id"].startswith("booking~")
    assert card["voice"]["response_p50_ms"] == pytest.approx(800, abs=100)
    assert "duplicate_write" in card["unchecked"]


def test_a_recording_is_one_call_under_any_name_and_can_be_played(call, transcription, client):
    assert said(call) == SAID
    played = client.get(reverse("recordings:audio", args=[call.pk]))
    assert (played["Content-Type"], played.getvalue()) == ("audio/flac", BOOKING.read_bytes())
    transcription.requests.clear()
    assert "0 imported, 1 already stored" in run("import_calls", BOOKING)
    assert "1 updated" in run("import_calls", BOOKING, "--agent-channel", 2)
    assert "1 already stored" in run("import_calls", BOOKING)
    assert (said(call), transcription.requests) == (SWAPPED, [])


def upload(client, name, content, **fields):
    sent = {"call_files": SimpleUploadedFile(name, content), "agent": "default", "hold": "on"}
    return client.post(reverse("calls:upload"), sent | fields, follow=True)


def test_an_uploaded_zip_is_transcribed_on_its_own_queue(agent, transcription, client, admin):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for name in ("a.flac", "copy.flac"):
            archive.write(BOOKING, name)
        archive.writestr("empty.wav", b"")
    client.force_login(admin)
    with no_worker():
        page = upload(client, "calls.zip", zipped.getvalue(), agent_channel=2).text
    assert "Waiting to be transcribed" in page
    assert Job.objects.filter(queue="audio").count() == 1
    store(booking())
    run_due(Job.objects.exclude(queue="audio"))
    assert Call.objects.get().status == "scored"
    run_due()
    page = client.get(reverse("calls:upload")).text
    assert "1 imported, 1 already stored, 1 unreadable" in page
    assert "calls.zip, empty.wav: This file is not MP3" in page
    assert said(Call.objects.latest("pk")) == SWAPPED
    assert not Upload.objects.get().file


def test_an_upload_outlasts_a_service_that_is_down(agent, transcription, client, admin):
    client.force_login(admin)
    transcription.script(Reply({}, 503), Reply({}, 401))
    assert "It will be tried again" in upload(client, "a.flac", BOOKING.read_bytes()).text
    Job.objects.filter(queue="audio").update(due_at=Upload.objects.get().created_at)
    run_due()
    assert "refused the key" in client.get(reverse("calls:upload")).text
    client.post(reverse("calls:upload_again", args=[Upload.objects.get().pk]))
    assert (Upload.objects.get().summary, said(Call.objects.get())) == ("1 imported", SAID)
    assert not Job.objects.filter(queue="audio").exists()


def test_the_api_takes_a_recording_and_says_where_its_call_is(agent, transcription, admin):
    api = api_client(admin)

    def post(name, content, **fields):
        sent = {"file": SimpleUploadedFile(name, content)} | fields
        return api.post("/api/v1/recordings/", sent, format="multipart")

    assert post("calls.json", b"{}").status_code == 400
    assert post("a.flac", BOOKING.read_bytes(), agent_channel=3).status_code == 400
    receipt = post("a.flac", BOOKING.read_bytes())
    state = api.get(f"/api/v1/recordings/{receipt.json()['id']}/").json()
    assert (receipt.status_code, state["status"], state["progress"]) == (202, "done", 1)
    call = api.get(f"/api/v1/calls/{receipt.json()['call']}/").json()
    assert [(turn["speaker"], turn["text"]) for turn in call["turns"]] == SAID


def test_a_swap_rescores_and_two_peoples_swaps_do_not_cancel_out(call, client):
    swap(client, call, "true")
    client.force_login(make_user("colleague"))
    swap(client, call, "true")
    delays = [card.voice["response_p50_ms"] for card in call.scorecards.order_by("pk")]
    assert (said(call), delays) == (SWAPPED, pytest.approx([1200, 800], abs=100))
    assert "Undo the swap" in client.get(call.get_absolute_url()).text
    swap(client, call, "false")
    assert (said(call), Correction.objects.count()) == (SAID, 0)
    assert AuditEvent.objects.filter(action__startswith="speakers.").count() == 2


def test_a_corrected_turn_keeps_its_original_through_more_changes(call, client):
    correct(client, call, speaker_2="caller", text_2="I smell gas.", speaker_3="caller", text_3=" ")
    assert said(call)[1:3] == [("caller", "I smell gas."), ("caller", "...")]
    assert Call.objects.filter(search_text__words="gas").exists()
    assert call.scorecards.count() == 2
    correct(client, call, speaker_2="caller", text_2="<b>Hello</b>")
    swap(client, call, "true")
    page = client.get(reverse("recordings:transcript", args=[call.pk])).text
    assert f"First heard from the agent: “{SAID[1][1]}”" in page
    assert "<b>" not in page
    for number in (2, 3):
        correct(client, call, undo=number)
    assert said(call) == SWAPPED
    assert not Correction.objects.exclude(turn=None).exists()


def test_corrections_that_are_refused_change_nothing(call, client, viewer):
    edit = {"speaker_1": "agent", "text_1": "Hello."}
    assert "just changed" in correct(client, call, **edit, seen="stale").text
    assert "or the caller" in correct(client, call, **edit, speaker_2="x", text_2="Hi").text
    assert "up to 20,000" in correct(client, call, speaker_1="agent", text_1="a" * 20_001).text
    platforms = store(booking())
    assert correct(client, platforms, **edit).status_code == 404
    swap(client, platforms, "true")
    client.force_login(viewer)
    assert correct(client, call, **edit).status_code == 403
    assert swap(client, call, "true").status_code == 403
    assert (said(call), Correction.objects.count()) == (SAID, 0)


def test_a_misheard_card_number_goes_from_every_copy_once_it_is_corrected(
    agent, transcription, client, reviewer
):
    misheard = "It is for one one one, 1111 and 1111 and 1111."
    transcription.hears(SAID[0][1], misheard, SAID[2][1], SAID[3][1])
    run("import_calls", BOOKING, "--audit-rate", 0)
    call = Call.objects.get()
    assert said(call)[1][1] == misheard
    quoted = Deduction.objects.create(
        scorecard=call.scorecard, criterion="caller_repeats", points=10, quote=misheard[6:30]
    )
    copy = load_call(call).model_dump(mode="json")
    Agent.objects.update(judge_examples=[{"call": copy}])
    call.planted_cases.create(agent=agent, criterion="loop", is_fault=True, change="", copy=copy)
    client.force_login(reviewer)
    correct(client, call, speaker_2="caller", text_2="It is 4111 1111 1111 1111.")
    assert places_with("for one one one") == set()
    assert said(call)[1][1] == Correction.objects.get().heard == "It is [card removed]."
    quoted.refresh_from_db()
    assert "1111" not in quoted.quote
    recording = recording_of(call)
    assert recording.check_due_at or recording.silenced


@pytest.mark.parametrize("ending", ["erased", "expired"])
def test_erasure_and_retention_take_the_original_too(call, client, agent, ending):
    correct(client, call, speaker_2="caller", text_2="Something else.")
    if ending == "erased":
        erase_caller(caller="+15125550142", user=None)
    else:
        expire_calls(agent, [call.pk])
    assert (Correction.objects.count(), Recording.objects.count()) == (0, 0)
    assert not Call.objects.filter(external_id__contains="5550142").exists()
    assert "1 erased earlier and left out" in run("import_calls", BOOKING)


@pytest.mark.parametrize("ending", ["erased", "expired"])
def test_a_file_named_for_its_caller_loses_its_name_with_the_call(
    agent, admin, transcription, ending
):
    file = SimpleUploadedFile("Ines Okafor.flac", BOOKING.read_bytes())
    accept_uploads(agent=agent, user=admin, files=[file])
    if ending == "erased":
        erase_caller(caller=Call.objects.get().external_id, user=None)
    else:
        expire_calls(agent, [Call.objects.get().pk])
    assert "Okafor" not in str(Upload.objects.values().get())


@pytest.mark.parametrize("is_alone", [False, True])
def test_erasure_reaches_a_zip_that_waits(
    agent, admin, transcription, is_alone, django_capture_on_commit_callbacks
):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("in/512-555-0199.wav", theirs := encode([tones()]))
        archive.writestr("callers.csv", "5125550199,Quill")
        if not is_alone:
            archive.write(BOOKING, "in/512-555-0142.flac")
    with no_worker(), django_capture_on_commit_callbacks(execute=True):
        file = SimpleUploadedFile("calls.zip", zipped.getvalue())
        (first,) = accept_uploads(agent=agent, user=admin, files=[file])
        assert erase_caller(caller="+15125550199", user=None)["recordings"] == 1
    left = Upload.objects.get().file
    assert left != first.file
    assert is_alone or zipfile.ZipFile(left.path).namelist() == ["in/512-555-0142.flac"]
    run_due()
    names = Call.objects.values_list("details__metadata__file", flat=True)
    assert list(names) == ["512-555-0142.flac"] * (not is_alone)
    assert not any(left.storage.listdir("uploads"))
    (again,) = accept_uploads(agent=agent, user=admin, files=[SimpleUploadedFile("a.wav", theirs)])
    again.refresh_from_db()
    assert "1 erased earlier" in again.summary


def test_a_file_that_waited_through_an_erasure_is_not_kept_when_it_fails(agent, admin):
    with no_worker():
        (one,) = accept_uploads(agent=agent, user=admin, files=[SimpleUploadedFile("a.csv", b"a")])
        erase_caller(caller="+15125550199", user=None)
    fail_upload("It was cancelled.", one.pk)
    assert not Upload.objects.get().file


def test_audio_that_was_never_transcribed_is_kept_no_longer_than_other_audio(agent, admin):
    files = [SimpleUploadedFile(name, b"{}") for name in ("a.wav", "b.json")]
    with no_worker():
        accept_uploads(agent=agent, user=admin, files=files)
    Upload.objects.update(status="failed", created_at=timezone.now() - timedelta(days=8))
    Retention(audio_days=7).save()
    delete_expired()
    assert Upload.objects.exclude(file="").get().name == "b.json"
