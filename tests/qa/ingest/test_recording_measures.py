from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import timezone

from qa.calls.models import Scorecard
from qa.calls.rows import load_call
from qa.ingest.models import Recording
from qa.ingest.recordings import upload_recording
from qa.ingest.silences import check_recordings
from qa.jobs.models import Job
from qa.web.recordings.waveform import Waveform
from scoring.audio.loudness import Outline
from scoring.rubric import LatencyLimits
from tests.support import timings
from tests.support.calls import store
from tests.support.jobs import run_later, run_now
from tests.support.transcription_server import BOOKING, SAID, TIMES
from tests.support.webhooks import silence


def transcript(**timing):
    turns = (
        {"speaker": speaker, "text": text, "at_s": int(start)} | timing
        for (speaker, text), (start, _) in zip(SAID, TIMES, strict=True)
    )
    return timings.timed(*turns)


def attach(call, content, user):
    upload_recording(call=call, file=BytesIO(content), user=user)
    call.refresh_from_db()
    return [turn.speech for turn in load_call(call).turns]


def test_a_recording_times_its_transcript_and_its_replacement_takes_that_back(agent, admin):
    call = store(transcript())

    speech = attach(call, BOOKING.read_bytes(), admin)

    assert [spans[0] for spans in speech] == [pytest.approx(span, abs=0.1) for span in TIMES]
    assert call.scorecard.voice["overlaps"] == 1
    assert call.scorecard.voice["response_p50_ms"] == pytest.approx(1200, abs=100)

    assert attach(call, silence(12), admin) == [None] * 4
    assert call.scorecard.voice == {}


def test_a_sources_own_timings_stand_and_the_recording_is_still_outlined(agent, admin):
    call = store(transcript(speech=[(1, 2)]))

    assert attach(call, BOOKING.read_bytes(), admin) == [((1, 2),)] * 4
    left, right = Recording.objects.get().outline["channels"]
    assert (max(left[:150]), max(right[:150])) == ("9", "0")


def test_recordings_from_before_an_upgrade_are_outlined_in_turn_and_rescore_nothing(agent):
    for name, days in (("old", 30), ("older", 60), ("new", 0)):
        call = store(transcript().model_copy(update={"id": name}))
        then = timezone.now() - timedelta(days=days)
        agent.calls.filter(pk=call.pk).update(arrived_at=then)
        Recording.objects.create(
            agent=agent,
            external_id=name,
            file=ContentFile(BOOKING.read_bytes(), "audio"),
            created_at=then,
        )
    timed = agent.calls.filter(scorecard__voice__overlaps=1).values_list("external_id", flat=True)

    run_now(check_recordings)
    assert list(timed.all()) == ["new"]
    first, second = sorted(Job.objects.filter(queue="audio").values_list("due_at", flat=True))
    assert second - first > timedelta(seconds=9)

    run_later()
    assert Recording.objects.exclude(outline=None).count() == 3
    assert Scorecard.objects.exclude(call__external_id="new").count() == 2
    assert list(timed.all()) == ["new"]


def test_each_lane_draws_its_own_speaker_whatever_the_channels():
    call = timings.timed(timings.agent(0, 2), timings.caller(2, 4))
    lanes = [
        Waveform(call, LatencyLimits(), Outline(duration_s=4, channels=channels)).lanes()
        for channels in (["9900", "0055"], ["0055", "9900"], ["9955"])
    ]

    assert lanes[0] == lanes[1] == lanes[2]
    assert lanes[0]["agent"].startswith("M0.50 8.0 1.50 8.0 2.50 17.7")


def test_the_waveform_of_a_blind_call_shows_its_overlap_and_no_finding(agent, reviewer, client):
    call = store(timings.timed(timings.caller(0, 5), timings.agent(3, 9)), audit=True)
    client.force_login(reviewer)

    drawn = client.get(reverse("recordings:waveform", args=[call.pk])).text

    assert "Both speak for 2.0 s" in drawn
    assert "Talked over" not in drawn
