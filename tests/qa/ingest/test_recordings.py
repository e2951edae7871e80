from base64 import b64encode
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from qa.agents.elevenlabs import link_elevenlabs
from qa.calls.models import Call
from qa.ingest.models import Delivery, Mistranscription, Recording
from qa.ingest.recording_files import fetch_recording
from qa.jobs.models import Job
from tests.support.jobs import no_worker, run_due
from tests.support.vendor_server import VendorServer
from tests.support.webhooks import BOOKED, SECRET, deliver, example, silence, twilio_bodies

AUDIO = b"0123456789"


class TwilioServer(VendorServer):
    prefix = f"/2010-04-01/Accounts/AC{0:032}"
    credentials = ("authorization", f"Basic {b64encode(f'AC{0:032}:{SECRET}'.encode()).decode()}")


@pytest.fixture
def address(connected, client, admin):
    deliver("elevenlabs", example(BOOKED))
    client.force_login(admin)
    return f"{Call.objects.get().get_absolute_url()}recording/"


def send_audio(**data):
    event = example("elevenlabs_audio")
    event["data"] |= data or {"full_audio": b64encode(AUDIO).decode()}
    deliver("elevenlabs", event)


def upload(client, address, content):
    return client.post(f"{address}upload/", {"file": SimpleUploadedFile("call.mp3", content)})


def test_a_range_gets_exactly_its_bytes(address, client):
    send_audio()
    for asked, status, content, described in [
        ("", 200, AUDIO, None),
        ("bytes=0-", 206, AUDIO, "bytes 0-9/10"),
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=7-99", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=4-2", 200, AUDIO, None),
        ("bytes=0-1,4-5", 200, AUDIO, None),
    ]:
        response = client.get(address, headers={"Range": asked})

        assert (response.status_code, response.get("Content-Range")) == (status, described)
        assert (response.getvalue(), int(response["Content-Length"])) == (content, len(content))


def test_a_viewer_listens_and_nothing_more_and_a_stranger_not_at_all(address, client, viewer):
    send_audio()
    client.force_login(viewer)
    assert client.get(address).getvalue() == AUDIO
    assert {client.post(address + to).status_code for to in ("fetch/", "upload/", "tag/")} == {403}

    client.logout()
    assert client.get(address).status_code == 302


def test_an_upload_replaces_the_vendors_copy_and_is_not_replaced_by_it(
    address, client, settings, committing
):
    with committing():
        send_audio()
        upload(client, address, silence(1))
        send_audio(full_audio="AAAA")

    response = client.get(address)
    assert (response["Content-Type"], response.getvalue()) == ("audio/wav", silence(1))
    assert len(list(settings.MEDIA_ROOT.glob("recordings/*/*"))) == 1
    with committing():
        Recording.objects.of_calls(Call.objects.all()).delete()
    assert not list(settings.MEDIA_ROOT.glob("recordings/*/*"))


def test_the_start_of_the_stored_file_does_not_replace_it(address, client):
    frames = (b"\xff\xfb\x10\xc0" + bytes(100)) * 200  # MP3 that states no length.
    upload(client, address, frames)
    assert "cut short" in upload(client, address, frames[:10_400]).text
    assert client.get(address).getvalue() == frames


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"<html>", "not MP3"),
        (b"", "not MP3"),
        (silence(1), "the limit"),
        (silence(1)[:500], "cut short"),
    ],
    ids=["page", "empty", "large", "truncated"],
)
def test_a_file_that_will_not_do_leaves_the_recording(address, client, monkeypatch, content, cause):
    send_audio()
    monkeypatch.setattr("scoring.formats.audio_files.MAX_MB", 0.001)

    assert cause in upload(client, address, content).text
    assert client.get(address).getvalue() == AUDIO


def test_elevenlabs_is_asked_only_when_a_reviewer_asks(address, client, agent, elevenlabs):
    assert "No recording" in client.get(f"{address}player/").text
    link_elevenlabs(agent=agent, agent_id="agent_1", api_key=elevenlabs.api_key, user=None)
    send_audio(full_audio=None, audio_url=f"{elevenlabs.url}/named-by-the-payload")
    assert "Play from ElevenLabs" in client.get(f"{address}player/").text
    assert (Delivery.objects.latest("pk").status, elevenlabs.requests) == ("ignored", [])

    assert "ElevenLabs has no recording" in client.post(f"{address}fetch/").text
    elevenlabs.route("GET", "/conversations/conv_example0001/audio", lambda _: AUDIO)
    assert "<audio" in client.post(f"{address}fetch/").text
    assert client.get(address).getvalue() == AUDIO


def test_twilios_recording_comes_from_its_own_host_and_not_the_payloads(address, client, settings):
    with TwilioServer() as twilio, VendorServer() as named:
        settings.CALLQA_TWILIO_URL = twilio.url
        twilio.route("GET", f"/Recordings/RE{1:032}.mp3", lambda _: AUDIO)
        body = twilio_bodies()[1].replace(
            b"https%3A%2F%2Frecordings.example.com", named.url.encode()
        )
        deliver("twilio", body)

        client.post(f"{address}fetch/")

    assert (client.get(address).getvalue(), named.requests) == (AUDIO, [])
    assert Recording.objects.get().offset_s == 1


def test_a_fetch_whose_worker_died_is_reported(address, client, agent):
    agent.recordings.create(external_id="conv_example0001", status="fetching")
    with no_worker():
        fetch_recording.enqueue(Call.objects.get().pk)
    Job.objects.update(attempts=3)

    run_due()

    assert "The worker stopped on it" in client.get(f"{address}player/").text


def test_a_tagged_turn_is_listed_until_it_is_untagged(address, client):
    for _ in range(2):
        response = client.post(f"{address}tag/", {"turn": 2, "tagged": "true"})
    assert 'data-tagged="2"' in response.text
    assert "turn 2</a>" in client.get("/connections/mistranscribed/").text

    client.post(f"{address}tag/", {"turn": 2, "tagged": "false"})
    assert not Mistranscription.objects.exists()


def test_retention_counts_from_the_latest_upload(address, client):
    send_audio()
    Recording.objects.update(created_at=timezone.now() - timedelta(days=400))
    began = timezone.now()

    upload(client, address, silence(1))

    assert Recording.objects.get().created_at >= began
